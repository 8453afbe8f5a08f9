"""From `run=` or `network=` to a network. MLflow is loaded only for the first."""

from pathlib import Path

from bnn_sweep.commands.config import Config
from bnn_sweep.commands.request import Request
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import console
from bnn_sweep.workflows.source import Source


def require_one_origin(config: Config) -> None:
    require(config.run or config.network, "Say which network with run=best, run=ID or network=PATH.")
    require(not (config.run and config.network), "Give run= or network=, not both.")


def one_source(request: Request) -> Source:
    config = request.config
    require_one_origin(config)
    if config.network:
        require(
            config.false_positive_rate is None,
            "false_positive_rate is chosen on a run's validation rows, so it needs run=. "
            "An exported network.json already holds the moved threshold.",
        )
        return file_source(config.network, config.input_levels, app_dataset(config))

    from bnn_sweep.tracking.store import Store
    from bnn_sweep.workflows.run_source import choose_run, power_facts, source_of_run

    store = Store.open()
    run = choose_run(store, config.run, request.among, config.export_options, config.false_positive_rate)
    source = source_of_run(store, run, config.false_positive_rate)
    if config.false_positive_rate is None:
        source.facts.update(power_facts(run, config.export_options))
    return source


def file_source(path: Path, input_levels: tuple[float, ...], dataset: Dataset | None) -> Source:
    from bnn_sweep.workflows.file_source import source_of_file

    source = source_of_file(path, input_levels, dataset)
    if source.facts["import_check"]:
        console.print(source.facts["import_check"])
    if dataset and source.rows is None:
        console.print("The network does not read the app's rows as they are encoded here, so none are used.")
    return source


def app_dataset(config: Config) -> Dataset | None:
    """The data set of the app, if one is named and is complete."""
    if config.app is None or (config.data.source == "table" and config.data.label is None):
        return None
    from bnn_sweep.data.loading import load_dataset

    return load_dataset(config.data)

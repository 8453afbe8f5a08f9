"""From `run=` or `network=` to a network. MLflow is loaded only for the first."""

from pathlib import Path

from bnn_sweep.commands.composing import expand
from bnn_sweep.commands.config import Config
from bnn_sweep.commands.request import Request
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import console
from bnn_sweep.workflows.source import Source


def require_one_origin(config: Config) -> None:
    require(config.run or config.network, "Say which network with run=best, run=ID or network=PATH.")
    require(not (config.run and config.network), "Give run= or network=, not both.")


def one_source(request: Request, wants_rows: bool = True, checks_budget: bool = True) -> Source:
    config = request.config
    require_one_origin(config)
    if config.network:
        require(
            config.false_positive_rate is None,
            "false_positive_rate is chosen on a run's validation rows, so it needs run=. "
            "An exported network.json already holds the moved threshold.",
        )
        source = file_source(config.network, config.input_levels, _own_dataset(request, wants_rows))
        if checks_budget and config.export_options.has_budget:
            from bnn_sweep.workflows.export import require_budget

            require_budget(source.network, config.export_options)
        return source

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


def _own_dataset(request: Request, wants_rows: bool) -> Dataset | None:
    """The app's data set. A typed `data.path` holds new rows, unless it comes with a table's `data.label`."""
    config, typed = request.config, request.typed
    is_table = config.data.source == "table"
    if "data.path" in typed and not (is_table and "data.label" in typed):
        config = expand({key: typed[key] for key in typed if key not in ("data.path", "data.label", "data.drop")})[0]
    # Without its rows, a data set only lends a table's names and classes.
    return app_dataset(config) if (config.data.path or config.data.train if is_table else wants_rows) else None


def app_dataset(config: Config) -> Dataset | None:
    """The data set of the app, if one is named and is complete."""
    if config.app is None or (config.data.source == "table" and config.data.label is None):
        return None
    from bnn_sweep.data.loading import load_dataset

    return load_dataset(config.data)

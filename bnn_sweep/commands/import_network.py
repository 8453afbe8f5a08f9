"""`import`: record a network that was trained elsewhere as a run."""

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.sources import app_dataset, file_source
from bnn_sweep.commands.terminal import show_next, show_runs
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import progress
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.importing import record_import


def main(request: Request) -> None:
    config = request.config
    if config.network is None:
        raise UserError("Say which network with network=PATH.")
    dataset = app_dataset(config)
    source = file_source(config.network, config.input_levels, dataset)
    with progress("Compiling"):
        run = record_import(Store.open(create=True), config.network, source, config.app or "imported", dataset)
    show_runs([run], config.limit)
    show_next("synth", f"run={run.short_id}")

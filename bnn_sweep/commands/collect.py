"""`collect`: bring in the reports of a job that ran elsewhere."""

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.terminal import show_results
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import console
from bnn_sweep.synthesis.job import SUMMARY
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.selection import find_run
from bnn_sweep.workflows.synthesise import log_result, summarise


def main(request: Request) -> None:
    if (folder := request.config.job) is None:
        raise UserError("Say which job with job=FOLDER.")
    result = summarise(folder)
    show_results([(folder, result)])
    console.print(f"Wrote {folder / SUMMARY}.")
    if result.run_id:
        try:
            store = Store.open()
            run = find_run(store.runs(), result.run_id)
        except UserError as error:
            raise UserError(f"The job's figures were not logged. {error} Run collect where synth was run.") from None
        log_result(store, result)
        console.print(f"Logged to run {run.short_id}.")

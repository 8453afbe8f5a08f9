"""`report`: one HTML page about the runs and a chosen one."""

from pathlib import Path

from bnn_sweep.commands.request import Request
from bnn_sweep.support.progress import console
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.report import write_report
from bnn_sweep.workflows.run_source import choose_run
from bnn_sweep.workflows.selection import Among


def main(request: Request) -> None:
    config, among, store = request.config, request.among, Store.open()
    runs = among.whole(store.runs(among.app))
    names = config.run
    if not names:  # the page covers every app, and its chosen run is the best of the latest
        latest = next((run for run in runs if run.is_trial), runs[0])
        names, among = ("best" if latest.is_trial else latest.id,), Among(latest.app, among.params)
    chosen = choose_run(store, names, among, config.export_options, config.false_positive_rate)
    out = config.out or Path("report.html")
    page = out / "report.html" if out.is_dir() or not out.suffix else out
    write_report(store, request.among, chosen, config.false_positive_rate, page)
    console.print(f"Wrote {page}.")

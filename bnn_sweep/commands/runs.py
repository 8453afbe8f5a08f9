"""`runs`: list runs, best first."""

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.terminal import show_runs
from bnn_sweep.support.progress import console
from bnn_sweep.tracking.store import Store


def main(request: Request) -> None:
    runs = Store.open().runs(request.config.app)
    show_runs(request.among.whole(runs), request.config.limit)
    if unfinished := sum(not run.is_whole for run in runs):
        console.print(f"Not shown: {unfinished} that failed or did not finish. `mlflow ui` has them.")

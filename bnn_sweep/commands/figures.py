"""`figures`: the paper's figures, its Table 1 and the frontiers."""

from pathlib import Path

from bnn_sweep.commands.request import Request
from bnn_sweep.support.progress import console
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.figures import write_figures
from bnn_sweep.workflows.selection import Among


def main(request: Request) -> None:
    draw(request.among, request.config.out or Path("figures"))


def draw(among: Among, out: Path) -> None:
    store = Store.open()
    drawn = write_figures(store, among.whole(store.runs(among.app)), out)
    console.print(f"Wrote {', '.join(drawing.name for drawing in drawn)} to {out}, each as PNG, PDF and CSV.")
    if len({drawing.title for drawing in drawn}) < len(drawn):
        console.print("Runs of different data, backends or recipes are in figures of their own, numbered from _2.")

"""Every figure that the stored runs allow."""

from collections.abc import Sequence
from pathlib import Path

from bnn_sweep.reports.drawing import Drawing
from bnn_sweep.reports.frontier import frontier_drawings
from bnn_sweep.reports.grid import grid_drawings
from bnn_sweep.reports.metric_text import hardware_figures
from bnn_sweep.reports.table1 import table1_drawing, table1_runs
from bnn_sweep.support.progress import progress
from bnn_sweep.support.staged_folder import add_to_folder
from bnn_sweep.tracking.comparing import without_repeats
from bnn_sweep.tracking.run import Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.costs import with_costs


def drawings(store: Store, runs: Sequence[Run], every_frontier: bool = False) -> list[Drawing]:
    """Frontiers, then the dense grids, then Table 1.

    A frontier needs all its dense runs compiled, so by default only data sets with truth-table runs get one.
    """
    in_table = table1_runs(runs)
    runs = without_repeats(runs)
    searched = {run.data for run in runs if every_frontier or run.backend == "lut"}
    on_frontiers = [run for run in runs if run.data in searched]
    needed = {run.id: run for run in (*on_frontiers, *in_table)}
    sized = {run.id: run for run in with_costs(store, list(needed.values()))}
    return [
        *frontier_drawings([sized[run.id] for run in on_frontiers]),
        *grid_drawings(runs),
        table1_drawing(without_repeats((sized[run.id] for run in in_table), lambda run: len(hardware_figures(run)))),
    ]


def write_figures(store: Store, runs: Sequence[Run], out: Path) -> list[Drawing]:
    drawn = drawings(store, runs)
    files: dict[str, bytes] = {}
    with progress("Drawing", len(drawn)) as advance:
        for drawing in drawn:
            files |= drawing.files()
            advance(1)
    add_to_folder(out, files)
    return drawn

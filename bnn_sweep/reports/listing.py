"""Runs as rows of text, for the terminal and the HTML report."""

from collections.abc import Sequence

from bnn_sweep.reports.metric_text import cell_text, hardware_figures, heading, in_column_order
from bnn_sweep.tracking.comparing import method_names
from bnn_sweep.tracking.run import Run

TEXT_COLUMNS = 3


def listing(runs: Sequence[Run]) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each run. A column that no run fills is left out."""
    keys = ["val_accuracy", "test_accuracy", "imported_accuracy"]
    if any(run.params.get("balanced") == "True" for run in runs):
        keys += ["test_balanced_accuracy", "test_majority_baseline"]
    if any(run.metrics.get("test_rows_seen_in_training") for run in runs):
        keys.append("test_novel_accuracy")
    if any(run.score != run.metrics.get("val_accuracy", run.score) for run in runs):
        keys.insert(0, "selection_score")
    keys += in_column_order({key for run in runs for key in hardware_figures(run)})
    keys = [key for key in keys if any(key in run.metrics for run in runs)]
    methods = method_names(runs)
    rows = [
        [run.short_id, run.name, methods[run.id], *(cell_text(key, run.metrics.get(key, "")) for key in keys)]
        for run in runs
    ]
    return ["run", "name", "method", *map(heading, keys)], rows

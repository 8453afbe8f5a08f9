"""The paper's Table 1 beside our runs, with each tool's figures in columns of their own."""

from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from bnn_sweep.reports.drawing import Drawing
from bnn_sweep.reports.metric_text import UNITS, cell_text, hardware_figures, heading, in_column_order
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.tracking.comparing import data_name, grouped, method_names
from bnn_sweep.tracking.run import Run

NOTE = (
    "Accuracy is on test rows. Figures are means over the seeds that have them. "
    "Our model's and Yosys's delays are estimates."
)


def table1_runs(runs: Sequence[Run]) -> list[Run]:
    """Runs of the paper's shapes, imported networks, and whatever was synthesised."""
    return [
        run
        for run in runs
        if not run.is_trial
        or (run.app in PAPER and run.shape == PAPER[run.app].shape)
        or any(not key.startswith("compiled") for key in hardware_figures(run))
    ]


def table1_drawing(runs: Sequence[Run]) -> Drawing:
    by_app = grouped(table1_runs(runs), lambda run: run.app)
    rows = [row for app in dict.fromkeys([*PAPER, *by_app]) for row in _rows(app, by_app.get(app, []))]
    figures = in_column_order({key for row in rows for key in row})
    columns = ["app", "network", "method", "data", "seeds", "accuracy", *figures]
    rows = [{key: row.get(key, "") for key in columns} for row in rows]
    return Drawing("table1", "Table 1", rows, lambda figure: _draw(figure, rows))


def _rows(app: str, runs: list[Run]) -> Iterator[dict[str, Any]]:
    if paper := PAPER.get(app):
        figures = {f"paper_{unit}": getattr(paper, unit) for unit in UNITS}
        about = {"network": "{}x{}".format(*paper.shape), "method": "the paper", "data": f"{paper.rows:,} rows"}
        yield {"app": app, **about, "accuracy": paper.accuracy, **figures}
    methods = method_names(runs)

    def identity(run: Run) -> Hashable:
        return (run.data, methods[run.id], run.shape) if run.shape else run.id

    for seeds in grouped(runs, identity).values():
        first = seeds[0]
        name = "{}x{}".format(*first.shape) if first.shape else first.name
        row: dict[str, Any] = {"app": app, "network": name, "method": methods[first.id], "data": data_name(first)}
        row["seeds"] = len(seeds) if first.is_trial else ""
        if (accuracy := "test_accuracy" if first.is_trial else "imported_accuracy") in first.metrics:
            row["accuracy"] = fmean(run.metrics[accuracy] for run in seeds)
        for key in {key for run in seeds for key in hardware_figures(run)}:
            row[key] = fmean(run.metrics[key] for run in seeds if key in run.metrics)
        yield row


def _draw(figure: Figure, rows: list[dict[str, Any]]) -> None:
    headings = [heading(key) for key in rows[0]]
    cells = [[cell_text(key, value) for key, value in row.items()] for row in rows]
    widths = [2 + max(map(len, [*title.split("\n"), *column])) for title, *column in zip(headings, *cells, strict=True)]
    figure.set_size_inches(0.075 * sum(widths) + 0.2, 0.26 * (len(rows) + 2.4) + 0.7)
    figure.suptitle("Table 1: the paper's networks and ours", x=0.01, horizontalalignment="left", fontweight="bold")
    figure.supxlabel(NOTE, x=0.01, horizontalalignment="left", fontsize=8, color="#444444")
    axes = figure.subplots()
    axes.axis("off")
    table = axes.table(cells, colLabels=headings, colWidths=widths, bbox=(0, 0, 1, 1))
    table.auto_set_font_size(False)
    for (row, column), cell in table.get_celld().items():
        is_paper = row > 0 and rows[row - 1]["method"] == "the paper"
        cell.set(height=1 if row else 2.4, edgecolor="#dddddd", facecolor="#eef3f8" if is_paper else "white")
        cell.set_text_props(fontsize=8.5, horizontalalignment="left" if column < 4 else "right")
        cell.PAD = 0.6 / widths[column]

"""The paper's figures 3 to 5: accuracy against neurons, with a curve for each number of layers."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from bnn_sweep.reports.drawing import COLOURS, MARKERS, PAPER_MARK, Drawing, numbered, titled_axes
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.tracking.comparing import data_name, grouped, method_names
from bnn_sweep.tracking.run import Run


def grid_drawings(runs: Sequence[Run]) -> Iterator[Drawing]:
    """One for each app, data set, backend and recipe. The fullest gets the plain name."""
    for app, dense in grouped((run for run in runs if run.shape), lambda run: run.app).items():
        methods = method_names(dense)
        name = f"figure{PAPER[app].figure}_{app}" if app in PAPER else f"grid_{app}"
        groups = grouped(dense, lambda run, methods=methods: (run.data, methods[run.id]))  # type: ignore[misc]
        for each_name, alike in numbered(name, groups.values()):
            yield _grid(each_name, alike, methods[alike[0].id])


def _grid(name: str, runs: list[Run], method: str) -> Drawing:
    app, data, paper = runs[0].app, data_name(runs[0]), PAPER.get(runs[0].app)
    title = f"Figure {paper.figure}: {app}" if paper else f"Dense networks on {app}"
    rows: list[dict[str, Any]] = []
    for (layers, neurons), seeds in sorted(grouped(runs, lambda run: run.shape or (0, 0)).items()):
        accuracies = [run.metrics["test_accuracy"] for run in seeds]
        spread = {"test_accuracy": fmean(accuracies), "lowest": min(accuracies), "highest": max(accuracies)}
        rows.append(
            {"layers": layers, "neurons": neurons, "seeds": len(seeds), **spread, "method": method, "data": data}
        )

    def draw(figure: Figure) -> None:
        subtitle = f"{method}; {data}"
        if paper and int(runs[0].params["rows.total"]) != paper.rows:
            subtitle += f" (the paper had {paper.rows:,} rows)"
        if (most := max(row["seeds"] for row in rows)) > 1:
            subtitle += f". Mean, lowest and highest of up to {most} seeds"
        axes = titled_axes(figure, title, subtitle, "Neurons in each hidden layer")
        for layers in dict.fromkeys(row["layers"] for row in rows):
            curve = [row for row in rows if row["layers"] == layers]
            neurons = [row["neurons"] for row in curve]
            mean, low, high = ([100 * row[key] for row in curve] for key in ("test_accuracy", "lowest", "highest"))
            colour, marker = COLOURS[(layers - 1) % len(COLOURS)], MARKERS[(layers - 1) % len(MARKERS)]
            axes.plot(neurons, mean, marker=marker, color=colour, label=f"{layers} hidden layer{'s' * (layers > 1)}")
            axes.vlines(neurons, low, high, color=colour, alpha=0.6)
            axes.fill_between(neurons, low, high, color=colour, alpha=0.12, linewidth=0)
        if paper:
            label = "Paper's Table 1, {}×{}".format(*paper.shape)
            axes.plot(paper.shape[1], 100 * paper.accuracy, label=label, **PAPER_MARK)
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1, steps=[1, 2.5, 5, 10])
        figure.legend(loc="outside lower center", ncols=4, fontsize=9)

    return Drawing(name, title, rows, draw)

"""Accuracy against LUTs."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from bnn_sweep.reports.drawing import COLOURS, MARKERS, PAPER_MARK, Drawing, numbered, titled_axes
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.tracking.comparing import data_name, grouped, method_names, ranked
from bnn_sweep.tracking.run import Run


def frontier_drawings(runs: Sequence[Run]) -> Iterator[Drawing]:
    """One for each app and data set. Every trial must have its compiled size."""
    for app, trials in grouped((run for run in runs if run.is_trial), lambda run: run.app).items():
        for name, alike in numbered(f"frontier_{app}", grouped(trials, lambda run: run.data).values()):
            yield _frontier(name, alike)


def frontier_of(runs: Sequence[Run]) -> list[Run]:
    """The runs that `run=best` would choose at some budget, smallest first."""
    chosen: list[Run] = []
    for run in ranked(runs):
        if not chosen or run.metrics["compiled_luts"] < chosen[-1].metrics["compiled_luts"]:
            chosen.append(run)
    return chosen[::-1]


def _frontier(name: str, runs: list[Run]) -> Drawing:
    app, methods, frontier = runs[0].app, method_names(runs), frontier_of(runs)
    title, paper = f"Accuracy against LUTs: {app}", PAPER.get(app)
    rows = [
        {"run": run.id, "name": run.name, "method": methods[run.id], "on_frontier": run in frontier}
        | {key: run.metrics[key] for key in ("compiled_luts", "compiled_delay_ns", "val_accuracy", "test_accuracy")}
        for run in sorted(runs, key=lambda run: run.metrics["compiled_luts"])
    ]

    def draw(figure: Figure) -> None:
        subtitle = f"{data_name(runs[0])}. Our LUTs are the compiler's count, not Vivado's."
        axes = titled_axes(figure, title, subtitle, "LUTs")
        by_method = sorted(
            grouped(runs, lambda run: methods[run.id]).items(), key=lambda pair: pair[1][0].backend != "lut"
        )
        for index, (method, alike) in enumerate(by_method):
            label = "Truth tables" + method.removeprefix("lut") if alike[0].backend == "lut" else f"Dense, {method}"
            look = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
            axes.scatter(*_points(alike), s=26, alpha=0.8, linewidths=0, label=label, zorder=3, **look)
        axes.step(*_points(frontier), where="post", color="#555555", linewidth=1, label="Best by validation")
        if paper:
            axes.plot(paper.luts, 100 * paper.accuracy, label="Paper's Table 1 (Vivado)", **PAPER_MARK)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        low, high = axes.get_xlim()
        axes.xaxis.set_minor_formatter(NullFormatter() if high > 10 * low else "{x:,.5g}")
        figure.legend(loc="outside lower center", ncols=2 if len(by_method) > 2 else 4, fontsize=9)

    return Drawing(name, title, rows, draw)


def _points(runs: list[Run]) -> tuple[list[float], list[float]]:
    # A circuit of no LUTs, a bare wire, has no place on a log axis but the first.
    return [max(1, run.metrics["compiled_luts"]) for run in runs], [100 * run.metrics["test_accuracy"] for run in runs]

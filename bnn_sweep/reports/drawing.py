"""A figure with the numbers behind it, and the look that all figures share."""

import csv
import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bnn_sweep.support.csv_text import as_cell
from bnn_sweep.tracking.run import Run

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # safe for colour-blind readers
MARKERS = "os^Dv"
PAPER_MARK = {"marker": "*", "markersize": 14, "color": "black", "linestyle": "none", "zorder": 5}
STYLE = {
    "text.parse_math": False,  # a "$" in a file's name is text
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "xtick.minor.pad": 5,  # level with the major ticks' labels
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "bnn-sweep",
}


@dataclass(frozen=True)
class Drawing:
    name: str  # of its files
    title: str
    rows: list[dict[str, Any]]
    draw: Callable[[Figure], None]

    def files(self) -> dict[str, bytes]:
        """As PNG, PDF and CSV, by file name."""
        writer = csv.DictWriter(table := io.StringIO(), dict.fromkeys(key for row in self.rows for key in row))
        writer.writeheader()
        writer.writerows({key: as_cell(value) for key, value in row.items()} for row in self.rows)
        with self._figure() as figure:
            pictures = {f"{self.name}.{suffix}": _rendered(figure, suffix) for suffix in ("png", "pdf")}
        return {**pictures, f"{self.name}.csv": table.getvalue().encode()}

    def svg(self) -> bytes:
        with self._figure() as figure:
            return _rendered(figure, "svg")

    @contextmanager
    def _figure(self) -> Iterator[Figure]:
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(7, 4.4), layout="constrained")
            self.draw(figure)
            yield figure


def _rendered(figure: Figure, suffix: str) -> bytes:
    figure.savefig(content := io.BytesIO(), format=suffix)
    return content.getvalue()


def titled_axes(figure: Figure, title: str, subtitle: str, x_label: str, y_label: str = "Test accuracy, %") -> Axes:
    axes = figure.subplots()
    figure.suptitle(title, x=0.01, horizontalalignment="left", fontweight="bold")
    axes.set_title(textwrap.fill(subtitle, 100), loc="left", fontsize=8.5, color="#444444")
    axes.set(xlabel=x_label, ylabel=y_label)
    return axes


def numbered(name: str, groups: Iterable[list[Run]]) -> Iterator[tuple[str, list[Run]]]:
    """Name the groups from the fullest down: `name`, then `name_2` and so on."""
    for number, runs in enumerate(sorted(groups, key=len, reverse=True), 1):
        yield (name if number == 1 else f"{name}_{number}"), runs

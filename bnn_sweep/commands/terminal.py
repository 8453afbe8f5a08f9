"""Tables and next steps, as the terminal shows them."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from bnn_sweep.reports.listing import TEXT_COLUMNS, listing
from bnn_sweep.support.progress import console
from bnn_sweep.synthesis.result import SynthesisResult
from bnn_sweep.tracking.comparing import data_name, grouped, ranked
from bnn_sweep.tracking.run import Run

RESULT_COLUMNS = {
    "luts": ("LUTs", ","),
    "registers": ("registers", ","),
    "delay_ns": ("delay, ns", ".2f"),
    "slack_ns": ("slack, ns", ".2f"),
    "power_w": ("power, W", ".3f"),
}


def show_runs(runs: Sequence[Run], limit: int) -> None:
    """A table for each app and data set, best first."""
    for alike in grouped(runs, lambda run: (run.app, run.data)).values():
        console.print(f"{alike[0].app} ({data_name(alike[0])})", style="bold")
        show_table(*listing(ranked(alike)[:limit]), TEXT_COLUMNS)
        if len(alike) > limit:
            console.print(f"… and {len(alike) - limit:,} more: bnn-sweep runs limit={len(alike)}")
        console.print()


def show_table(headings: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """Plain columns that are never cut or wrapped, so that IDs can be copied and the output piped."""
    height = max(heading.count("\n") for heading in headings) + 1
    head = list(zip(*(([""] * height + heading.split("\n"))[-height:] for heading in headings), strict=True))
    widths = [max(map(len, column)) for column in zip(*head, *rows, strict=True)]
    for lines, style in ((head, "dim"), (rows, None)):
        padded = (
            [
                cell.ljust(width) if at < text_columns else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            ]
            for line in lines
        )
        console.print("\n".join("  ".join(cells).rstrip() for cells in padded), style=style)


def show_next(*words: object) -> None:
    console.print("Next: bnn-sweep " + shlex.join(map(str, words)), style="bold")


def show_results(results: Sequence[tuple[Path, SynthesisResult]]) -> None:
    if not results:
        return
    keys = [key for key in RESULT_COLUMNS if any(getattr(result, key) is not None for _, result in results)]
    rows = []
    for folder, result in results:
        figures = [(getattr(result, key), RESULT_COLUMNS[key][1]) for key in keys]
        rows.append([str(folder), *("" if value is None else format(value, form) for value, form in figures)])
    show_table(["job", *(RESULT_COLUMNS[key][0] for key in keys)], rows, 1)
    console.print("\n".join(dict.fromkeys(result.source for _, result in results)))

"""The one progress display and the console that everything else prints through."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

Advance = Callable[[float], None]

# Without markup, users' text such as "[bold]" stays text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


@cache
def _display() -> Progress:
    errors = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn()
    return Progress(
        *columns,
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )


def hide_progress() -> None:
    """For a worker, whose parent draws the bar."""
    _display().disable = True


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar while the block runs, and yield the function that advances it. Nested bars stack."""
    display = _display()
    task = display.add_task(description, total=total)
    display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()

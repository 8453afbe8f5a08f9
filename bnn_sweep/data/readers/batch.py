"""Some rows of a table, as every reader hands them on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bnn_sweep.ir.arrays import Integers, row_batches
from bnn_sweep.ir.names import tidy


@dataclass(frozen=True, eq=False)
class Places:
    """Where a batch's rows are, as the user would look them up."""

    source: str
    unit: str
    numbers: Integers

    def __getitem__(self, row: int) -> str:
        return f"{self.source}, {self.unit} {self.numbers[row]}"


@dataclass(frozen=True, eq=False)
class Batch:
    names: Sequence[str]  # "" for a column without a name
    columns: Sequence[pa.Array]  # text, or typed where the format has types
    places: Places
    share_read: float = 1.0  # of the file, with this batch
    has_header: bool = True  # if not, the names are x0, x1, …
    separator: str | None = None
    may_have_gaps: bool = False  # text files and sheets do; elsewhere an empty row is a case

    def __len__(self) -> int:
        return len(self.places.numbers)

    def without_empty_rows(self) -> Self:
        """In a table of one column, an empty cell is a missing value and stays."""
        empty = np.arange(len(self) if len(self.columns) > 1 else 0)
        for column in self.columns:
            cells = column.take(empty)
            is_empty = pc.equal(pc.utf8_trim_whitespace(cells), "") if cells.type == pa.string() else cells.is_null()
            empty = empty[is_empty.fill_null(True).to_numpy(zero_copy_only=False)]
            if not len(empty):
                return self
        kept = np.delete(np.arange(len(self)), empty)
        places = replace(self.places, numbers=self.places.numbers[kept])
        return replace(self, columns=[column.take(kept) for column in self.columns], places=places)


def positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def cell_text(cell: object) -> str:
    """A typed cell as a CSV would hold it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if pd.isna(cell) is True else str(cell)


def to_arrow(cells: Any) -> pa.Array:
    """A column from a sequence. Cells of mixed types become text."""
    with suppress(pa.ArrowException, OverflowError):
        column = pa.array(cells, from_pandas=True)
        # pandas's intervals and periods would otherwise arrive as records and counts.
        if not isinstance(getattr(column.type, "value_type", column.type), pa.BaseExtensionType):
            return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return pa.array(map(cell_text, cells), pa.string())


def array_batches(source: str, pairs: Sequence[tuple[str, Any]]) -> Iterator[Batch]:
    """Batches of named NumPy or pandas arrays that are equally long."""
    names, total = [tidy(name) for name, _ in pairs], len(pairs[0][1]) if pairs else 0
    for rows in row_batches(total, len(pairs)):
        stop = min(rows.stop, total)
        places = Places(source, "row", np.arange(rows.start, stop) + 1)
        yield Batch(names, [to_arrow(values[rows]) for _, values in pairs], places, stop / max(1, total))

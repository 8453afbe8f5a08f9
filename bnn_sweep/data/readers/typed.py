"""The formats whose cells have types: Parquet, workbooks and NumPy's files."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineWorkbook

from bnn_sweep.data.limits import require_size
from bnn_sweep.data.readers.batch import Batch, Places, array_batches, cell_text
from bnn_sweep.data.readers.header import HEADER_ROWS, Header, Names, find_header
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.arrays import CELLS_PER_BATCH
from bnn_sweep.ir.names import tidy
from bnn_sweep.support.errors import nearest, require


def parquet_batches(path: Path, spec: DataSpec, wanted: Collection[str]) -> Iterator[Batch]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        # pandas stores an index that has no name as __index_level_0__.
        names = ["" if name.startswith("__index_level_") else tidy(name) for name in file.schema_arrow.names]
        require_size(str(path), 0, len(names))
        done, total = 0, file.metadata.num_rows
        for batch in file.iter_batches(max(1, CELLS_PER_BATCH // 4 // max(1, len(names))), use_threads=False):
            places = Places(str(path), "row", np.arange(len(batch)) + done + 1)
            done += len(batch)
            yield Batch(names, batch.columns, places, done / total)
        if not total:
            yield from array_batches(str(path), [(name, np.empty(0)) for name in names])


def workbook_batches(path: Path, spec: DataSpec, wanted: Collection[str]) -> Iterator[Batch]:
    """The sheet that `data.sheet` names, else the one with the wanted columns."""
    with CalamineWorkbook.from_path(str(path)) as book:
        titles = book.sheet_names
        if spec.sheet is not None:
            require(spec.sheet in titles, f'{path} has no sheet "{spec.sheet}". {nearest(spec.sheet, titles)}')
            titles = [spec.sheet]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    grids = {title: sheet.to_python(skip_empty_area=False) for title, sheet in sheets.items()}
    heads = {title: [list(map(cell_text, row)) for row in grid[:HEADER_ROWS]] for title, grid in grids.items()}
    headers = {title: find_header(head, wanted) for title, head in heads.items() if "".join(map("".join, head)).strip()}
    require(headers, f"{path} is empty. Pass a table with a header and rows.")
    title = _choose_sheet(path, headers, wanted)
    header = headers[title]
    rows = grids[title][header.first_data_row :]
    require_size(str(path), 0, len(header.names))
    columns = [_sheet_column([row[index] for row in rows]) for index in range(len(header.names))]
    places = Places(str(path), "row", np.arange(len(rows)) + header.first_data_row + 1)
    yield Batch(header.names, columns, places, has_header=header.is_written, may_have_gaps=True)


def _sheet_column(cells: list[Any]) -> pa.Array:
    """Numbers if that is all it holds, else text."""
    if all(type(cell) is float or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    return pa.array([cell_text(cell) or None for cell in cells], pa.string())


def _choose_sheet(path: Path, headers: dict[str, Header], wanted: Collection[str]) -> str:
    def fitness(title: str) -> tuple[int, bool]:
        names = Names(title, headers[title].names)
        return sum(bool(names.matches(name)) for name in wanted), len(names.names) > 1

    best = max(headers, key=fitness)
    rivals = [title for title in headers if fitness(title) == fitness(best)]
    require(
        len(rivals) == 1 or not fitness(best)[0],
        f"{path} has the columns on several sheets: {', '.join(rivals)}. Choose one with data.sheet.",
    )
    return best


def numpy_batches(path: Path, spec: DataSpec, wanted: Collection[str]) -> Iterator[Batch]:
    """A vector is a column, and a matrix `X` gives the columns X0, X1, …. Nothing is unpickled."""
    if path.suffix.lower() == ".npy":
        arrays = {"x": np.load(path, mmap_mode="r", allow_pickle=False)}
    else:
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
    lengths = {array.shape[:1] for array in arrays.values()}
    require(
        len(lengths) == 1 and lengths != {()},
        f"{path} holds arrays of unequal length: {shapes or 'none'}. Save one table, with a row for each case.",
    )
    yield from array_batches(str(path), [pair for item in arrays.items() for pair in _columns(path, *item)])


def _columns(path: Path, name: str, array: np.ndarray) -> list[tuple[str, Any]]:
    if array.dtype.names:
        return [(field, array[field]) for field in array.dtype.names]
    width = int(np.prod(array.shape[1:]))
    require_size(str(path), 0, width)
    matrix = array.reshape(len(array), width)
    return [(name if width == 1 else f"{name}{index}", matrix[:, index]) for index in range(width)]

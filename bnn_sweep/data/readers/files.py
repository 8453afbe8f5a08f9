"""Any table file, by its suffix."""

import csv
import lzma
import struct
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa
from python_calamine import CalamineError

from bnn_sweep.data.readers.batch import Batch
from bnn_sweep.data.readers.delimited import delimited_batches
from bnn_sweep.data.readers.stray_rows import refusing_totals
from bnn_sweep.data.readers.typed import numpy_batches, parquet_batches, workbook_batches
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import UserError, require

_READERS = {
    **dict.fromkeys((".parquet", ".pq"), parquet_batches),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), workbook_batches),
    **dict.fromkeys((".npz", ".npy"), numpy_batches),
}
_DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, csv.Error, struct.error),
    *(zlib.error, lzma.LZMAError, BadZipFile, pa.ArrowException, CalamineError),
)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever the libraries raise about this file into one error."""
    require(path.exists(), f"{path} does not exist. Check the path.")
    require(path.is_file(), f"{path} is not a file. Pass the table's own file.")
    try:
        yield
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise UserError(f"{path} cannot be read: {cause}. Save or fetch it again.") from None


def file_batches(path: Path, spec: DataSpec, wanted: Collection[str]) -> Generator[Batch, None, None]:
    """At least one batch. The `wanted` column names help to tell the header from a title, and to pick a sheet."""
    with reading(path):
        try:
            require(path.stat().st_size, f"{path} is empty. Pass a table with a header and rows.")
            yield from refusing_totals(_READERS.get(path.suffix.lower(), delimited_batches)(path, spec, wanted))
        except UnicodeError:
            raise UserError(
                f"{path} is not {spec.encoding} text. Save it as CSV UTF-8, or name its encoding: Excel writes "
                'data.encoding=cp1252 for "CSV" in Western Europe and America, and data.encoding=utf-16 for "Unicode".'
            ) from None

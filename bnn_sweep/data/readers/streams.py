"""Opening a file that may be compressed."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import pyarrow as pa

from bnn_sweep.support.errors import require


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = ZipFile(file)
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    require(len(members) == 1, f"{file.name} holds {len(members)} files. Unpack it, and pass the table's file.")
    return archive.open(members[0])


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
    ".zst": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}


@contextmanager
def open_unpacked(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """Yield the file's unpacked bytes, and a function that tells which share of the file has been read."""
    with path.open("rb") as file:
        size, unpack = max(1, path.stat().st_size), _UNPACKERS.get(path.suffix.lower())
        with unpack(file) if unpack else file as stream:
            yield stream, lambda: file.tell() / size

"""MNIST's idx files."""

import struct
from collections.abc import Iterator
from math import prod
from pathlib import Path

import numpy as np

from bnn_sweep.data.readers.files import reading
from bnn_sweep.data.readers.streams import open_unpacked
from bnn_sweep.ir.arrays import Integers, row_batches


def is_idx(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith(("ubyte", ".idx"))


def idx_batches(path: Path) -> Iterator[Integers]:
    """Rows × pixels of an image file, or rows × 1 of a label file."""
    with reading(path), open_unpacked(path) as (stream, _):
        magic = stream.read(4)
        if magic not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
            raise ValueError("it is no idx file of images or labels")
        count, *sides = struct.unpack(f">{magic[3]}I", stream.read(4 * magic[3]))
        width = prod(sides)
        if not 0 < width <= 1 << 20:
            raise ValueError(f"its images have {width} pixels")
        for rows in row_batches(count, width):
            size = (min(rows.stop, count) - rows.start) * width
            if len(content := stream.read(size)) < size:
                raise EOFError("it is cut off")
            yield np.frombuffer(content, np.uint8).reshape(-1, width)
        stream.read(1)  # reaching the end makes gzip test its checksum

"""Names for the arrays that travel between the steps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]  # rows × signals, each 0 or 1
Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

CELLS_PER_BATCH = 1 << 22


def row_batches(rows: int, width: int) -> Iterator[slice]:
    """Cut the rows into at least one batch, each small enough to unpack at this width."""
    step = max(1, CELLS_PER_BATCH // max(1, width))
    return (slice(start, start + step) for start in range(0, max(1, rows), step))

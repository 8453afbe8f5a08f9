"""Good constants to compare a port with."""

import numpy as np

from bnn_sweep.ir.arrays import Integers


def roundest(low: int, high: int) -> int:
    """The number in (low, high] that ends in most zero bits: a comparison with it can ignore those bits."""
    if low < 0 <= high:
        return 0
    zeros = (low ^ high).bit_length() - 1
    return high >> zeros << zeros


def commonest(column: Integers, count: int) -> Integers:
    values, rows = np.unique(column, return_counts=True)
    return values[np.argsort(-rows, kind="stable")[:count]]

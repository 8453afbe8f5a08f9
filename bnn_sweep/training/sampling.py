"""Row weights, and drawing rows by them."""

import numpy as np

from bnn_sweep.data.dataset import Rows
from bnn_sweep.ir.arrays import Floats, Integers


def row_weights(rows: Rows, balanced: bool) -> Floats:
    """Each row's share of the accuracy. The shares add up to 1."""
    weights = np.ones(len(rows)) if rows.weights is None or not rows.weights.any() else rows.weights.astype(float)
    if balanced:
        class_weights = np.bincount(rows.labels, weights)[rows.labels]
        weights = np.divide(weights, class_weights, out=np.zeros(len(rows)), where=class_weights > 0)
    return weights / weights.sum()


def draw(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """`count` row numbers in random order, each within one of its expected number of times."""
    ends = np.cumsum(weights, dtype=float)
    ends = (ends * (count / ends[-1]) + rng.uniform(0.001, 0.999)).astype(np.intp)
    return rng.permutation(np.repeat(np.arange(len(weights)), np.diff(ends, prepend=0)))


def sample_rows(rows: Rows, balanced: bool, limit: int) -> tuple[Rows, Floats]:
    """About `limit` rows at most, with weights whose mean is 1. Heavy rows, as of a rare class, are all kept."""
    weights = row_weights(rows, balanced)
    chances = np.minimum(1, weights * limit) if len(rows) > limit else weights > 0
    kept = np.flatnonzero(np.random.default_rng(0).random(len(rows)) < chances)
    weights = weights[kept] / chances[kept]
    return Rows(rows.codes[kept], rows.labels[kept]), weights * (len(kept) / (weights.sum() or 1))

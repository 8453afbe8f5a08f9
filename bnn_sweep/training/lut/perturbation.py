"""New rows near the training rows, for the teacher to label."""

import numpy as np

from bnn_sweep.data.dataset import Rows
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder

SWAP_RATE = 0.12
JITTER = 0.04  # in shares of the rows
KNOTS = 4096


def row_weights(rows: Rows, balanced: bool) -> Floats:
    """Each row's share of the accuracy. The shares add up to 1."""
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights.astype(float)
    if balanced:
        class_weights = np.bincount(rows.labels, weights)[rows.labels]
        weights = np.divide(weights, class_weights, out=np.zeros(len(rows)), where=class_weights > 0)
    return weights / weights.sum() if weights.any() else np.full(len(rows), 1 / max(1, len(rows)))


def draw(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Row numbers in random order, each within one of its expected number of times."""
    ends = np.cumsum(weights, dtype=float)
    ends = (ends * (count / ends[-1]) + rng.uniform(0.001, 0.999)).astype(np.intp)
    return rng.permutation(np.repeat(np.arange(len(weights)), np.diff(ends, prepend=0)))


def swap_cells(cells: np.ndarray, rows: Integers, rates: Floats | float, rng: np.random.Generator) -> np.ndarray:
    """The given rows, each with a share of its cells taken from one other row."""
    own, other = cells[rows], cells[rng.integers(len(cells), size=len(rows))]
    dice = np.frombuffer(rng.bytes(own.size), np.uint8).reshape(own.shape)
    limits = np.minimum(256 * np.reshape(rates, (-1, 1)), 255).astype(np.uint8)
    return own + (other - own) * (dice < limits)


class Perturber:
    """Swaps cells between rows, and moves numbers to nearby ranks, so that every column keeps its distribution."""

    def __init__(self, encoder: Encoder, codes: Integers) -> None:
        self.codes = codes
        sample = codes[:: -(-len(codes) // KNOTS)]
        ordered = (index for index, port in enumerate(encoder.ports) if port.kind != "category" and port.width > 1)
        self.knots = {index: np.sort(sample[:, index]) for index in ordered}

    def perturb(self, rows: Integers, strength: float, rng: np.random.Generator) -> Integers:
        amounts = 2 * strength * rng.random(len(rows))
        codes = swap_cells(self.codes, rows, SWAP_RATE * amounts, rng)
        for index, knots in self.knots.items():
            values, inverse = np.unique(codes[:, index], return_inverse=True)
            first, last = (np.searchsorted(knots, values, side)[inverse] for side in ("left", "right"))
            start = rng.uniform(first, last)
            end = start + JITTER * len(knots) * amounts * rng.standard_normal(len(rows))
            moved = knots[end.clip(0, len(knots) - 1).astype(np.intp)]
            codes[:, index] = np.where(end.astype(np.intp) == start.astype(np.intp), codes[:, index], moved)
        return codes

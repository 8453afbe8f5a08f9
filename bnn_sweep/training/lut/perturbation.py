"""New rows near the training rows, for the teacher to label."""

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.training.lut.scaler import Scaler

NEIGHBOUR_SHARE, STRANGER_SHARE = 0.3, 0.015  # of a row's cells, on average
JITTER = 0.3  # of the gap to the neighbour
NEIGHBOURS, SAMPLE, BATCH = 8, 256, 2048


def swap_cells(own: np.ndarray, other: np.ndarray, shares: Floats | float, rng: np.random.Generator) -> np.ndarray:
    """Rows that take a share of their cells from the other rows."""
    dice = rng.bit_generator.random_raw(own.size // 8 + 1).view(np.uint8)[: own.size].reshape(own.shape)
    limits = np.minimum(256 * np.reshape(shares, (-1, 1)), 255).astype(np.uint8)
    return own + (other - own) * (dice < limits)


class Perturber:
    """Crosses a row with a near neighbour, which keeps the columns' joint shape, and a little with a stranger.

    A number moves by a part of its gap to the neighbour's, so a value that neighbours share stays exact.
    """

    def __init__(self, encoder: Encoder, codes: Integers, scaler: Scaler, rng: np.random.Generator) -> None:
        self._codes, self._neighbours = codes, _neighbours(codes, scaler, rng)
        self._numbers = np.flatnonzero([port.kind != "category" and port.width > 1 for port in encoder.ports])
        self._lowest, self._highest = codes.min(axis=0)[self._numbers], codes.max(axis=0)[self._numbers]

    def perturb(self, rows: Integers, strength: float, rng: np.random.Generator) -> Integers:
        """One new row for each row number. No code leaves the range of its column."""
        amounts = 2 * strength * rng.random((len(rows), 1), np.float32)
        own, near = self._codes[rows], self._codes[self._neighbours[rows, rng.integers(NEIGHBOURS, size=len(rows))]]
        codes = swap_cells(own, near, NEIGHBOUR_SHARE * amounts, rng)
        gaps = own[:, self._numbers].astype(float) - near[:, self._numbers]
        steps = np.rint(gaps * (JITTER * amounts * rng.standard_normal(gaps.shape, np.float32)))
        start = codes[:, self._numbers].astype(np.int64)
        moved = start + steps.clip(-(2**61), 2**61).astype(np.int64)
        codes[:, self._numbers] = np.where((self._lowest <= moved) & (moved <= self._highest), moved, start)
        strangers = self._codes[rng.integers(len(self._codes), size=len(rows))]
        return swap_cells(codes, strangers, STRANGER_SHARE * amounts, rng)


def _neighbours(codes: Integers, scaler: Scaler, rng: np.random.Generator) -> Integers:
    """For each row, the nearest other row in each of several random samples. The time grows as the rows do."""
    neighbours = np.empty((len(codes), NEIGHBOURS), np.intp)
    sample = int(np.clip(len(codes) // NEIGHBOURS, 1, SAMPLE))
    for start in range(0, len(codes), BATCH):
        rows = np.arange(start, min(len(codes), start + BATCH))
        others = rng.integers(len(codes), size=(NEIGHBOURS, sample))
        points = scaler(codes[others.ravel()])
        closeness = scaler(codes[rows]) @ points.T
        closeness -= np.square(points).sum(axis=1) / 2
        selves = np.flatnonzero(np.isin(others, rows))
        closeness[others.ravel()[selves] - start, selves] = -np.inf
        neighbours[rows] = others[np.arange(NEIGHBOURS), closeness.reshape(len(rows), *others.shape).argmax(axis=2)]
    return neighbours

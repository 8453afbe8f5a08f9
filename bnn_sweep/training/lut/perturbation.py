"""New rows near the training rows, for the teacher to label."""

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.training.lut.scaler import Scaler

NEIGHBOUR_SHARE, STRANGER_SHARE = 0.35, 0.01  # of a row's cells, on average
SHIFTED_SHARE = 0.3  # of the images
JITTER = 0.3  # of the gap to the neighbour
PATTERNS = 3072
NEIGHBOURS, SAMPLE, BATCH = 8, 256, 2048


def swap_cells(own: np.ndarray, other: np.ndarray, shares: Floats | float, rng: np.random.Generator) -> np.ndarray:
    """Rows that take a share of their cells from the other rows."""
    dice = rng.bit_generator.random_raw(own.size // 8 + 1).view(np.uint8)[: own.size].reshape(own.shape)
    return _cross(own, other, dice, shares)


def _cross(own: np.ndarray, other: np.ndarray, dice: Integers, shares: Floats | float) -> np.ndarray:
    limits = np.minimum(256 * np.reshape(shares, (-1, 1)), 255).astype(np.uint8)
    return own + (other - own) * (dice < limits)


def shift_images(encoder: Encoder, codes: Integers, shares: Floats | float, rng: np.random.Generator) -> Integers:
    """Move a share of the images by one pixel, repeating the edge. Rows that are not images stay as they are."""
    if encoder.image is None:
        return codes
    images = codes.reshape(len(codes), encoder.image.resized_side, -1).copy()
    directions = np.where(rng.random(len(codes)) < np.ravel(shares), rng.integers(4, size=len(codes)), -1)
    for direction in range(4):
        turned, chosen = np.rot90(images, direction, (1, 2)), directions == direction
        turned[chosen, 1:] = turned[chosen, :-1]
    return images.reshape(codes.shape)


class Perturber:
    """Crosses a row with a near neighbour, which keeps the columns' joint shape, and a little with a stranger.

    A number moves by a part of its gap to the neighbour's, so a value that neighbours share stays exact.
    """

    def __init__(self, encoder: Encoder, codes: Integers, scaler: Scaler, rng: np.random.Generator) -> None:
        self._encoder, self._codes, self._neighbours = encoder, codes, _neighbours(codes, scaler, rng)
        self._patterns = _patterns(scaler(codes[rng.integers(len(codes), size=BATCH)])[:, : codes.shape[1]], rng)
        self._numbers = np.flatnonzero([port.kind != "category" and port.width > 1 for port in encoder.ports])
        self._lowest, self._highest = codes.min(axis=0)[self._numbers], codes.max(axis=0)[self._numbers]

    def perturb(self, rows: Integers, strength: float, rng: np.random.Generator) -> Integers:
        """One new row for each row number. No code leaves the range of its column."""
        amounts = 2 * strength * rng.random((len(rows), 1), np.float32)
        own, near = self._codes[rows], self._codes[self._neighbours[rows, rng.integers(NEIGHBOURS, size=len(rows))]]
        dice = self._patterns[rng.integers(PATTERNS, size=len(rows))]
        codes = _cross(own, near, dice, NEIGHBOUR_SHARE * amounts)
        gaps = own[:, self._numbers].astype(float) - near[:, self._numbers]
        steps = np.rint(gaps * (JITTER * amounts * rng.standard_normal(gaps.shape, np.float32)))
        start = codes[:, self._numbers].astype(np.int64)
        moved = start + steps.clip(-(2**61), 2**61).astype(np.int64)
        codes[:, self._numbers] = np.where((self._lowest <= moved) & (moved <= self._highest), moved, start)
        codes = shift_images(self._encoder, codes, SHIFTED_SHARE * amounts, rng)
        strangers = self._codes[rng.integers(len(self._codes), size=len(rows))]
        return swap_cells(codes, strangers, STRANGER_SHARE * amounts, rng)


def _patterns(columns: Floats, rng: np.random.Generator) -> Integers:
    """Patterns × columns of dice from 0 to 255. In two thirds of them, correlated columns fall alike."""
    columns = columns - columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0) + np.float32(1e-6)
    fields = rng.standard_normal((PATTERNS, columns.shape[1]), np.float32)
    for smoothed in (fields[PATTERNS // 3 :], fields[2 * PATTERNS // 3 :]):
        batches = row_batches(columns.shape[1], columns.shape[1])
        smoothed[:] = np.hstack([smoothed @ np.square(columns.T @ columns[:, batch]) for batch in batches])
    fields = fields.reshape(3, PATTERNS // 3, -1)
    return (fields.argsort(axis=1).argsort(axis=1) * 256 // fields.shape[1]).astype(np.uint8).reshape(PATTERNS, -1)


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

"""New rows near the training rows, for the teacher to label."""

from collections.abc import Callable

import numpy as np

from bnn_sweep.data.dataset import Rows
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder

R = dict(near=0.3, jit=0.3, far=0.015, sample=256)
NEIGHBOURS = 8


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


def swap_cells(own: np.ndarray, other: np.ndarray, rates: Floats | float, rng: np.random.Generator) -> np.ndarray:
    """Rows that take a share of their cells from the other rows."""
    dice = np.frombuffer(rng.bytes(own.size), np.uint8).reshape(own.shape)
    limits = np.minimum(256 * np.reshape(rates, (-1, 1)), 255).astype(np.uint8)
    return own + (other - own) * (dice < limits)


class Perturber:
    """Crosses a row with a near neighbour, which keeps the columns' joint shape, and a little with a stranger."""

    def __init__(
        self, encoder: Encoder, codes: Integers, place: Callable[[Integers], Floats], rng: np.random.Generator
    ) -> None:
        self.codes, self.neighbours = codes, _neighbours(codes, place, rng)
        self.numbers = [index for index, port in enumerate(encoder.ports) if port.kind != "category" and port.width > 1]
        self.lowest, self.highest = codes[:, self.numbers].min(axis=0), codes[:, self.numbers].max(axis=0)

    def perturb(self, rows: Integers, strength: float, rng: np.random.Generator) -> Integers:
        amounts = 2 * strength * rng.random((len(rows), 1), np.float32)
        own = self.codes[rows]
        near = self.codes[self.neighbours[rows, rng.integers(NEIGHBOURS, size=len(rows))]]
        codes = swap_cells(own, near, R["near"] * amounts, rng)
        if self.numbers:
            start = codes[:, self.numbers].astype(float)
            gaps = own[:, self.numbers].astype(float) - near[:, self.numbers]
            moved = np.rint(start + gaps * (R["jit"] * amounts * rng.standard_normal(gaps.shape, np.float32)))
            inside = (moved != start) & (self.lowest <= moved) & (moved <= self.highest)
            codes[:, self.numbers] = np.where(
                inside, np.where(inside, moved, 0).astype(codes.dtype), codes[:, self.numbers]
            )
        return swap_cells(codes, self.codes[rng.integers(len(self.codes), size=len(rows))], R["far"] * amounts, rng)


def _neighbours(codes: Integers, place: Callable[[Integers], Floats], rng: np.random.Generator) -> Integers:
    """For each row, the nearest other row in each of several random samples. The time grows as the rows do."""
    neighbours = np.empty((len(codes), NEIGHBOURS), np.intp)
    sample = int(np.clip(len(codes) // NEIGHBOURS, 1, R["sample"]))
    for start in range(0, len(codes), 2048):
        rows = np.arange(start, min(len(codes), start + 2048))
        others = rng.integers(len(codes), size=(NEIGHBOURS, sample))
        points = place(codes[others.ravel()])
        closeness = place(codes[rows]) @ points.T
        closeness -= np.square(points).sum(axis=1) / 2
        selves = np.flatnonzero(np.isin(others, rows))
        closeness[others.ravel()[selves] - start, selves] = -np.inf
        neighbours[rows] = others[np.arange(NEIGHBOURS), closeness.reshape(len(rows), *others.shape).argmax(axis=2)]
    return neighbours

"""A problem's rows as packed feature bits, encoded once for all the trials of a process."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bnn_sweep.data.dataset import Problem, Rows
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.training.sampling import row_weights

Packed = NDArray[np.uint8]  # eight features to a byte along the last axis

SIGNS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


@dataclass(frozen=True, eq=False)
class PackedRows:
    bits: Packed
    width: int
    labels: Integers
    weights: Floats | None  # how much each row counts, balancing included; None if all count alike

    def __len__(self) -> int:
        return len(self.labels)

    def sample(self, count: int) -> "PackedRows":
        """At most this many rows, the same every time."""
        rows = np.random.default_rng(0).choice(len(self), min(count, len(self)), replace=False)
        return PackedRows(
            self.bits[rows], self.width, self.labels[rows], None if self.weights is None else self.weights[rows]
        )

    def score(self, answers: Integers) -> float:
        """The share of right answers, by weight."""
        weights = self.weights if self.weights is not None and self.weights.any() else None
        return float(np.average(answers == self.labels, weights=weights))

    def classify(self, scores: Callable[[Floats], Floats]) -> Integers:
        """The classes that a model answers, given its function from ±1 inputs to output scores."""
        batches = row_batches(len(self), max(self.width, 4096))  # few enough rows to stay in the cache
        return np.concatenate([decide(scores(to_signs(self.bits[rows])[:, : self.width])) for rows in batches])


_packed: WeakKeyDictionary[Problem, tuple[PackedRows, PackedRows]] = WeakKeyDictionary()


def packed_rows(problem: Problem) -> tuple[PackedRows, PackedRows]:
    """The training and validation rows. They are kept for as long as the problem lives."""
    if problem not in _packed:
        _packed[problem] = _pack(problem, problem.train), _pack(problem, problem.valid)
    return _packed[problem]


def to_signs(bits: Packed) -> Floats:
    """Unpack the last axis, padding included, to float32: −1 for a 0 and +1 for a 1."""
    return SIGNS_OF_BYTE.take(bits, axis=0).reshape(*bits.shape[:-1], -1)


def decide(scores: Floats) -> Integers:
    """One output answers class 1 from zero up. Among several the highest wins, and of equals the first."""
    return (scores[:, 0] >= 0).astype(np.int64) if scores.shape[1] == 1 else scores.argmax(axis=1)


def _pack(problem: Problem, rows: Rows) -> PackedRows:
    features = problem.features
    bits = np.empty((len(rows), (len(features) + 7) // 8), np.uint8)
    for batch in row_batches(len(rows), max(len(features), problem.encoder.width)):
        bits[batch] = np.packbits(features.of(rows.codes[batch]), axis=1)
    weights = row_weights(rows, problem.balanced) if problem.balanced or rows.weights is not None else None
    return PackedRows(bits, len(features), rows.labels.astype(np.int32), weights)

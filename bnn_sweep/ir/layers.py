"""The kinds of layer in a `Network`.

Signals are numbered: first the bits of `x`, then each layer's outputs in turn. A layer may read any signal
that comes before it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.support.errors import require

TABLE_INPUTS = 6


@dataclass(frozen=True)
class Comparator:
    """A test of one port's code against a constant."""

    port: int
    relation: Literal[">", "=="]
    constant: int


@dataclass(frozen=True)
class ComparatorLayer:
    """The part of the encoder that is inside the circuit."""

    comparators: tuple[Comparator, ...]

    def __len__(self) -> int:
        return len(self.comparators)

    def evaluate(self, x: Bits, encoder: Encoder) -> Bits:
        codes = {port: encoder.port_codes(x, port) for port in {test.port for test in self.comparators}}
        outputs = np.empty((len(self), len(x)), np.uint8)
        for index, test in enumerate(self.comparators):
            relation = np.greater if test.relation == ">" else np.equal
            outputs[index] = relation(codes[test.port], test.constant)
        return outputs.T


@dataclass(frozen=True)
class Table:
    """A neuron that outputs bit `Σ inputs[i] << i` of `table`, as a LUT does."""

    inputs: tuple[int, ...]
    table: int

    def __post_init__(self) -> None:
        require(len(self.inputs) <= TABLE_INPUTS, f"a truth table has more than {TABLE_INPUTS} inputs")
        require(0 <= self.table < 1 << (1 << len(self.inputs)), "a truth table does not fit its inputs")


@dataclass(frozen=True)
class TableLayer:
    tables: tuple[Table, ...]

    def __len__(self) -> int:
        return len(self.tables)

    def evaluate(self, signals: Bits) -> Bits:
        outputs = np.empty((len(self), len(signals)), np.uint8)
        for index, neuron in enumerate(self.tables):
            cells = np.zeros(len(signals), np.uint8)
            for pin, signal in enumerate(neuron.inputs):
                cells |= signals[:, signal] << np.uint8(pin)
            outputs[index] = np.uint64(neuron.table) >> cells & 1
        return outputs.T


@dataclass(frozen=True, eq=False)
class CountingLayer:
    """Neurons that count matches: inputs that are 1 where the weight is +1, or 0 where it is −1."""

    inputs: Integers  # signal numbers
    weights: Integers  # neurons × inputs, each −1, 0 or +1

    def __post_init__(self) -> None:
        fits = self.weights.ndim == 2 and self.inputs.shape == self.weights.shape[1:]
        require(fits and len(self.weights), "a layer's weights do not fit its inputs")
        require(np.isin(self.weights, (-1, 0, 1)).all(), "a weight is not −1, 0 or +1")

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def fan_in(self) -> Integers:
        return np.count_nonzero(self.weights, axis=1)

    def matches(self, signals: Bits) -> Integers:
        # float32 holds every whole number up to 2**24, so this fast product is exact.
        products = signals[:, self.inputs].astype(np.float32) @ self.weights.T.astype(np.float32)
        return products.astype(np.int32) + np.count_nonzero(self.weights < 0, axis=1).astype(np.int32)


@dataclass(frozen=True, eq=False)
class ThresholdLayer(CountingLayer):
    """A neuron fires when its matches are greater than its threshold, which may lie outside their range."""

    thresholds: Integers

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.thresholds.shape == (len(self),), "a layer needs one threshold for each neuron")

    def fires(self, matches: Integers) -> Bits:
        return (matches > self.thresholds).astype(np.uint8)

    def evaluate(self, signals: Bits) -> Bits:
        return self.fires(self.matches(signals))


@dataclass(frozen=True, eq=False)
class ArgmaxLayer(CountingLayer):
    """Class c scores `scores[c][matches]`. The highest score wins, and a tie goes to the lowest index."""

    scores: tuple[Integers, ...]  # for each class, fan_in + 1 whole numbers that never fall

    def __post_init__(self) -> None:
        super().__post_init__()
        shapes = [scores.shape for scores in self.scores]
        require(shapes == [(count + 1,) for count in self.fan_in], "a class needs one score for each count")
        require(all((np.diff(scores) >= 0).all() for scores in self.scores), "a class's scores must not fall")

    def winners(self, signals: Bits) -> Integers:
        matches = self.matches(signals).T
        return np.argmax([scores[counts] for scores, counts in zip(self.scores, matches, strict=True)], axis=0)


HiddenLayer = ComparatorLayer | TableLayer | ThresholdLayer
OutputLayer = ThresholdLayer | ArgmaxLayer

"""The bits that a dense network's first layer reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ComparatorLayer


@dataclass(frozen=True)
class Features:
    """Some bits of `x` as they are, followed by the outputs of comparators on the ports."""

    encoder: Encoder
    port_bits: tuple[int, ...]
    comparators: ComparatorLayer

    @classmethod
    def plain(cls, encoder: Encoder) -> Self:
        return cls(encoder, tuple(range(encoder.width)), ComparatorLayer(()))

    def __len__(self) -> int:
        return len(self.port_bits) + len(self.comparators)

    @property
    def signals(self) -> Integers:
        """The features' signal numbers, in a network whose first layer is the comparators."""
        first = self.encoder.width
        return np.array([*self.port_bits, *range(first, first + len(self.comparators))], np.int64)

    def of(self, codes: Integers) -> Bits:
        """Rows × features for one batch of port codes."""
        x = self.encoder.to_bits(codes)
        return np.hstack([x[:, list(self.port_bits)], self.comparators.evaluate(x, self.encoder)])

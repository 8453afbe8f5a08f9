"""`Network`: a trained classifier in integers, exactly as its circuit will compute it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers, row_batches
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, HiddenLayer, OutputLayer, TableLayer
from bnn_sweep.support.errors import require

Label = str | int | float | bool


@dataclass(frozen=True, eq=False)
class Network:
    """The answer `y` is an index into `classes`, the user's labels in sorted order.

    `output` is an argmax, or for two classes one threshold neuron that fires for class 1.
    """

    encoder: Encoder
    layers: tuple[HiddenLayer, ...]
    output: OutputLayer
    classes: tuple[Label, ...] = (0, 1)

    def __post_init__(self) -> None:
        require(self.encoder.ports, "a network needs at least one input")
        for layer, start in zip((*self.layers, self.output), self.starts, strict=True):
            require(all(0 <= signal < start for signal in self.reads(layer)), "a layer reads a later signal")
        answers = len(self.output) if isinstance(self.output, ArgmaxLayer) else 2 * len(self.output)
        is_decision = isinstance(self.output, ArgmaxLayer) or len(self.output) == 1
        require(is_decision and 2 <= answers == len(self.classes), "the output layer does not fit the classes")
        require(len(set(self.classes)) == len(self.classes), "a class is listed twice")

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """The number of each layer's first output; the last entry is the number of signals."""
        return tuple(np.cumsum([self.encoder.width, *map(len, self.layers)]).tolist())

    @property
    def output_width(self) -> int:
        return (len(self.classes) - 1).bit_length()

    def reads(self, layer: HiddenLayer | OutputLayer) -> set[int]:
        """The signals that a layer is wired to."""
        if isinstance(layer, ComparatorLayer):
            ports = {test.port for test in layer.comparators}
            require(ports <= set(range(len(self.encoder.ports))), "a comparator reads a port that is not there")
            return set(np.flatnonzero(np.isin(self.encoder.port_of_bit, list(ports))).tolist())
        if isinstance(layer, TableLayer):
            return {signal for neuron in layer.tables for signal in neuron.inputs}
        return set(layer.inputs.tolist())

    def signals(self, x: Bits) -> Bits:
        """Every signal's value, for one batch of rows × bits of `x`."""
        signals = np.empty((len(x), self.starts[-1]), np.uint8, order="F")
        signals[:, : self.starts[0]] = x
        for layer, start in zip(self.layers, self.starts, strict=False):
            outputs = slice(start, start + len(layer))
            if isinstance(layer, ComparatorLayer):
                signals[:, outputs] = layer.evaluate(x, self.encoder)
            else:
                signals[:, outputs] = layer.evaluate(signals)
        return signals

    def classify_bits(self, x: Bits) -> Integers:
        """The class index for each row of bits of `x`."""
        batches = row_batches(len(x), self.starts[-1])
        return np.concatenate([self._decide(self.signals(x[rows])) for rows in batches])

    def classify(self, codes: Integers) -> Integers:
        """The class index for each row of port codes, in bounded memory."""
        return self._over_codes(self._decide, codes)

    def output_matches(self, codes: Integers) -> Integers:
        """The output layer's counts, rows × neurons: what a ROC curve is drawn from."""
        return self._over_codes(self.output.matches, codes)

    def _over_codes(self, finish: Callable[[Bits], Integers], codes: Integers) -> Integers:
        batches = row_batches(len(codes), self.starts[-1])
        return np.concatenate([finish(self.signals(self.encoder.to_bits(codes[rows]))) for rows in batches])

    def _decide(self, signals: Bits) -> Integers:
        if isinstance(self.output, ArgmaxLayer):
            return self.output.winners(signals)
        return self.output.evaluate(signals)[:, 0].astype(np.int64)

"""The signals that tables may read from the ports: their bits, and comparators with cheap constants."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnn_sweep.data.constants import commonest, roundest
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import TABLE_INPUTS, Comparator, Table
from bnn_sweep.training.lut.lanes import WORD
from bnn_sweep.training.lut.simulation import Words, transpose

MAX_TESTS_PER_PORT = 31
MIN_TESTS_PER_PORT = 7
WANTED_TESTS = 512
MAX_BITS_PER_PORT = 16


@dataclass(frozen=True)
class PortBit:
    port: int
    bit: int


Source = PortBit | Comparator


@dataclass(frozen=True, eq=False)
class Inputs:
    """Signal 0 is always 1, signal i + 1 is `sources[i]`, and padding fills the last block of 64."""

    encoder: Encoder
    sources: tuple[Source, ...]
    costs: Floats  # LUTs
    depths: Integers

    def __len__(self) -> int:
        return len(self.costs)

    @property
    def is_real(self) -> NDArray[np.bool_]:
        return np.arange(len(self.costs)) <= len(self.sources)

    def as_tables(self) -> dict[int, Table]:
        """The comparators that fit one table on the ports' bits, by signal."""
        signals = {source: signal for signal, source in enumerate(self.sources, 1)}
        tables = {}
        for test, signal in signals.items():
            if isinstance(test, Comparator):
                port = self.encoder.ports[test.port]
                bits = bits_read(test, port)
                wires = [signals.get(PortBit(test.port, bit), -1) for bit in bits]
                if len(wires) <= TABLE_INPUTS and -1 not in wires:
                    codes = np.arange(1 << TABLE_INPUTS) % (1 << len(bits)) << bits.start
                    cells = _test(test, np.where(codes > port.highest, codes + port.lowest + port.lowest, codes))
                    tables[signal] = Table(
                        (*wires, *[0] * (TABLE_INPUTS - len(wires))),
                        sum(1 << cell for cell in np.flatnonzero(cells).tolist()),
                    )
        return tables

    def pack(self, codes: Integers) -> Words:
        """Rows × blocks, with one bit for each signal."""
        words = -(-len(codes) // WORD)
        columns = np.zeros((codes.shape[1], words * WORD), codes.dtype)
        columns[:, : len(codes)] = codes.T
        values = np.zeros((len(self.costs), words), np.uint64)
        values[0] = ~values[0]
        for signal, source in enumerate(self.sources, 1):
            values[signal] = np.packbits(_test(source, columns[source.port]), bitorder="little").view(np.uint64)
        blocks = values.reshape(-1, WORD, words)
        transpose(blocks)
        return np.ascontiguousarray(blocks.T).reshape(words * WORD, -1)[: len(codes)]


def choose_inputs(encoder: Encoder, codes: Integers) -> Inputs:
    """Offer every signal that varies on these rows, and none twice."""
    wide_ports = sum(port.width > 1 for port in encoder.ports)
    tests = int(np.clip(WANTED_TESTS // max(1, wide_ports), MIN_TESTS_PER_PORT, MAX_TESTS_PER_PORT))
    sources: list[Source] = []
    for index, port in enumerate(encoder.ports):
        column = codes[:, index].astype(np.int64)
        bits = [PortBit(index, bit) for bit in reversed(range(port.width)) if np.ptp(column >> bit & 1)]
        comparators = sorted(_comparators(index, port, column, tests), key=lambda test: len(bits_read(test, port)))
        distinct: dict[bytes, Source] = {}
        offered: list[Source] = [*bits[:MAX_BITS_PER_PORT], *comparators]
        for source in offered:
            outcome = _test(source, column)
            if outcome.any() and not outcome.all():
                distinct.setdefault(np.packbits(outcome ^ outcome[0]).tobytes(), source)
        sources += distinct.values()
    costs, depths = np.zeros((2, -(-(len(sources) + 1) // WORD) * WORD), np.intp)
    for signal, source in enumerate(sources, 1):
        if isinstance(source, Comparator):
            width = len(bits_read(source, encoder.ports[source.port]))
            costs[signal], depths[signal] = (
                -(-(width - 1) // (TABLE_INPUTS - 1)),
                1 + (width > TABLE_INPUTS) + (width > 16),
            )
    return Inputs(encoder, tuple(sources), costs.astype(float), depths)


def bits_read(test: Comparator, port: Port) -> range:
    """`code > c` does not depend on the bits under c's lowest 0."""
    unread = (~test.constant & test.constant + 1).bit_length() - 1 if test.relation == ">" else 0
    return range(unread if 0 <= unread < port.width else port.width - 1, port.width)


def _test(source: Source, column: Integers) -> NDArray[np.bool_]:
    if isinstance(source, PortBit):
        return (column >> min(source.bit, 8 * column.itemsize - 1) & 1).astype(bool)
    return column > source.constant if source.relation == ">" else column == source.constant


def _comparators(index: int, port: Port, column: Integers, count: int) -> list[Comparator]:
    if port.kind == "category":
        return [Comparator(index, "==", value) for value in commonest(column, count).tolist()]
    values, rows = np.unique(column, return_counts=True)
    # One cut in each of `count` spans, which are even in the rank of the distinct values and in that of the rows.
    ranks = (np.cumsum(rows) - rows / 2) / len(column) + (np.arange(len(values)) + 0.5) / len(values)
    edges = np.searchsorted(ranks, np.linspace(0, 2, count + 1)).clip(max=len(values) - 1)
    ends = values[np.unique(edges)].tolist()
    return [Comparator(index, ">", roundest(low, high) - 1) for low, high in pairwise(ends)]

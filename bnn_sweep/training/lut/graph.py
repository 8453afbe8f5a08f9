"""The network as it is searched: tables wired to each other and to the candidate inputs."""

import numpy as np
from numba import njit

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut.inputs import Inputs
from bnn_sweep.training.lut.lanes import WORD
from bnn_sweep.training.lut.shape import Shape

SLOTS_PER_LUT = 1.15
UNUSED = 0  # the signal that is always 1, which unused pins read
WIRE = np.uint64(0xAAAAAAAAAAAAAAAA)  # the table that repeats pin 0


class Graph:
    """Signals are the inputs, then slots for nodes. A node lives while a voter depends on it.

    `voters` is answers × seats. The seats of an answer that has no voters hold `UNUSED`.
    """

    def __init__(self, inputs: Inputs, shape: Shape) -> None:
        self.first_node, self.max_depth, self.vote = len(inputs), shape.levels, shape.vote
        signals = self.first_node + -(-int(SLOTS_PER_LUT * shape.luts + 4) // WORD) * WORD
        self.pins = np.full((signals, TABLE_INPUTS), UNUSED, np.intp)
        self.tables = np.zeros(signals, np.uint64)
        for signal, twin in inputs.as_tables().items():
            self.pins[signal], self.tables[signal] = twin.inputs, twin.table
        self.costs = np.concatenate([inputs.costs, np.ones(signals - self.first_node)])
        self.depths = np.pad(inputs.depths, (0, signals - self.first_node)).clip(min=shape.levels - shape.depth)
        self.is_input = np.concatenate([inputs.is_real, np.zeros(signals - self.first_node, bool)])
        self.voters = np.full((len(self.vote.answers), self.vote.seats), UNUSED, np.intp)
        self.voters.ravel()[-self.vote.voters :] = self.first_node + np.arange(self.vote.voters)
        self.survey()

    def __len__(self) -> int:
        return len(self.tables)

    def survey(self) -> None:
        """Bring `order`, `readers`, `depths`, `heights` and `luts` up to date with the wiring."""
        self.readers, self.heights, order = np.zeros((3, len(self)), np.intp)
        count, self.luts = _survey(
            self.pins, self.voters, self.first_node, self.costs, self.readers, self.heights, self.depths, order
        )
        self.order = order[len(order) - count :]

    def free_slot(self) -> int | None:
        slot = self.first_node + int(np.argmin(self.readers[self.first_node :]))
        return None if self.readers[slot] else slot

    def make_wire(self, node: int, source: int) -> None:
        self.pins[node], self.tables[node] = UNUSED, WIRE
        self.pins[node, 0] = source

    def make_twin(self, node: int, original: int) -> None:
        self.pins[node], self.tables[node] = self.pins[original], self.tables[original]


@njit(cache=True)
def _survey(
    pins: Integers,
    voters: Integers,
    first_node: int,
    costs: Integers,
    readers: Integers,
    heights: Integers,
    depths: Integers,
    order: Integers,
) -> tuple[int, float]:
    """Fill the end of `order` with the live nodes, each after its inputs. A height counts the tables above a node."""
    waiting, count = np.zeros(len(pins), np.intp), 0
    for voter in voters.ravel():
        readers[voter] += 1
        if voter >= first_node:
            order[count] = voter
            count += 1
    roots, index = count, 0
    while index < count:
        for source in pins[order[index]]:
            if source >= first_node and not readers[source]:
                order[count] = source
                count += 1
            readers[source] += 1
            waiting[source] += 1
        index += 1
    start = len(order)
    for index in range(roots):
        if not waiting[order[index]]:
            start -= 1
            order[start] = order[index]
    for index in range(len(order) - 1, len(order) - 1 - count, -1):
        node = order[index]
        for source in pins[node]:
            heights[source] = max(heights[source], heights[node] + 1)
            waiting[source] -= 1
            if source >= first_node and not waiting[source]:
                start -= 1
                order[start] = source
    for index in range(start, len(order)):
        depth = 0
        for source in pins[order[index]]:
            depth = max(depth, depths[source])
        depths[order[index]] = depth + 1
    luts = 0.0
    for signal in range(len(pins)):
        if readers[signal]:
            luts += costs[signal]
    return count, luts

"""A graph's state on a batch of rows, and the step that improves one node on it."""

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut import rewiring, simulation
from bnn_sweep.training.lut.graph import UNUSED, Graph
from bnn_sweep.training.lut.lanes import STRIDE, WORD
from bnn_sweep.training.lut.rewiring import CELLS
from bnn_sweep.training.lut.simulation import Words

MAX_BLOCKS = 12  # blocks of 64 signals that one step tries


def batch_rows(wanted: float) -> int:
    """The nearest size that the kernels take. An odd number of strides keeps signals in different cache sets."""
    return (int(wanted) // (WORD * STRIDE) | 1) * WORD * STRIDE


class Batch:
    """A vote multiplies its answer's odds by exp(`sharpness`). The rows of `values` after the graph's are spare."""

    def __init__(self, graph: Graph, rows: int, sharpness: float) -> None:
        self.graph, self.rows, self.factor = graph, rows, float(np.exp(sharpness))
        words, blocks = rows // WORD, len(graph) // WORD
        self.values = np.zeros((2 * len(graph) - graph.first_node + 1, words), np.uint64)
        self.planes = np.empty((blocks, WORD, words), np.uint64)
        self._blocks = self.values[: len(graph)].reshape(self.planes.shape)
        self.odds = np.empty((len(graph.voters) + 2, rows), np.float32)
        self.losses, self.flipped_losses = np.empty((2, rows), np.float32)
        self.moved, self.every_row = np.empty(words, np.uint64), ~np.zeros(words, np.uint64)
        self.home, self.place, self.cone = np.tile(np.arange(len(graph)), (3, 1))
        self.cell_rows = np.empty((CELLS, rows + 16), np.uint32)
        self.cell_gains = np.empty((CELLS, rows + 16), np.float32)
        self.counts, self.totals = np.empty(CELLS, np.uint32), np.empty(CELLS, np.float32)
        self.sums = np.empty((blocks, CELLS, WORD), np.float32)
        self.worth = np.empty((TABLE_INPUTS, blocks, WORD), np.float32)

    def run(self, packed: Words, answers: Integers, weights: Floats) -> None:
        """Run the graph on new rows, labelled by index into the vote's answers or by −1, and set their `losses`."""
        graph, inputs = self.graph, self._blocks[: packed.shape[1]]
        inputs[:] = packed.reshape(-1, WORD, len(inputs)).T
        simulation.transpose(inputs)
        choices = np.arange(len(graph.voters), dtype=answers.dtype)
        self.labels = np.packbits(answers == choices[:, None], axis=1, bitorder="little").view(np.uint64)
        self.weights = weights
        # The votes are counted as a move from none at all. The offsets break ties as the circuit does.
        self.values[graph.order] = 0
        self.place[:] = self.home
        self.place[graph.order] = len(graph) + np.arange(len(graph.order))
        simulation.evaluate(self.values, graph.pins, graph.tables, graph.order, self.place)
        offsets = -(graph.vote.seats // 2 + 0.5) * (graph.voters[:, 0] != UNUSED)
        offsets -= (len(choices) > 2) * choices / (2 * len(choices))
        odds = self.factor**offsets
        rest = (1 - np.eye(len(odds) + 1, len(odds))) @ odds
        self.odds[:-2], self.odds[-2], self.odds[-1] = odds[:, None], np.append(odds, 0)[answers], rest[answers]
        self._recount(self.every_row, True, self.losses)
        self.values[graph.order] = self.values[len(graph) : len(graph) + len(graph.order)]

    def load(self, packed: Words, answers: Integers, weights: Floats) -> None:
        """Run the graph on new rows, and make ready to improve it on them."""
        self.run(packed, answers, weights)
        inputs = packed.shape[1]
        self.planes[:inputs], self.planes[inputs:] = packed.reshape(-1, WORD, inputs).T, self._blocks[inputs:]
        simulation.transpose(self.planes[inputs:])

    def copy_signal(self, target: int, source: int) -> None:
        self.place[target] = source
        simulation.accept(self.values, self.planes, self.home[target : target + 1], self.place, self.every_row)

    def improve(self, node: int, price: float, ceiling: float, rng: np.random.Generator) -> None:
        """Give the node its best table, and move one pin if that pays. No move takes the size over `ceiling`."""
        graph, values, place = self.graph, self.values, self.place
        size = simulation.flip(values, graph.pins, graph.order, node, place, self.cone)
        simulation.evaluate(values, graph.pins, graph.tables, self.cone[1:size], place)
        self._recount(self.every_row, False, self.flipped_losses)
        wires, gains = graph.pins[node], (self.cell_rows, self.cell_gains, self.counts)
        rewiring.sort_gains(values, wires, node, self.losses, self.flipped_losses, self.moved, *gains)

        allowed = (graph.is_input | (graph.readers > 0)) & (graph.depths < graph.max_depth - graph.heights[node])
        allowed[self.cone[:size]] = allowed[wires] = False
        allowed[UNUSED] = True
        blocks = allowed.reshape(-1, WORD).any(axis=1).nonzero()[0]
        if len(blocks) > MAX_BLOCKS:
            rng.shuffle(blocks[1:])
            blocks = blocks[:MAX_BLOCKS]
        rewiring.score_wirings(
            self.planes.reshape(len(self.planes), -1), blocks, *gains, self.totals, self.sums, self.worth
        )
        room = max(0.0, ceiling - graph.luts)
        pin, signal = rewiring.best_wiring(
            wires, blocks, self.totals, self.worth, allowed, graph.costs, graph.readers, float(price), room
        )
        old_table = graph.tables[node]
        rewiring.refit(graph.tables, node, self.totals, self.sums[signal // WORD, :, signal % WORD], pin)
        if pin >= 0:
            wires[pin] = signal
            graph.survey()
        elif graph.tables[node] == old_table:
            return
        simulation.evaluate(values, graph.pins, graph.tables, self.cone[:1], place)
        changed = values[node] ^ values[place[node]]
        self._recount(changed, True, self.losses)
        simulation.accept(values, self.planes, self.cone[:size], place, changed)

    def _recount(self, rows: Words, keep: bool, losses: Floats) -> None:
        votes = self.values, self.place, self.graph.voters, self.factor, self.odds
        simulation.recount(*votes, self.labels, self.weights, rows, keep, losses, self.moved)

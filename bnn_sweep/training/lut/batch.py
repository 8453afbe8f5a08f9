"""A graph's state on a batch of rows, and the step that improves one node on it."""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut import rewiring, simulation
from bnn_sweep.training.lut.graph import UNUSED, Graph
from bnn_sweep.training.lut.lanes import STRIDE, WORD
from bnn_sweep.training.lut.rewiring import CELLS
from bnn_sweep.training.lut.simulation import Words

MAX_BLOCKS = 12  # blocks of 64 signals that one step tries


@dataclass(frozen=True)
class Loss:
    """A row loses its weight × (1 − q ** 2 ** −roots), where q is its label's softmax of `sharpness` × votes."""

    sharpness: float
    roots: int


def batch_rows(wanted: float) -> int:
    """The nearest size that the kernels take. An odd number of strides keeps signals in different cache sets."""
    return (int(wanted) // (WORD * STRIDE) | 1) * WORD * STRIDE


class Batch:
    def __init__(self, graph: Graph, rows: int, loss: Loss) -> None:
        self.graph, self.rows, self.loss = graph, rows, loss
        words, blocks, (classes, seats) = rows // WORD, len(graph) // WORD, graph.voters.shape
        self.values = np.zeros((2 * len(graph) - graph.first_node + 1, words), np.uint64)
        self.planes = np.empty((blocks, WORD, words), np.uint64)
        self.odds = np.empty((classes, rows), np.float32)
        self.losses, self.flipped_losses = np.empty((2, rows), np.float32)
        self.moved, self.every_row = np.empty(words, np.uint64), ~np.zeros(words, np.uint64)
        self.factors = np.exp(np.outer([1, -1], np.full(seats, loss.sharpness))).astype(np.float32)
        self.home, self.place, self.cone = np.tile(np.arange(len(graph)), (3, 1))
        self.cell_rows = np.empty((CELLS, rows + 16), np.uint32)
        self.cell_gains = np.empty((CELLS, rows + 16), np.float32)
        self.counts, self.totals = np.empty(CELLS, np.uint32), np.empty(CELLS, np.float32)
        self.sums = np.empty((blocks, CELLS, WORD), np.float32)
        self.worth = np.empty((TABLE_INPUTS, blocks, WORD), np.float32)

    def load(self, packed: Words, labels: Integers, weights: Floats, searchable: bool = True) -> None:
        """Run the graph on new rows. `losses` then holds each row's loss."""
        graph, inputs = self.graph, packed.shape[1]
        blocks = self.values[: len(graph)].reshape(self.planes.shape)
        blocks[:inputs] = packed.reshape(-1, WORD, inputs).T
        self.planes[:inputs] = blocks[:inputs]
        simulation.transpose(blocks[:inputs])
        is_label = labels == np.arange(len(self.odds), dtype=labels.dtype)[:, None]
        self.labels, self.weights = np.packbits(is_label, axis=1, bitorder="little").view(np.uint64), weights
        # The votes are counted as a move from none at all.
        self.values[graph.order] = 0
        self.place[:] = self.home
        self.place[graph.order] = len(graph) + np.arange(len(graph.order))
        simulation.evaluate(self.values, graph.pins, graph.tables, graph.order, self.place)
        classes, seats = graph.voters.shape
        is_voting = graph.voters[:, 0] != UNUSED
        offsets = -seats / 2 * is_voting - (classes > 2) * TIE * np.arange(classes) / classes
        self.odds[:] = np.exp(self.loss.sharpness * offsets)[:, None]
        self._recount(self.every_row, True, self.losses)
        self.values[graph.order] = self.values[len(graph) : len(graph) + len(graph.order)]
        if searchable:
            self.planes[inputs:] = blocks[inputs:]
            simulation.transpose(self.planes[inputs:])

    def copy_signal(self, target: int, source: int) -> None:
        self.place[target] = source
        simulation.accept(self.values, self.planes, self.home[target : target + 1], self.place, self.every_row)

    def improve(self, node: int, price: float, room: float, rng: np.random.Generator) -> None:
        """Give the node its best table, and move one pin if that pays. At most `room` more LUTs are taken."""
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
        pin, signal = rewiring.best_wiring(
            wires, blocks, self.totals, self.worth, allowed, graph.costs, graph.readers, price, room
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
        votes = self.values, self.place, self.graph.voters, self.factors, self.odds
        simulation.recount(*votes, self.labels, self.weights, self.loss.roots, rows, keep, losses, self.moved)


TIE = 0.5

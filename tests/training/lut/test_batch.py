"""The bit-parallel step against the same sums made row by row from the `Network`."""

import numpy as np
import pytest

from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.training.lut.assembly import assemble
from bnn_sweep.training.lut.batch import Batch, batch_rows
from bnn_sweep.training.lut.graph import Graph
from bnn_sweep.training.lut.growth import add_node
from bnn_sweep.training.lut.inputs import choose_inputs
from bnn_sweep.training.lut.shape import Shape
from bnn_sweep.training.lut.simulation import ROOTS
from bnn_sweep.training.lut.vote import Vote

ROWS, SHARPNESS, DEPTH = batch_rows(1500), 0.9, 3


class Case:
    def __init__(self, seed, classes, width=70):
        self.rng, self.classes = np.random.default_rng(seed), classes
        self.codes = self.rng.integers(0, 2, (ROWS, width), dtype=np.int8)
        self.labels = (self.codes[:, -8:].sum(axis=1) // 2 % classes).astype(np.int32)
        self.weights = self.rng.random(ROWS, np.float32)
        self.inputs = choose_inputs(Encoder.of_bits(width), self.codes)
        self.graph = Graph(self.inputs, Shape(Vote(classes, tuple(range(classes)), 3), DEPTH, DEPTH, 40, 0))
        self.batch = self.fresh_batch()

    def fresh_batch(self):
        batch = Batch(self.graph, ROWS, SHARPNESS)
        batch.load(self.inputs.pack(self.codes), self.labels, self.weights)
        return batch

    def step(self):
        if birth := add_node(self.graph, self.rng):
            self.batch.copy_signal(birth.node, birth.repeats)
        self.batch.improve(int(self.rng.choice(self.graph.order)), 0, 99, self.rng)

    def losses(self):
        votes = assemble(self.graph, self.inputs, tuple(range(self.classes))).output_matches(self.codes)
        if self.classes == 2:
            scores = np.column_stack([np.full(ROWS, 1.5), votes])
        else:
            scores = votes - np.arange(self.classes) / (2 * self.classes)
        odds = np.exp(SHARPNESS * scores)
        return self.weights * (1 - (odds[np.arange(ROWS), self.labels] / odds.sum(axis=1)) ** 0.5**ROOTS)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_steps_lower_the_loss_and_keep_the_state_exact(seed, classes):
    case = Case(seed, classes)
    totals = [case.batch.losses.sum()]
    for _ in range(150):
        case.step()
        totals.append(case.batch.losses.sum())
        assert case.graph.depths[case.graph.order].max() <= DEPTH
    assert np.diff(totals).max() < 0.01 and totals[-1] < 0.9 * totals[0]
    np.testing.assert_allclose(case.batch.losses, case.losses(), atol=1e-5)
    fresh, live = case.fresh_batch(), case.graph.order
    assert np.array_equal(case.batch.values[live], fresh.values[live])
    for node in live.tolist():
        differences = case.batch.planes[node // 64] ^ fresh.planes[node // 64]
        assert not (differences >> np.uint64(node % 64) & np.uint64(1)).any()


@pytest.mark.parametrize("seed", range(3))
def test_a_step_finds_the_best_of_all_single_rewirings(seed):
    case = Case(seed, 2, width=12)
    graph = case.graph
    for node in graph.order:
        graph.pins[node] = 1 + case.rng.permutation(12)[:6]
        graph.tables[node] = case.rng.integers(2**63)
    graph.max_depth = 1
    graph.survey()
    batch, node = case.fresh_batch(), int(graph.order[0])
    table, outcomes = graph.tables[node], []
    for constant in (0, 2**64 - 1):
        graph.tables[node] = constant
        outcomes.append(case.losses())
    graph.tables[node] = table

    def least_loss(pin, column):
        columns = np.where(np.arange(6) == pin, column, graph.pins[node] - 1)
        cells = case.codes[:, columns] @ (1 << np.arange(6))
        return np.minimum(*(np.bincount(cells, losses) for losses in outcomes)).sum()

    best = min(least_loss(pin, column) for pin in range(6) for column in range(12))
    batch.improve(node, 0, 99, case.rng)
    assert case.losses().sum() == pytest.approx(best, rel=1e-4)

"""The search: passes over the tables on ever larger batches, while new tables compete with old ones for the LUTs.

A small batch's noise lets the wiring leave poor optima, so the growing batch anneals it.
"""

import numpy as np

from bnn_sweep.training.lut.batch import Batch, Loss, batch_rows
from bnn_sweep.training.lut.graph import Graph
from bnn_sweep.training.lut.lesson import Lesson
from bnn_sweep.training.lut.perturbation import draw

P = dict(floor=0.02, power=0.5, extra=0.02, fill=4, push=0.25, twin=0.3, step=0.15, visits=24)
REVIEW_ROWS = 16_000


class Search:
    def __init__(self, graph: Graph, lesson: Lesson, loss: Loss, rng: np.random.Generator) -> None:
        self.graph, self.lesson, self.loss, self.rng = graph, lesson, loss, rng
        self.price = 1e-4  # the loss that one LUT must save
        seats = np.full(graph.vote.classes, -1, np.int32)
        seats[list(graph.vote.answers)] = np.arange(len(graph.vote.answers))
        self.labels = seats[lesson.labels]
        self.stakes = self.importance = np.where(self.labels < 0, np.float32(1e-6), lesson.stakes)
        self.batch = Batch(graph, batch_rows(0), loss)

    def review(self, rows: int) -> float:
        """Return the loss on the lesson's first rows. Later batches come from those, and favour the hard ones."""
        lesson = self.lesson
        batch = Batch(self.graph, batch_rows(REVIEW_ROWS), self.loss)
        losses = np.empty(min(rows, len(lesson)), np.float32)
        for start in range(0, len(losses), batch.rows):
            chosen = np.arange(start, start + batch.rows) % len(lesson)
            batch.load(lesson.packed.take(chosen, axis=0), self.labels[chosen], np.ones(batch.rows, np.float32), False)
            losses[start : start + batch.rows] = batch.losses[: len(losses) - start]
        stakes = self.stakes[: len(losses)]
        importance = stakes * (losses.clip(min=0) ** P["power"] + P["floor"])
        self.importance = importance / importance.mean()
        return float(np.mean(stakes * losses))

    def run(self, visits: int, rows: int, luts: float, grow: bool = True) -> None:
        """Improve about `visits` nodes, on batches of `rows` rows, and end with at most `luts` LUTs."""
        graph, self.batch = self.graph, Batch(self.graph, batch_rows(rows), self.loss)
        self._queue = np.empty(0, np.intp)
        extra = max(1, P["extra"] * luts) if grow else 0
        while visits > 0:
            self._load()
            if grow:
                visits -= self._add_nodes(luts + extra)
                self._load()
            visits -= self._sweep(luts + extra, luts)
            self.price = max(
                1e-9, self.price * np.exp(P["step"] * np.clip((graph.luts - luts + 0.3) / max(1, extra), -1, 1))
            )

    def shrink(self, luts: float) -> None:
        price = self.price
        while self.graph.luts > luts:
            self._load()
            self._sweep(luts, luts)
            self.price *= 1.5
        self.price = price

    def _load(self) -> None:
        lesson, rows = self.lesson, self.batch.rows
        if len(self._queue) < rows:
            self._queue = draw(self.importance, max(rows, len(self.importance) // 4), self.rng)
        chosen, self._queue = self._queue[:rows], self._queue[rows:]
        weights = self.stakes[chosen] / (self.importance[chosen] * np.float32(rows))
        self.batch.load(lesson.packed.take(chosen, axis=0), self.labels[chosen], weights)

    def _sweep(self, ceiling: float, luts: float) -> int:
        graph, nodes = self.graph, self.rng.permutation(self.graph.order).tolist()
        for node in nodes:
            if graph.readers[node]:
                self.batch.improve(node, self.price, max(0.0, ceiling - graph.luts), self.rng)
        return len(nodes)

    def _add_nodes(self, ceiling: float) -> int:
        """Add nodes that change nothing at first, and let each find its pins. Return the visits that this took."""
        graph, rng, visits = self.graph, self.rng, 0
        for _ in range(8 + len(graph.order) // 2):
            if graph.luts + 1 > ceiling or (new := graph.free_slot()) is None:
                break
            reader, pin = graph.order[rng.integers(len(graph.order))], rng.integers(graph.pins.shape[1])
            source, spare_depth, dice = graph.pins[reader, pin], graph.max_depth - graph.heights[reader], rng.random()
            if dice < P["push"] and graph.depths[reader] < spare_depth:
                graph.make_twin(new, reader)
                graph.make_wire(reader, new)
                source, learner = reader, reader
            elif (
                dice > 1 - P["twin"]
                and graph.tables[source]
                and (graph.readers[source] > 1 or source < graph.first_node)
                and graph.depths[graph.pins[source]].max() + 2 <= spare_depth
            ):
                graph.make_twin(new, source)
                graph.pins[reader, pin] = learner = new
            elif graph.depths[source] + 2 <= spare_depth:
                graph.make_wire(new, source)
                graph.pins[reader, pin] = learner = new
            else:
                continue
            graph.survey()
            self.batch.copy_signal(new, source)
            for _ in range(P["fill"]):
                self.batch.improve(learner, self.price, max(0.0, ceiling - graph.luts), rng)
            visits += P["fill"]
        return visits

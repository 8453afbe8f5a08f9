"""Passes over the tables on fresh batches, while new tables compete with old ones for the LUTs.

A small batch's noise lets the wiring leave poor optima, so a growing batch anneals it. Each LUT has a price, in
loss, which follows the demand: a table or comparator that saves less loses its reader, and is gone.
"""

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.training.lut.batch import Batch, batch_rows
from bnn_sweep.training.lut.graph import Graph
from bnn_sweep.training.lut.growth import add_node
from bnn_sweep.training.lut.lesson import Lesson
from bnn_sweep.training.lut.simulation import LOSS_AT_EVEN_ODDS
from bnn_sweep.training.sampling import draw

REVIEW_ROWS = 16_000
EASY_ROW_IMPORTANCE = 0.01
SURPLUS = 0.02  # the share of the LUTs that new nodes may take on trial
FIRST_VISITS = 4  # for a new node to find its pins
FIRST_PRICE, LEAST_PRICE, PRICE_STEP = 1e-5, 1e-8, 0.15


class Search:
    def __init__(self, graph: Graph, lesson: Lesson, rng: np.random.Generator) -> None:
        self.graph, self.lesson, self.rng = graph, lesson, rng
        self.price, self.sharpness = FIRST_PRICE, 1.0
        answer_of_class = np.full(graph.vote.classes, -1, np.int32)
        answer_of_class[list(graph.vote.answers)] = np.arange(len(graph.vote.answers))
        self._answers = answer_of_class[lesson.labels]
        self._stakes = self._importance = np.where(self._answers < 0, lesson.stakes.min(), lesson.stakes)
        self._queue: Integers = np.empty(0, np.intp)

    def review(self, rows: int) -> float:
        """Return the error on the lesson's first rows. Later batches come from those, and favour the hard ones."""
        batch = Batch(self.graph, batch_rows(min(rows, REVIEW_ROWS)), self.sharpness)
        losses, ones = np.empty(min(rows, len(self.lesson)), np.float32), np.ones(batch.rows, np.float32)
        for start in range(0, len(losses), batch.rows):
            chosen = np.arange(start, start + batch.rows) % len(self.lesson)
            batch.run(self.lesson.packed.take(chosen, axis=0), self._answers[chosen], ones)
            losses[start : start + batch.rows] = batch.losses[: len(losses) - start]
        stakes = self._stakes[: len(losses)]
        importance = stakes * (np.sqrt(losses.clip(min=0)) + EASY_ROW_IMPORTANCE)
        self._importance, self._queue = importance / importance.mean(), self._queue[:0]
        return float(np.mean(stakes * (losses > LOSS_AT_EVEN_ODDS)))

    def explore(self, visits: float, rows: int, luts: float) -> None:
        """Improve about `visits` nodes on batches of `rows` rows, with a price that holds the size near `luts`."""
        batch, surplus = Batch(self.graph, batch_rows(rows), self.sharpness), max(1, SURPLUS * luts)
        while visits > 0:
            visits -= self._grow(batch, luts + surplus) + self._sweep(batch, luts + surplus, self.price)
            demand = np.clip((self.graph.luts - luts + 0.3) / surplus, -1, 1)
            self.price = max(LEAST_PRICE, self.price * np.exp(PRICE_STEP * demand))

    def settle(self, rows: int, luts: float) -> None:
        """Bring the size to `luts`, or just under it, and polish. The voters alone must fit."""
        batch, price = Batch(self.graph, batch_rows(rows), self.sharpness), self.price
        while self.graph.luts > luts:
            self._sweep(batch, luts, price)
            price *= 2
        for _ in range(2):
            self._grow(batch, luts)
            self._sweep(batch, luts, LEAST_PRICE)

    def _refill(self, batch: Batch) -> None:
        if len(self._queue) < batch.rows:
            self._queue = draw(self._importance, max(batch.rows, len(self._importance) // 4), self.rng)
        chosen, self._queue = self._queue[: batch.rows], self._queue[batch.rows :]
        weights = self._stakes[chosen] / (self._importance[chosen] * np.float32(batch.rows))
        batch.load(self.lesson.packed.take(chosen, axis=0), self._answers[chosen], weights)

    def _sweep(self, batch: Batch, ceiling: float, price: float) -> int:
        """Visit every node on new rows, and return their number."""
        self._refill(batch)
        graph, nodes = self.graph, self.rng.permutation(self.graph.order).tolist()
        for node in nodes:
            if graph.readers[node]:
                batch.improve(node, price, ceiling, self.rng)
        return len(nodes)

    def _grow(self, batch: Batch, ceiling: float) -> int:
        """Add nodes up to the ceiling, and return the visits that this took."""
        visits = 0
        for attempt in range(8 + len(self.graph.order) // 2):
            if self.graph.luts + 1 > ceiling:
                break
            if attempt == 0:
                self._refill(batch)
            if birth := add_node(self.graph, self.rng):
                batch.copy_signal(birth.node, birth.repeats)
                for _ in range(FIRST_VISITS):
                    batch.improve(birth.learner, self.price, ceiling, self.rng)
                visits += FIRST_VISITS
        return visits

"""The unconstrained model whose answers the tables learn: boosted trees, a float network, or a blend of both."""

import warnings
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier

from bnn_sweep.data.dataset import Problem, Rows
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.training.lut.perturbation import draw, row_weights, swap_cells
from bnn_sweep.training.lut.spec import TeacherKind

LINEAR_WIDTH = 6  # wider numbers are replaced by their ranks
MAX_CATEGORIES = 32
MAX_ROWS, MAX_CELLS = 200_000, 50_000_000
TREE_CELL_VISITS, MAX_TREES, MIN_ROUNDS, MAX_ROUNDS = 2e9, 800, 25, 300
NETWORK_ROUNDS = 24
WIDE = 128  # columns
LEAST_CHANCE = 1e-3  # keeps one wrong label from deciding a loss
LOSS_NOISE = 0.01  # validation losses within this share of each other count as equal


class Scaler:
    """Codes as centred floats: wide numbers by rank, and categories as one column each."""

    def __init__(self, encoder: Encoder, codes: Integers) -> None:
        self.categories, self.ranks = {}, {}
        for index, port in enumerate(encoder.ports):
            if port.kind == "category" or port.width > LINEAR_WIDTH:
                values, rows = np.unique(codes[:, index], return_counts=True)
                ranks = (np.cumsum(rows) - rows / 2) / len(codes)
                if port.kind == "category":
                    self.categories[index] = values[np.argsort(-rows, kind="stable")[:MAX_CATEGORIES]]
                else:
                    knots = np.unique(np.linspace(0, len(values) - 1, 512).astype(int))
                    self.ranks[index] = values[knots].astype(float), ranks[knots]
        columns = self._columns(codes)
        spans = np.ptp(columns, axis=0)
        self.centre, self.scale = columns.mean(axis=0), 3 / np.where(spans > 0, spans, np.float32(np.inf))

    def __call__(self, codes: Integers) -> Floats:
        columns = self._columns(codes)
        columns -= self.centre
        columns *= self.scale
        return columns

    def _columns(self, codes: Integers) -> Floats:
        columns = codes.astype(np.float32)
        for index, knots in self.ranks.items():
            columns[:, index] = np.interp(codes[:, index], *knots)
        one_hot = [codes[:, [index]] == values for index, values in self.categories.items()]
        return np.hstack([columns, *one_hot]) if one_hot else columns


@dataclass(frozen=True, eq=False)
class Teacher:
    scaler: Scaler
    classes: int
    members: tuple[tuple[float, Any], ...]  # each model with its share

    def probabilities(self, codes: Integers) -> Floats:
        result = np.zeros((len(codes), self.classes), np.float32)
        for rows in row_batches(len(codes), 4 * max(256, len(self.scaler.scale))):
            columns = self.scaler(codes[rows])
            for share, model in self.members if len(columns) else ():
                result[rows, model.classes_] += share * model.predict_proba(columns)
        return result


def fit_teacher(problem: Problem, kind: TeacherKind) -> Teacher:
    """Fit on the training rows. The validation rows stop the boosting and set the blend."""
    rng = np.random.default_rng(0)
    limit = min(MAX_ROWS, MAX_CELLS // len(problem.encoder.ports))
    train, valid = (
        _sample(problem.train, problem.balanced, limit, rng),
        _sample(problem.valid, problem.balanced, limit, rng),
    )
    scaler, classes = Scaler(problem.encoder, train.codes), len(problem.classes)
    train, valid = (replace(rows, codes=scaler(rows.codes)) for rows in (train, valid))
    seen = len(np.unique(train.labels))
    if seen < 2:
        return Teacher(scaler, classes, ((1.0, DummyClassifier().fit(train.codes, train.labels)),))
    rounds = int(min(MAX_ROUNDS, min(MAX_TREES, TREE_CELL_VISITS / train.codes.size) / (1 if seen == 2 else seen)))
    # On hundreds of single bits, boosting is slow and seldom adds to the network.
    trees_pay = rounds >= MIN_ROUNDS and not WIDE < len(problem.encoder.ports) == problem.encoder.width
    models = []
    with warnings.catch_warnings(action="ignore"):
        if kind != "trees":
            models.append(_fit_network(train, valid, rng))
        if kind == "trees" or (kind == "both" and trees_pay):
            models.append(_fit_trees(train, valid, max(MIN_ROUNDS, rounds)))
    if len(models) == 1:
        return Teacher(scaler, classes, ((1.0, models[0]),))
    shares = np.array([[2, 2], [1, 3], [3, 1], [0, 4], [4, 0]]) / 4
    losses = -np.log(shares @ [_chances(model, valid) for model in models] + LEAST_CHANCE) @ valid.weights
    evenest = shares[np.argmax(losses <= losses.min() + LOSS_NOISE * abs(losses.min()))]
    return Teacher(scaler, classes, tuple(pair for pair in zip(evenest, models, strict=True) if pair[0]))


def _sample(rows: Rows, balanced: bool, limit: int, rng: np.random.Generator) -> Rows:
    """At most `limit` rows, with weights whose mean is 1. Heavy rows, such as a rare class's, are all kept."""
    weights = row_weights(rows, balanced)
    chances = np.minimum(1, weights * limit) if len(rows) > limit else weights > 0
    kept = np.flatnonzero(rng.random(len(rows)) < chances)
    weights = weights[kept] / chances[kept]
    return Rows(rows.codes[kept], rows.labels[kept], weights * len(kept) / (weights.sum() or 1))


def _fit_trees(train: Rows, valid: Rows, rounds: int) -> Any:
    known = np.isin(valid.labels, train.labels)
    stops = bool(known.any())
    model = HistGradientBoostingClassifier(
        max_iter=rounds, min_samples_leaf=int(np.clip(len(train) // 50, 1, 20)), early_stopping=stops, random_state=0
    )
    watched = {"X_val": valid.codes[known], "y_val": valid.labels[known], "sample_weight_val": valid.weights[known]}
    weights = train.weights if np.ptp(train.weights) > 1e-9 else None  # binning is slow with weights
    return model.fit(train.codes, train.labels, weights, **(watched if stops else {}))


def _fit_network(train: Rows, valid: Rows, rng: np.random.Generator) -> Any:
    """Train on rows with swapped cells, and keep the running average of the weights that validates best."""
    columns, width = train.codes, train.codes.shape[1]
    hidden = (256, 128) if width > WIDE else (128, 64)
    model = MLPClassifier(hidden, batch_size=256, learning_rate_init=3e-3, alpha=1e-3, shuffle=False, random_state=0)
    rows_per_round, swap_rate = int(np.clip(len(train), 2048, 50_000)), min(0.15, width / 600)
    seen, average, best, best_loss = np.unique(train.labels), None, None, np.inf
    for done in range(NETWORK_ROUNDS):
        drawn = draw(train.weights, rows_per_round, rng)
        for batch in row_batches(len(drawn), width):
            rows = drawn[batch]
            strangers = columns[rng.integers(len(columns), size=len(rows))]
            model.partial_fit(swap_cells(columns[rows], strangers, swap_rate, rng), train.labels[rows], classes=seen)
        average = average or deepcopy(model)
        for mean, latest in zip(average.coefs_ + average.intercepts_, model.coefs_ + model.intercepts_, strict=True):
            mean += (latest - mean) * (3 / (done + 3))
        loss = -np.log(_chances(average, valid) + LEAST_CHANCE) @ valid.weights
        if loss <= best_loss * (1 + LOSS_NOISE):
            best, best_loss = deepcopy(average), min(loss, best_loss)
    return best


def _chances(model: Any, rows: Rows) -> Floats:
    """The probability that the model gives each row's label."""
    if not len(rows):
        return np.empty(0)
    return np.sum(model.predict_proba(rows.codes) * (model.classes_ == rows.labels[:, None]), axis=1)

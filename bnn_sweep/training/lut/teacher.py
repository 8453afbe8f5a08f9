"""The unconstrained model whose answers the tables learn: boosted trees, a float network, or a blend of both."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.training.lut.perturbation import SHIFTED_SHARE, shift_images, swap_cells
from bnn_sweep.training.lut.scaler import Scaler
from bnn_sweep.training.lut.spec import TeacherKind
from bnn_sweep.training.sampling import draw, sample_rows

MAX_ROWS, MAX_CELLS = 200_000, 50_000_000
TREE_CELL_VISITS, MAX_TREES, MIN_ROUNDS, MAX_ROUNDS = 2e9, 800, 25, 300
NETWORK_ROUNDS = 24
WIDE = 128  # columns
BLENDS = np.array([[2, 2], [1, 3], [3, 1], [0, 4], [4, 0]]) / 4  # the evenest first
LEAST_CHANCE = 1e-3  # keeps one wrong label from deciding a loss
LOSS_NOISE = 0.01  # validation losses within this share of each other count as equal


@dataclass(frozen=True, eq=False)
class Teacher:
    scaler: Scaler
    classes: int
    members: tuple[tuple[float, Any], ...]  # each model with its share

    def probabilities(self, codes: Integers) -> Floats:
        """Rows × classes."""
        result = np.zeros((len(codes), self.classes), np.float32)
        for rows in row_batches(len(codes), max(1024, self.scaler.width)):
            columns = self.scaler(codes[rows])
            for share, model in self.members:
                result[rows, model.classes_] += share * model.predict_proba(columns)
        return result


@dataclass(frozen=True, eq=False)
class _Examples:
    columns: Floats
    labels: Integers
    weights: Floats

    def chances(self, model: Any) -> Floats:
        """The probability that the model gives each row's label."""
        if not len(self.labels):
            return np.empty(0)
        return np.sum(model.predict_proba(self.columns) * (model.classes_ == self.labels[:, None]), axis=1)

    def loss(self, chances: Floats) -> Any:
        return -np.log((chances + LEAST_CHANCE) / (1 + 2 * LEAST_CHANCE)) @ self.weights


def fit_teacher(problem: Problem, kind: TeacherKind) -> Teacher:
    """Fit on the training rows. The validation rows stop the training and set the blend."""
    limit, classes = min(MAX_ROWS, MAX_CELLS // len(problem.encoder.ports)), len(problem.classes)
    samples = [sample_rows(rows, problem.balanced, limit) for rows in (problem.train, problem.valid)]
    codes = samples[0][0].codes
    scaler = Scaler(problem.encoder, codes)
    train, valid = (_Examples(scaler(rows.codes), rows.labels, weights) for rows, weights in samples)
    seen = len(np.unique(train.labels))
    if seen < 2:
        return Teacher(scaler, classes, ((1.0, DummyClassifier().fit(train.columns, train.labels)),))
    rounds = int(min(MAX_ROUNDS, min(MAX_TREES, TREE_CELL_VISITS / train.columns.size) / (1 if seen == 2 else seen)))
    # On hundreds of single bits, boosting is slow and seldom adds to the network.
    trees_pay = rounds >= MIN_ROUNDS and not WIDE < len(problem.encoder.ports) == problem.encoder.width

    def shifted(rows: Integers, rng: np.random.Generator) -> Floats:
        if problem.encoder.image is None:
            return train.columns[rows]
        return scaler(shift_images(problem.encoder, codes[rows], 2 * SHIFTED_SHARE, rng))

    models = []
    with warnings.catch_warnings(action="ignore"):
        if kind != "trees":
            models.append(_fit_network(train, valid, shifted))
        if kind == "trees" or (kind == "both" and trees_pay):
            models.append(_fit_trees(train, valid, max(MIN_ROUNDS, rounds)))
    if len(models) == 1:
        return Teacher(scaler, classes, ((1.0, models[0]),))
    losses = valid.loss(BLENDS @ [valid.chances(model) for model in models])
    shares = BLENDS[np.argmax(losses <= losses.min() * (1 + LOSS_NOISE))]
    return Teacher(scaler, classes, tuple(pair for pair in zip(shares, models, strict=True) if pair[0]))


def _fit_trees(train: _Examples, valid: _Examples, rounds: int) -> Any:
    known = np.isin(valid.labels, train.labels)
    stops, leaf_rows = bool(known.any()), int(np.clip(len(train.labels) // 50, 1, 20))
    model = HistGradientBoostingClassifier(
        max_iter=rounds, min_samples_leaf=leaf_rows, l2_regularization=0.1, early_stopping=stops, random_state=0
    )
    watched = {"X_val": valid.columns[known], "y_val": valid.labels[known], "sample_weight_val": valid.weights[known]}
    weights = train.weights if np.ptp(train.weights) > 1e-9 else None  # binning is slow with weights
    return model.fit(train.columns, train.labels, weights, **(watched if stops else {}))


def _fit_network(train: _Examples, valid: _Examples, shifted: Callable[[Integers, np.random.Generator], Floats]) -> Any:
    """Train on rows that are shifted, if they are images, and have swapped cells,
    and keep the running average of the weights that validates best."""
    rng, (count, width) = np.random.default_rng(0), train.columns.shape
    hidden = (256, 128) if width > WIDE else (128, 64)
    model = MLPClassifier(hidden, batch_size=256, learning_rate_init=3e-3, alpha=1e-3, shuffle=False, random_state=0)
    rows_per_round, swapped_share = int(np.clip(count, 2048, 50_000)), min(0.15, width / 600)
    seen, average, best, best_loss = np.unique(train.labels), None, None, np.inf
    for done in range(NETWORK_ROUNDS):
        drawn = draw(train.weights, rows_per_round, rng)
        for batch in row_batches(len(drawn), width):
            rows = drawn[batch]
            strangers = train.columns[rng.integers(count, size=len(rows))]
            columns = swap_cells(shifted(rows, rng), strangers, swapped_share, rng)
            model.partial_fit(columns, train.labels[rows], classes=seen)
        average = average or deepcopy(model)
        for mean, latest in zip(average.coefs_ + average.intercepts_, model.coefs_ + model.intercepts_, strict=True):
            mean += (latest - mean) * (3 / (done + 3))
        if (loss := valid.loss(valid.chances(average))) <= best_loss * (1 + LOSS_NOISE):
            best, best_loss = deepcopy(average), min(loss, best_loss)
    return best

"""The course of a trial: its curves, its best epoch, and the checked `Network` of that epoch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.ir.folding import DenseLayer, fold_network
from bnn_sweep.support.errors import CheckError, require
from bnn_sweep.training.dense.plan import Plan
from bnn_sweep.training.result import Trained

SEEN_ROWS = 2048  # the training rows on which overfitting is measured


class FrameworkModel(Protocol):
    def scores(self, signs: Floats) -> Floats:
        """The framework's own outputs for rows of ±1, with the running statistics."""

    def snapshot(self) -> Sequence[Floats]:
        """A copy of every weight and statistic."""

    def restore(self, snapshot: Sequence[Floats]) -> None: ...

    def dense_layers(self) -> list[DenseLayer]: ...


class History:
    def __init__(self, plan: Plan, model: FrameworkModel) -> None:
        self._plan, self._model = plan, model
        self._curves: dict[str, list[float]] = defaultdict(list)
        self._best_score = -1.0
        self._seen = plan.train.sample(SEEN_ROWS)

    def end_epoch(self, loss: float) -> None:
        """Score the validation rows. Of equally good epochs the last is kept: it has trained longest."""
        epoch, valid, snapshot = len(self._curves["train_loss"]) + 1, self._plan.valid, self._model.snapshot()
        require(
            np.isfinite(loss) and all(np.isfinite(values).all() for values in snapshot),
            f"Training diverged in epoch {epoch}: its numbers are no longer finite. "
            f"Lower recipe.learning_rate from {self._plan.recipe.learning_rate:g}.",
        )
        answers = valid.classify(self._model.scores)
        score = valid.score(answers)
        self._curves["train_loss"].append(loss)
        self._curves["epoch_val_accuracy"].append(float(np.mean(answers == valid.labels)))
        if valid.weights is not None:
            self._curves["epoch_val_weighted_accuracy"].append(score)
        if self._plan.recipe.max_input_noise:
            self._curves["input_noise"].append(self._plan.input_noise)
            self._plan.counter_overfitting(self._seen.score(self._seen.classify(self._model.scores)) - score)
        if score >= self._best_score:
            self._best_score, self._best = score, (epoch, snapshot, answers)

    def finish(self, problem: Problem) -> Trained:
        """Fold the best epoch, and check it against what the framework answered then."""
        epoch, snapshot, answers = self._best
        self._model.restore(snapshot)
        network = fold_network(problem.features, self._model.dense_layers(), problem.classes)
        if wrong := np.count_nonzero(network.classify(problem.valid.codes) != answers):
            raise CheckError(
                f"The folded network differs from the trained model on {wrong} of {len(answers)} validation "
                "rows. This is a fault in bnn-sweep: please report it with the command that you ran."
            )
        return Trained(network, dict(self._curves), {"best_epoch": epoch, "train_steps": self._plan.steps})

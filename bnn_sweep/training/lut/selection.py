"""An estimate of a network's accuracy that is steadier than its accuracy on the validation rows."""

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.network import Network
from bnn_sweep.training.lut.perturbation import Perturber
from bnn_sweep.training.lut.teacher import Teacher
from bnn_sweep.training.sampling import draw, row_weights, sample_rows

LABEL_SHARE = 0.3
SCORED_ROWS, ENOUGH_ROWS, PERTURBED_ROWS = 100_000, 1_000, 10_000


def selection_score(problem: Problem, teacher: Teacher, network: Network) -> tuple[float, float]:
    """Return the estimate, and the teacher's validation accuracy.

    The estimate is the teacher's accuracy, less what the teacher expects the network's other answers to lose: that
    leaves out the luck of single labels. The labels keep a share, as the teacher can be wrong.
    """
    rows = problem.valid if len(problem.valid) else problem.train
    rows, weights = sample_rows(rows, problem.balanced, SCORED_ROWS)
    answers, chances = network.classify(rows.codes), teacher.probabilities(rows.codes)
    accuracy = np.average(answers == rows.labels, weights=weights)
    teacher_accuracy = np.average(chances.argmax(axis=1) == rows.labels, weights=weights)
    regret = float(np.average(_regrets(chances, answers), weights=weights))
    if len(rows) < ENOUGH_ROWS:
        fresh = _fresh_rows(problem, teacher)
        stand_in = _regrets(teacher.probabilities(fresh), network.classify(fresh)).mean()
        regret = float(np.interp(len(rows), (0, ENOUGH_ROWS), (stand_in, regret)))
    score = LABEL_SHARE * accuracy + (1 - LABEL_SHARE) * max(0, teacher_accuracy - regret)
    return float(score), float(teacher_accuracy)


def _regrets(chances: Floats, answers: Integers) -> Floats:
    return chances.max(axis=1) - chances[np.arange(len(answers)), answers]


def _fresh_rows(problem: Problem, teacher: Teacher) -> Integers:
    """Perturbed training rows that no lesson has, the same for every trial."""
    rng, weights = np.random.default_rng(1), row_weights(problem.train, problem.balanced)
    used, drawn = np.unique(draw(weights, PERTURBED_ROWS, rng), return_inverse=True)
    return Perturber(problem.encoder, problem.train.codes[used], teacher.scaler, rng).perturb(drawn, 1, rng)

"""Small seeded problems that a binary network can learn."""

import numpy as np

from bnn_sweep.data.dataset import Problem, Rows
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from tests.networks import random_bits


def problem_of(x, labels, weights=None, balanced=False, features=None):
    """The last third of the rows are for validation."""
    cut = len(x) * 2 // 3
    train, valid = (
        Rows(x[rows], labels[rows], None if weights is None else weights[rows])
        for rows in (slice(cut), slice(cut, None))
    )
    features = features or Features.plain(Encoder.of_bits(x.shape[1]))
    return Problem(features, tuple("abcdefgh"[: labels.max() + 1]), train, valid, balanced)


def prototypes(classes=2, rows=600, width=37, flips=0.15):
    """Each row is its class's pattern with some bits flipped."""
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=rows)
    return problem_of(random_bits(1, classes, width)[labels] ^ (rng.random((rows, width)) < flips), labels)


def accuracy(trained, problem):
    return np.mean(trained.network.classify(problem.valid.codes) == problem.valid.labels)

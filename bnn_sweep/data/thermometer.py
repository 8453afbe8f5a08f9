"""Choosing the comparators that a dense network reads.

A binary neuron gives every input the same weight, so each input must earn its place. A small forest says where
each column's thresholds matter, also those that matter only together with another column. A column then gets
comparators in proportion to its worth, spread where the forest split it.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bnn_sweep.data.constants import commonest, roundest
from bnn_sweep.data.dataset import Rows
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.layers import Comparator, ComparatorLayer

SAMPLE_ROWS = 12_000
SAMPLE_CELLS = 4_000_000
MAX_COMPARATORS = 256  # at the default of 12 for each column; more columns than that get one each
MAX_PER_COLUMN = 4  # times the average
TESTED_CATEGORIES = 64
TREES, LEAVES, ROWS_PER_TREE = 24, 128, 6_000
WORTH_POWER = 0.75  # below 1, so that the best column does not take every comparator
SLIDE = 0.2  # how far a threshold may move towards a rounder number, as a share of the gain that it stands for


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One column of the forest's input: a port's ranks, or whether it equals `constant`."""

    port: int
    ranks: Integers
    levels: Integers | None = None  # the code of each rank
    constant: int = 0


def fit_thermometer(encoder: Encoder, train: Rows, per_column: int, balanced: bool) -> Features:
    """One-bit ports are read as they are, and wider ones through comparators."""
    bits = {index for index, port in enumerate(encoder.ports) if port.width == 1}
    if len(bits) == len(encoder.ports):
        return Features.plain(encoder)
    rows = _sample(train.labels, min(SAMPLE_ROWS, SAMPLE_CELLS // len(encoder.ports)), balanced)
    codes = train.codes[rows]
    candidates = [
        each for index, port in enumerate(encoder.ports) for each in _candidates(index, port, codes[:, index])
    ]
    if not candidates:
        return Features.plain(encoder)
    gains = _split_gains(candidates, train, rows, balanced)
    wide = [(each, gain) for each, gain in zip(candidates, gains, strict=True) if each.port not in bits]
    columns = len({each.port for each, _ in wide})
    budget = max(columns, min(per_column * columns, MAX_COMPARATORS * per_column // 12))
    worth = np.array([gain.sum() for _, gain in wide]) ** WORTH_POWER
    counts = np.minimum(np.rint(budget * worth / (worth.sum() or 1)), MAX_PER_COLUMN * per_column).astype(int)
    tests = [test for (each, gain), count in zip(wide, counts, strict=True) for test in _tests(each, gain, count)]
    varying = {each.port for each in candidates}
    port_bits = tuple(encoder.lsbs[index] for index in sorted(bits & varying))
    if not tests and not port_bits:
        return Features.plain(encoder)
    return Features(encoder, port_bits, ComparatorLayer(tuple(tests)))


def _sample(labels: Integers, size: int, balanced: bool) -> Integers:
    """The first rows, which are shuffled already. A rare class that must count as much gets its own share."""
    if not balanced:
        return np.arange(min(size, len(labels)))
    classes = np.flatnonzero(np.bincount(labels))
    return np.concatenate([np.flatnonzero(labels == each)[: size // len(classes) + 1] for each in classes])


def _candidates(index: int, port: Port, codes: Integers) -> list[_Candidate]:
    levels, ranks = np.unique(codes.astype(np.int64), return_inverse=True)
    if len(levels) < 2:
        return []
    if port.kind == "category" and len(levels) > 2:
        tested = sorted(commonest(codes, TESTED_CATEGORIES).tolist())
        return [_Candidate(index, codes == code, constant=code) for code in tested]
    return [_Candidate(index, ranks, levels)]


def _split_gains(candidates: list[_Candidate], train: Rows, rows: Integers, balanced: bool) -> list[Floats]:
    """For each candidate, how much impurity the forest removed by cutting above each rank."""
    labels = train.labels[rows]
    weights = np.ones(len(rows)) if train.weights is None else train.weights[rows] + 1e-12
    if balanced:
        weights = weights / np.bincount(labels, weights)[labels]
    tried = max(1, min(int(0.3 * len(candidates)), 32))
    forest = RandomForestClassifier(
        TREES, max_leaf_nodes=LEAVES, max_features=tried, max_samples=min(len(rows), ROWS_PER_TREE), random_state=0
    )
    forest.fit(np.array([each.ranks for each in candidates], np.float32).T, labels, weights / weights.mean())
    gains = [np.zeros(int(each.ranks.max())) for each in candidates]
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        impurity = tree.impurity * tree.weighted_n_node_samples
        removed = impurity - impurity[tree.children_left] - impurity[tree.children_right]
        for node in np.flatnonzero(tree.children_left >= 0):
            gains[tree.feature[node]][int(tree.threshold[node])] += max(0, removed[node])
    return gains


def _tests(candidate: _Candidate, gains: Floats, count: int) -> list[Comparator]:
    if not count:
        return []
    if candidate.levels is None:
        return [Comparator(candidate.port, "==", candidate.constant)]
    running = np.cumsum(gains)
    # Where the boundary is sharp, all the gain lies at one cut and nothing slides.
    firsts, lasts = (
        np.searchsorted(running, (np.arange(count) + at) / count * running[-1]) for at in (0.5 - SLIDE, 0.5 + SLIDE)
    )
    windows = zip(candidate.levels[firsts].tolist(), candidate.levels[lasts + 1].tolist(), strict=True)
    constants = {roundest(low, high) - 1 for low, high in windows}
    return [Comparator(candidate.port, ">", constant) for constant in sorted(constants)]

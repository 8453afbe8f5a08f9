"""Dealing rows out to training, validation and test."""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Integers


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. Training rows are shuffled; the others are in the file's order."""

    train: Integers
    valid: Integers
    test: Integers
    method: str


def cut_stratified(labels: Integers, valid_share: float, test_share: float, shuffled: Integers) -> list[Integers]:
    """Cut each class on its own, so that even one of three rows is in every part."""
    by_class = np.split(shuffled[np.argsort(labels[shuffled], kind="stable")], np.cumsum(np.bincount(labels))[:-1])
    cuts = [cut(rows, valid_share, test_share) for rows in by_class]
    return [np.concatenate(part) for part in zip(*cuts, strict=True)]


def cut(order: Integers, valid_share: float, test_share: float, keys: Integers | None = None) -> list[Integers]:
    """Cut ordered rows in three. Neighbours with equal keys stay together, and a part with a share gets a row.

    Where there are too few rows or keys for that, parts stay empty.
    """
    total = len(order)
    starts = np.arange(1, total) if keys is None else np.flatnonzero(np.diff(keys[order])) + 1

    def nearest_start(allowed: Integers, share: float, otherwise: int) -> int:
        return int(allowed[np.abs(allowed - total * share).argmin()]) if len(allowed) else otherwise

    test_start = nearest_start(starts[1:] if valid_share else starts, 1 - test_share, total) if test_share else total
    valid_start = test_start
    if valid_share:
        valid_start = nearest_start(starts[starts < test_start], 1 - test_share - valid_share, test_start)
    return np.split(order, [valid_start, test_start])


def finish_split(parts: list[Integers], method: str, random: np.random.RandomState) -> Split:
    train, valid, test = map(np.sort, parts)
    return Split(random.permutation(train), valid, test, method)

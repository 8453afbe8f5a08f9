"""Replaces the classes' scores by small whole numbers, called keys, that pick the same winner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Integers


@dataclass(frozen=True)
class Keys:
    """Class c's key is `tables[c][matches]`, or with no tables `matches + offsets[c]`.

    Of two equal keys, the one whose class comes first in `order` wins.
    """

    order: list[int]
    offsets: list[int]
    tables: list[list[int]] | None = None


def choose_keys(scores: Sequence[Integers]) -> Keys:
    sizes = [len(each) for each in scores]
    classes = np.repeat(np.arange(len(scores)), sizes)
    counts = np.concatenate([np.arange(size) for size in sizes])
    weakest_first = np.lexsort((counts, -classes, np.concatenate(scores)))
    classes, counts = classes[weakest_first], counts[weakest_first]
    return _as_offsets(classes, counts, len(scores)) or _as_ranks(classes, len(scores))


def _as_offsets(classes: Integers, counts: Integers, class_count: int) -> Keys | None:
    """Scores of one slope take turns in a fixed order, so a key steps up each time that one class has its turn."""
    for leader in dict.fromkeys([class_count - 1, int(np.bincount(classes).argmax())]):
        turns = np.cumsum(classes == leader)
        inside = (turns > 0) & (turns < turns[-1])
        # Outside the leader's range its turns stand still, which can only understate the distance to it.
        guesses = turns - counts
        offsets = np.zeros(class_count, np.int64)
        offsets[classes] = guesses
        offsets[classes[inside]] = guesses[inside]
        keys = counts + offsets[classes]
        fullest = np.bincount(keys - keys.min()).argmax() + keys.min()
        order = list(dict.fromkeys([*classes[keys == fullest][::-1].tolist(), *range(class_count)]))
        strength = keys * class_count - np.argsort(order)[classes]
        if (np.diff(strength) > 0).all():
            return _nearest_to_class_order(order, offsets.tolist())
    return None


def _nearest_to_class_order(order: list[int], offsets: list[int]) -> Keys:
    """The first class may go last with one more on its key. Take the rotation with the fewest offsets to add."""
    rotations = []
    for turn in range(len(order)):
        moved = set(order[:turn])
        raised = [offset + (index in moved) for index, offset in enumerate(offsets)]
        lowest = min(raised)
        rotations.append(Keys(order[turn:] + order[:turn], [offset - lowest for offset in raised]))
    return min(rotations, key=lambda keys: (max(keys.offsets), sum(map(bool, keys.offsets)), keys.order))


def _as_ranks(classes: Integers, class_count: int) -> Keys:
    """A key steps up only where the rule for ties would otherwise pick the weaker class."""
    ranks = np.concatenate([[0], np.cumsum(np.diff(classes) > 0)])
    tables = [ranks[classes == index].tolist() for index in range(class_count)]
    return Keys(list(range(class_count)), [0] * class_count, tables)

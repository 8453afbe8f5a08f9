"""What a column is once it has been read: an array of numbers, or an object array of text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.names import by_whole_number, fold, tidy, whole_number


def is_text(values: np.ndarray) -> bool:
    return values.dtype == object


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else pd.isna(values)


def present(values: np.ndarray) -> np.ndarray:
    missing = is_missing(values)
    return np.asarray(values)[~missing] if missing.any() else np.asarray(values)


def is_whole(numbers: np.ndarray) -> bool:
    """Whether the numbers, of which none is missing, are whole. Infinities are passed over."""
    return numbers.dtype.kind != "f" or all(np.array_equal(part, np.rint(part)) for part in (numbers[:64], numbers))


def factorize(values: np.ndarray, match_case: bool = False) -> tuple[list, Integers]:
    """The distinct values in sorted order, and each row's index among them (−1 where it is missing).

    Text is sorted without regard to case. Spellings that differ only in case or spacing count as the commonest.
    """
    if not is_text(values):
        known = ~is_missing(values)
        indices = np.full(len(values), -1)
        indices[known], distinct = pd.factorize(np.asarray(values)[known], sort=True)
        return distinct.tolist(), indices
    indices, spellings = pd.factorize(values)
    counts = np.bincount(indices[indices >= 0], minlength=len(spellings)).tolist()
    keys = [(fold(word), tidy(word) if match_case else "") for word in spellings]
    chosen = {key: tidy(word) for _, word, key in sorted(zip(counts, spellings, keys, strict=True))}
    ranks = {key: rank for rank, key in enumerate(sorted(chosen))}
    return [chosen[key] for key in ranks], np.array([*map(ranks.__getitem__, keys), -1])[indices]


def spelled_as(cells: np.ndarray, categories: Sequence[str]) -> np.ndarray:
    """Whole numbers get their category's spelling."""
    spellings = by_whole_number(categories)
    if not spellings:
        return cells
    indices, words = pd.factorize(cells)
    return np.array([*(spellings.get(whole_number(word) or "", word) for word in words), None], object)[indices]

"""Columns that would teach a network nothing, or would give the answer away. Only training rows are looked at."""

import re

import numpy as np

from bnn_sweep.data.columns import factorize, is_missing, is_text, is_whole, present
from bnn_sweep.ir.arrays import Integers

ENOUGH_ROWS = 20  # to tell a pattern from chance
FEW_VALUES = 64

_IDENTIFIER_WORD = re.compile(
    r"(^|[\W_])(id|uuid|guid)($|[\W_])|^(index|idx|row|no\.?|nr\.?|#|row[ _]?(id|no|num|number)|unnamed: \d+)$",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"\s*(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{4})|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4})([ T].*)?"
)


def is_named_like_an_identifier(name: str) -> bool:
    return bool(_IDENTIFIER_WORD.search(name) or re.search(r"[a-z](Id|ID)$", name))


def why_useless(name: str, values: np.ndarray, sample: np.ndarray, table_rows: int) -> str | None:
    """`values` are the column's training rows in the file's order, and `sample` some of them, also in order."""
    known = present(values)
    if not len(known):
        return "it is empty"
    # A constant bit keeps its port, so that a table of bits keeps its layout.
    if len(known) == len(values) and (known[:64] == known[0]).all() and (known == known[0]).all():
        return None if known[0] in (0, 1) else "it has one value"
    sample = present(sample)
    if is_text(values):
        if len(sample) and all(map(_DATE.fullmatch, sample[:200])):
            return "it holds dates"
    elif not is_whole(sample):
        return None
    distinct = len(factorize(sample)[0])
    if is_named_like_an_identifier(name) and distinct > 0.5 * len(sample) > 1:
        return "it is an identifier"
    if len(sample) < ENOUGH_ROWS:
        return None
    if is_text(values):
        return "it is an identifier or free text" if distinct > 0.8 * len(sample) else None
    is_dense = float(sample.max()) - float(sample.min()) < table_rows
    is_rising = (known[1:] > known[:-1]).all()
    return "it is a row number" if distinct == len(sample) and (is_dense or is_rising) else None


def restates_label(values: np.ndarray, labels: Integers) -> bool:
    """Whether the column has few values, and each belongs to one class.

    A measurement may separate the classes too, but then it varies within each of them.
    """
    if len(values) < ENOUGH_ROWS or len(factorize(values[:1000])[0]) > FEW_VALUES:
        return False
    distinct, indices = factorize(values)
    count = len(distinct) + is_missing(values).any()
    classes = int(labels.max()) + 1
    if count > max(FEW_VALUES, classes) or len(values) < 4 * count:
        return False
    together = np.bincount((indices + 1) * classes + labels, minlength=(len(distinct) + 1) * classes)
    meets = together.reshape(-1, classes) > 0
    if (meets.sum(axis=1) > 1).any() or count < 2:
        return False
    values_of_class = meets.sum(axis=0)[np.bincount(labels) >= min(5, np.bincount(labels).max())]
    return is_text(values) or bool((values_of_class == 1).any())

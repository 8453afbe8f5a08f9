"""A table's labels and row weights."""

import numpy as np
import pandas as pd

from bnn_sweep.data.cells import NO_NUMBER, TRUTH
from bnn_sweep.data.columns import factorize, is_text
from bnn_sweep.data.limits import MAX_CLASSES
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.split import Split
from bnn_sweep.data.table import Table
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.names import fold, tidy
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import UserError, as_list, require


def truth_as_numbers(values: np.ndarray) -> np.ndarray:
    """A column of true and false as 1 and 0. Any other text is returned as it is."""
    indices, words = pd.factorize(values)
    if len(words) > 32 or not {fold(word) for word in words} <= {*TRUTH, *NO_NUMBER}:
        return values
    return np.array([*(TRUTH.get(fold(word), "nan") for word in words), "nan"]).astype(np.float32)[indices]


def read_labels(table: Table, spec: DataSpec) -> tuple[tuple[Label, ...], Integers, list[str]]:
    """The classes in sorted order, each row's class (−1 without a label), and notes for the summary."""
    name, notes = table.roles.label, []
    values = table.columns[name]
    is_free_text = is_text(values) and name not in table.roles.text
    truth = truth_as_numbers(values) if is_free_text else values
    classes, labels = factorize(truth, spec.match_case)
    table.roles.check_label(table.source, len(classes), MAX_CLASSES)
    if truth is not values:
        classes = list(map(bool, classes))
    elif is_text(values):
        spellings = {tidy(word) for word in pd.unique(values) if word is not None}
        if merged := sorted(spellings - set(classes)):
            notes.append(f'Labels such as "{merged[0]}" count as the class spelled alike (see data.match_case).')
        if is_free_text:
            _refuse_stray_label(table, classes, labels)
    else:
        require(np.isfinite(classes).all(), f'{table.source}: the label "{name}" holds an infinity. Fix the cell.')
        if all(label == int(label) for label in classes):
            classes = list(map(int, classes))
    found = f'only the class "{classes[0]}"' if classes else "no values"
    require(len(classes) > 1, f'{table.source}: the label "{name}" has {found}. Training needs two or more classes.')
    known = labels[labels >= 0]
    require(
        len(classes) <= max(10, len(known) // 2),
        f'{table.source}: the label "{name}" has {len(classes)} values in {len(known)} rows, so they are no classes. '
        "Name a column of classes in data.label, or cut these values into classes first.",
    )
    if unlabelled := len(labels) - len(known):
        notes.append(f"{unlabelled:,} rows have no label and are left out.")
    return tuple(classes), labels.astype(np.int16), notes


def _refuse_stray_label(table: Table, classes: list[str], labels: Integers) -> None:
    """Labels that are numbers but for a "?" or the like must not turn into text with one more class."""
    is_number = pd.to_numeric(pd.Series(classes), errors="coerce").notna().to_numpy()
    counts = np.bincount(labels[labels >= 0], minlength=len(classes))
    if is_number.sum() >= 2 and counts[~is_number].sum() < counts[is_number].min():
        stray, name = classes[int(is_number.argmin())], table.roles.label
        raise UserError(
            f'{table.source}: the label "{name}" holds "{stray}" among numbers. Fix the cell, pass '
            f"{as_list('data.missing', stray)} to leave such rows out, or pass {as_list('data.text', name)} if it is "
            "a class."
        )


def read_weights(table: Table, labels: Integers, split: Split) -> Floats | None:
    name = table.roles.weight
    if name is None:
        return None
    weights = np.ma.filled(table.columns[name].astype(np.float64), np.nan)
    is_bad = ~((weights >= 0) & (weights < np.inf)) & (labels >= 0)
    require(
        not is_bad.any(),
        f'{table.source}: the weight "{name}" of data row {is_bad.argmax() + 1} is {weights[is_bad.argmax()]}. '
        "Every weight must be a number of 0 or more.",
    )
    require(
        np.count_nonzero(np.bincount(labels[split.train], weights[split.train])) > 1,
        f'{table.source}: the weight "{name}" is above 0 for fewer than two classes. Check data.weight.',
    )
    for use, rows in (("validation", split.valid), ("test", split.test)):
        require(
            not len(rows) or weights[rows].any(),
            f'{table.source}: the weight "{name}" is 0 in every {use} row. Leave rows of weight 0 out of the table.',
        )
    return weights

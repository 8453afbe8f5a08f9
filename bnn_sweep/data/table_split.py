"""Splitting a user's table: stratified, by group, by time, or as its files are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnn_sweep.data.columns import factorize, is_missing, is_text
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.split import Split, cut, cut_stratified, finish_split
from bnn_sweep.data.table import Table
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import UserError, require


def split_table(
    table: Table, uses: Sequence[str], labels: Integers, classes: Sequence[Label], spec: DataSpec, hold_out_test: bool
) -> Split:
    """`uses` says what each of the table's parts is. Rows without a label go nowhere."""
    random = np.random.RandomState(spec.seed)  # unlike Generator, it promises the same stream in every NumPy
    files = np.split(np.arange(len(labels)), np.cumsum(table.sizes)[:-1])
    given = {use: rows[labels[rows] >= 0] for use, rows in zip(uses, files, strict=True)}
    pool = given["train"]
    test_share = spec.test_share if hold_out_test and "test" not in given else 0
    valid_share = 0 if "valid" in given else spec.valid_share * (1 - test_share) / (1 - spec.test_share)

    if table.roles.group:
        method, keys = f"by {table.roles.group}", _group_keys(table.columns[table.roles.group], random)[pool]
    elif table.roles.time:
        method, keys = f"in order of {table.roles.time}", _time_keys(table, table.roles.time, pool)
    else:
        method, keys = f"stratified, data.seed={spec.seed}", None
    if keys is None:
        parts = cut_stratified(labels[pool], valid_share, test_share, random.permutation(len(pool)))
    else:
        parts = cut(np.argsort(keys, kind="stable"), valid_share, test_share, keys)
    train, valid, test = (pool[part] for part in parts)
    valid, test = given.get("valid", valid), given.get("test", test)
    if not hold_out_test and not len(valid):
        valid = train  # one row of each class, as scikit-learn's own checks bring
    if len(given) > 1:
        method = "as the files are" if len(given) == 3 else f"as the files are, the rest {method}"

    require(
        len(valid) and (len(test) or not hold_out_test),
        f"{table.source} has too few labelled rows, groups or times to split into training, validation and test. "
        "Add more.",
    )
    require(
        _has_classes(labels[train]),
        f"{table.source}: the training rows ({method}) have fewer than two classes. Add rows, or split another way.",
    )
    for use in uses[1:]:
        if not np.isin(labels[given[use]], labels[train]).any():
            stranger = classes[labels[given[use][0]]]
            raise UserError(
                f'data.{use} has labels such as "{stranger}", and training has none of them. Spell them alike.'
            )
    return finish_split([train, valid, test], method, random)


def _has_classes(labels: Integers) -> bool:
    return np.count_nonzero(np.bincount(labels)) > 1


def _group_keys(values: np.ndarray, random: np.random.RandomState) -> Integers:
    """A random rank for each group. The rows without a group are one more."""
    groups, indices = factorize(values)
    return random.permutation(len(groups) + 1)[indices]


def _time_keys(table: Table, name: str, pool: Integers) -> Integers:
    values = table.columns[name][pool]
    require(not is_missing(values).any(), f'{table.source}: the time "{name}" is missing in some rows. Fill them in.')
    if is_text(values):
        times = pd.to_datetime(pd.Series(values).str.strip(), format="ISO8601", utc=True, errors="coerce")
        require(
            times.notna().all(),
            f'{table.source}: the time "{name}" holds "{values[times.isna().argmax()]}". Write times as numbers or '
            "with the year first, such as 2024-03-01 14:30, so that day and month cannot be mistaken.",
        )
        values = times.astype("int64").to_numpy()
    return factorize(values)[1]

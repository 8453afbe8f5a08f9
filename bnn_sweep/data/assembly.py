"""From encoded rows and their split to a `Dataset`."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from bnn_sweep.data.columns import is_missing, is_text
from bnn_sweep.data.dataset import Dataset, Problem, Rows
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.split import Split
from bnn_sweep.data.summary import describe
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.names import fold
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import UserError, nearest
from bnn_sweep.support.progress import progress

SKEWED_SHARE = 0.9  # from here on, a constant answer looks too good


@dataclass(frozen=True, eq=False)
class Encoded:
    """All of a data set's rows, in the file's order."""

    title: str
    encoder: Encoder
    codes: Integers
    classes: tuple[Label, ...]
    labels: Integers
    row_hashes: Integers  # equal for rows whose raw inputs are equal
    weights: Floats | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()


def encode_columns(encoder: Encoder, columns: Mapping[str, np.ndarray]) -> Integers:
    """`Encoder.encode`, a batch at a time."""
    total = len(columns[encoder.ports[0].name])
    codes = np.empty((total, len(encoder.ports)), encoder.dtype)
    with progress("Encoding", total) as advance:
        for rows in row_batches(total, min(len(encoder.ports), 256) * 2):
            codes[rows] = encoder.encode({name: values[rows] for name, values in columns.items()})
            advance(len(codes[rows]))
    return codes


def hash_rows(columns: Iterable[np.ndarray]) -> Integers:
    hashes: np.ndarray = np.zeros(1, np.uint64)
    for values in columns:
        if is_text(values):
            words = pd.factorize(values)[0].astype(np.uint64)
        elif values.dtype.kind == "f":
            words = np.where(is_missing(values), np.nan, values.astype(np.float64) + 0.0).view(np.uint64)
        else:
            words = np.ma.filled(values, 1).astype(np.uint64)
        hashes = (hashes ^ words) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0xBF58476D1CE4E5B9)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def assemble(encoded: Encoded, split: Split, spec: DataSpec, thermometer: bool, test_offset: int = 0) -> Dataset:
    def rows(numbers: Integers) -> Rows:
        weights = None if encoded.weights is None else encoded.weights[numbers]
        return Rows(encoded.codes.take(numbers, axis=0), encoded.labels[numbers].astype(np.int64), weights)

    train, valid, test = rows(split.train), rows(split.valid), rows(split.test)
    amounts = np.bincount(train.labels, train.weights, len(encoded.classes))
    balanced = bool(amounts.max() >= SKEWED_SHARE * amounts.sum()) if spec.balanced is None else spec.balanced
    features = Features.plain(encoded.encoder)
    if thermometer:
        from bnn_sweep.data.thermometer import fit_thermometer  # scikit-learn takes a second to import

        with progress("Choosing thresholds"):
            features = fit_thermometer(encoded.encoder, train, spec.thresholds, balanced)
    problem = Problem(features, encoded.classes, train, valid, balanced)
    positive = _positive_class(spec.positive, encoded.classes, int(amounts.argmin()) if balanced else 1)
    is_novel = ~pd.Series(encoded.row_hashes[split.test]).isin(encoded.row_hashes[split.train]).to_numpy()
    summary = describe(encoded.title, problem, test, split.method, positive, is_novel, encoded.left_out, encoded.notes)
    return Dataset(
        problem,
        test,
        positive,
        _fingerprint(problem, test),
        is_novel.astype(np.uint8),
        summary,
        is_public=spec.source != "table",
        test_row_numbers=split.test - test_offset,
    )


def _positive_class(wanted: str | None, classes: Sequence[Label], default: int) -> int | None:
    if wanted is None:
        return default if len(classes) == 2 else None
    names = list(map(str, classes))
    for key in (str, fold, lambda name: pd.to_numeric(name, errors="coerce")):
        for index, name in enumerate(names):
            if key(name) == key(str(wanted)):
                return index
    raise UserError(f'data.positive is "{wanted}", which is no class. {nearest(str(wanted), names)}')


def _fingerprint(problem: Problem, test: Rows) -> str:
    features, encoder = problem.features, problem.encoder.to_json()
    encoder["inputs"] = [{**entry, "name": fold(entry["name"])} for entry in encoder["inputs"]]
    parts = problem.train, problem.valid, test
    description = [encoder, features.port_bits, asdict(features.comparators), problem.classes, problem.balanced]
    digest = hashlib.sha256(json.dumps([*description, list(map(len, parts))]).encode())
    for part in parts:
        for array in (part.codes, part.labels, part.weights):
            if array is not None:
                digest.update(np.ascontiguousarray(array).reshape(-1).data)
    return digest.hexdigest()[:16]

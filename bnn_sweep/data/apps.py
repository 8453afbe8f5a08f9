"""The built-in apps: the paper's three, `digits` and `mnist`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bnn_sweep.data.assembly import Encoded, assemble, encode_columns, hash_rows
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.data.paper_ports import hep_encoder, ids_encoder
from bnn_sweep.data.port_fitting import fit_port
from bnn_sweep.data.sources import SUSY, SUSY_COLUMNS, mnist_rows, susy_rows, unsw_table
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.split import Split, cut, finish_split
from bnn_sweep.data.user_table import read_ports
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.image import ImageTransform
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import require

IDS_ROWS = 25_767
IMAGING_ROWS = 60_000
IMAGES = {
    "imaging": ImageTransform(28, 20, "above_mean", column_major=True),
    "mnist": ImageTransform(28, 28, "above_half"),
}

Columns = Mapping[str, np.ndarray]


def hep(spec: DataSpec) -> Dataset:
    rows = susy_rows()
    columns = dict(zip(SUSY_COLUMNS, np.ascontiguousarray(rows[:, 1:].T), strict=True))
    return _tabular("SUSY", columns, rows[:, 0] == 1, spec, hep_encoder, _shortfall(len(rows), SUSY.rows))


def ids(spec: DataSpec) -> Dataset:
    """Two normal rows for each attack. As in the paper, normal is class 1, unlike in the file."""
    table = unsw_table()
    is_normal = table.columns[table.roles.label] == 0
    normal, attacks = (np.random.RandomState(spec.seed).permutation(np.flatnonzero(is_normal == v)) for v in (1, 0))
    third = max(1, min(IDS_ROWS // 3, len(normal) // 2, len(attacks)))
    rows = np.sort(np.concatenate([normal[: 2 * third], attacks[:third]]))
    columns = {name: table.columns[name][rows] for name in table.roles.inputs}
    notes = _shortfall(len(rows), IDS_ROWS)
    dataset = _tabular("UNSW-NB15", columns, is_normal[rows], spec, ids_encoder, notes, ("attack", "normal"))
    return replace(dataset, test_row_numbers=rows[dataset.test_row_numbers])


def digits(spec: DataSpec) -> Dataset:
    from sklearn.datasets import load_digits

    bundled = load_digits()
    columns = dict(zip(bundled.feature_names, bundled.data.T, strict=True))
    return _tabular("scikit-learn's digits, digit > 4", columns, bundled.target > 4, spec)


def imaging(spec: DataSpec) -> Dataset:
    pixels, numerals = mnist_rows("train")
    notes = _shortfall(len(pixels), IMAGING_ROWS)
    return _images("MNIST, digit > 4", pixels, numerals > 4, (0, 1), _random_split(len(pixels), spec), spec, notes)


def mnist(spec: DataSpec) -> Dataset:
    """The official test images; a twelfth of the official training images validate."""
    (train, train_digits), (test, test_digits) = mnist_rows("train"), mnist_rows("t10k")
    random = np.random.RandomState(spec.seed)
    parts = [*cut(random.permutation(len(train)), 1 / 12, 0)[:2], len(train) + np.arange(len(test))]
    split = finish_split(parts, "the official test images", random)
    pixels, labels = np.concatenate([train, test]), np.concatenate([train_digits, test_digits])
    dataset = _images("MNIST", pixels, labels, tuple(range(10)), split, spec, [])
    return replace(dataset, test_row_numbers=np.arange(len(test)))


def _shortfall(rows: int, in_the_paper: int) -> list[str]:
    return [f"The paper used {in_the_paper:,} rows; this copy gives {rows:,}."] if rows < in_the_paper else []


def _random_split(rows: int, spec: DataSpec) -> Split:
    require(rows >= 3, f"The data set of +app={spec.source} has only {rows} rows here. Delete it to download it again.")
    random = np.random.RandomState(spec.seed)
    parts = cut(random.permutation(rows), spec.valid_share, spec.test_share)
    return finish_split(parts, f"at random, data.seed={spec.seed}", random)


def _tabular(
    title: str,
    columns: Columns,
    labels: np.ndarray,
    spec: DataSpec,
    paper_encoder: Callable[[Columns], Encoder] | None = None,
    notes: Sequence[str] = (),
    classes: tuple[Label, ...] = (0, 1),
) -> Dataset:
    split = _random_split(len(labels), spec)
    train = {name: values[split.train] for name, values in columns.items()}
    thermometer = spec.encoder == "thermometer" or (spec.encoder == "auto" and paper_encoder is None)
    if spec.ports:
        encoder = read_ports(spec.ports)[0]
        strangers = [port.name for port in encoder.ports if port.name not in columns]
        require(not strangers, f"{spec.ports} has ports that +app={spec.source} lacks: {', '.join(strangers[:5])}.")
    elif paper_encoder and not thermometer:
        encoder = paper_encoder(train)
    else:
        encoder = Encoder(tuple(fit_port(name, values) for name, values in train.items()))
    codes, hashes = encode_columns(encoder, columns), hash_rows(columns.values())
    return assemble(Encoded(title, encoder, codes, classes, labels, hashes, notes=notes), split, spec, thermometer)


def _images(
    title: str,
    pixels: Integers,
    labels: np.ndarray,
    classes: tuple[Label, ...],
    split: Split,
    spec: DataSpec,
    notes: Sequence[str],
) -> Dataset:
    require(not spec.ports, f"The ports of +app={spec.source} never change. Leave data.ports out.")
    thermometer = spec.encoder == "thermometer"
    encoder = Encoder.of_image(replace(IMAGES[spec.source], levels="grey") if thermometer else IMAGES[spec.source])
    codes, hashes = encoder.encode({"pixels": pixels}), hash_rows(pixels.view(np.uint64).T)
    return assemble(Encoded(title, encoder, codes, classes, labels, hashes, notes=notes), split, spec, thermometer)

"""The public data sets: where they come from, and their raw rows."""

from contextlib import closing
from pathlib import Path

import numpy as np

from bnn_sweep.data.cells import CellReader
from bnn_sweep.data.download import RemoteFile, find_or_fetch
from bnn_sweep.data.readers.files import file_batches
from bnn_sweep.data.readers.idx import idx_batches
from bnn_sweep.data.readers.stray_rows import without_empty_rows
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.table import Table, read_table
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.support.errors import require

SUSY_COLUMNS = (
    *("lepton_1_pT", "lepton_1_eta", "lepton_1_phi", "lepton_2_pT", "lepton_2_eta", "lepton_2_phi"),
    *("missing_energy_magnitude", "missing_energy_phi", "MET_rel", "axial_MET", "M_R", "M_TR_2", "R", "MT2"),
    *("S_R", "M_Delta_R", "dPhi_r_b", "cos_theta_r1"),
)
# Daniel Whiteson, doi:10.24432/C54606, CC BY 4.0.
SUSY = RemoteFile(
    "susy",
    "SUSY.csv.gz",
    ("https://archive.ics.uci.edu/ml/machine-learning-databases/00279/SUSY.csv.gz",),
    rows=50_000,
    columns=1 + len(SUSY_COLUMNS),
)
# Nour Moustafa and Jill Slay; for academic use.
UNSW_NB15 = RemoteFile(
    "unsw_nb15",
    "UNSW_NB15_testing-set.csv",
    ("https://ndownloader.figshare.com/files/62923117",),
    md5="e0beea40262e46168cdb81476dbc27b4",
)
# Yann LeCun, Corinna Cortes and Christopher Burges.
_MNIST_SITES = "https://ossci-datasets.s3.amazonaws.com/mnist/", "https://storage.googleapis.com/cvdf-datasets/mnist/"
MNIST = {
    name: RemoteFile("mnist", f"{name}-ubyte.gz", tuple(f"{site}{name}-ubyte.gz" for site in _MNIST_SITES), md5)
    for name, md5 in {
        "train-images-idx3": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
        "train-labels-idx1": "d53e105ee54ea40749a09fcbcd1e9432",
        "t10k-images-idx3": "9fb629c4189551a2d022fa330f9573f3",
        "t10k-labels-idx1": "ec29112dd5afa0611ce80d1b7f02629c",
    }.items()
}


def susy_rows() -> Floats:
    """Up to the paper's number of rows, with the label first."""
    path, reader, blocks = find_or_fetch(SUSY), CellReader("point", ()), []
    with closing(file_batches(path, DataSpec(), ())) as batches:
        for batch in without_empty_rows(batches):
            _require_data_set(len(batch.columns) == SUSY.columns, path)
            blocks.append(np.column_stack([reader.numbers(column)[0] for column in batch.columns]))
            if sum(map(len, blocks)) >= SUSY.rows:
                break
    rows = np.concatenate(blocks)[: SUSY.rows]
    _require_data_set(np.isfinite(rows).all() and set(rows[:, 0]) == {0, 1}, path)
    return rows


def unsw_table() -> Table:
    path = find_or_fetch(UNSW_NB15)
    spec = DataSpec(label="label", drop=("id", "attack_cat"), decimal="point")
    table = read_table([lambda: file_batches(path, spec, ["label"])], spec)
    _require_data_set(set(table.columns[table.roles.label].tolist()) == {0, 1}, path)
    return table


def mnist_rows(part: str) -> tuple[Integers, Integers]:
    """Rows × 784 pixels and the digits, of "train" or "t10k"."""
    paths = [find_or_fetch(MNIST[f"{part}-{kind}"]) for kind in ("images-idx3", "labels-idx1")]
    pixels, digits = (np.concatenate(list(idx_batches(path))) for path in paths)
    _require_data_set(pixels.shape[1] == 28 * 28, paths[0])
    _require_data_set(digits.shape == (len(pixels), 1) and (digits < 10).all(), paths[1])
    return pixels, digits[:, 0]


def _require_data_set(condition: object, path: Path) -> None:
    require(condition, f"{path} does not hold the data set of that name. Delete it, and it will be downloaded.")

"""`network=PATH`: a network in any format that is read, recognised by its content."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from bnn_sweep.formats.agreement import CHECK_ROWS, check_conversion
from bnn_sweep.formats.chain import Levels
from bnn_sweep.formats.conversion import convert
from bnn_sweep.formats.dumps import DUMP_NAME, count_dumped_layers, read_dumps
from bnn_sweep.formats.qonnx_extra import require_qonnx
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import FILE_NAME, read_network_file
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.larq_import import larq_is_installed
from bnn_sweep.support.progress import progress

FORMATS = "network.json, an export folder, a folder of dump_w_0.txt and the like, Larq's .h5 or .keras, or QONNX"
HDF5_START, ZIP_START, ONNX_START = b"\x89HDF", b"PK\x03\x04", b"\x08"  # ONNX begins with its version field


@dataclass(frozen=True)
class Imported:
    network: Network
    check: str = ""  # for the user: what an input bit means, and whether the check ran; empty if nothing was converted


def load_network(path: Path, input_levels: Levels | None = None) -> Network:
    return read_network(path, input_levels).network


def read_network(path: Path, input_levels: Levels | None = None) -> Imported:
    """`input_levels` are the values that a Larq or QONNX model's inputs have for a bit of 0 and a bit of 1."""
    if input_levels is not None:
        is_pair = len(input_levels) == len(set(input_levels)) == 2 and np.isfinite(input_levels).all()
        require(is_pair, "input_levels must be two different numbers, such as [0,1].")
    if path.is_dir() and (path / FILE_NAME).is_file():
        path = path / FILE_NAME
    elif path.is_file() and DUMP_NAME.fullmatch(path.name):
        path = path.parent
    if path.is_dir():
        advice = "Save a Keras model as .h5 or .keras" if (path / "saved_model.pb").exists() else f"Give {FORMATS}"
        require(count_dumped_layers(path), f"{path} is a folder without a network that can be read. {advice}.")
        return Imported(read_dumps(path))
    try:
        with path.open("rb") as file:
            start = file.read(256)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Give {FORMATS}.") from None
    if start.startswith((HDF5_START, ZIP_START, ONNX_START)):
        with _converting(path):
            return _read_qonnx(path, input_levels) if start[:1] == ONNX_START else _read_larq(path, start, input_levels)
    require(b"{" in start[:16] or b'"format"' in start, f"{path} is in no format that is read. Give {FORMATS}.")
    return Imported(read_network_file(path))


def _read_larq(path: Path, start: bytes, levels: Levels | None) -> Imported:
    from bnn_sweep.formats.keras_file import read_h5, read_keras_archive
    from bnn_sweep.formats.larq_steps import larq_chain

    if start.startswith(ZIP_START):
        with ZipFile(path) as archive:
            require(
                "model.weights.h5" in archive.namelist(),
                "it is an archive but not a Keras model, and pickles are never opened. "
                "Write a Brevitas model with export_qonnx().",
            )
    model = read_keras_archive(path) if start.startswith(ZIP_START) else read_h5(path)
    chain = larq_chain(model)
    converted = convert(chain, levels)  # refusals come before TensorFlow's slow start
    if not larq_is_installed():
        check_conversion(chain, converted, chain.run, "the model in floating point")
        skipped = 'The check against Larq was skipped: it is not installed (pip install ".[larq]" in the checkout).'
        return Imported(converted.network, f"{_meaning(converted.levels)} {skipped}")
    from bnn_sweep.formats.larq_rebuild import inverse_root, rebuild

    converted = convert(larq_chain(model, inverse_root), levels)
    check_conversion(chain, converted, rebuild(model), "Larq")
    return Imported(converted.network, _passed(converted.levels, "Larq"))


def _read_qonnx(path: Path, levels: Levels | None) -> Imported:
    require_qonnx()
    import onnx

    from bnn_sweep.formats.qonnx_graph import Graph
    from bnn_sweep.formats.qonnx_notes import convert_with_note

    graph = Graph(onnx.load(path, "protobuf"))
    chain = graph.chain()
    converted = convert_with_note(graph.model, chain, levels)
    check_conversion(chain, converted, graph.execute, "qonnx's executor")
    return Imported(converted.network, _passed(converted.levels, "qonnx's executor"))


def _meaning(levels: Levels) -> str:
    return f"Bit i of x is the model's input i: 0 stands for {levels[0]:g} and 1 for {levels[1]:g} (input_levels)."


def _passed(levels: Levels, judge: str) -> str:
    return f"{_meaning(levels)} The network agrees with {judge} on {CHECK_ROWS:,} rows."


@contextmanager
def _converting(path: Path) -> Iterator[None]:
    try:
        with progress(f"Converting {path.name}"), np.errstate(all="ignore"):
            yield
    except UserError as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception as error:  # h5py, protobuf and qonnx raise every kind for a damaged file, Exception included
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise UserError(f"{path} is damaged, or not a model that can be read ({cause}). Save it again.") from error

"""Rows that come from memory, and raw rows for a network that is trained already."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bnn_sweep.data.apps import IMAGES
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.data.matching import encode_batches
from bnn_sweep.data.readers.batch import Batch, array_batches, positional_names
from bnn_sweep.data.readers.files import file_batches
from bnn_sweep.data.readers.idx import idx_batches, is_idx
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.user_table import dataset_from_parts
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.support.errors import UserError, require

_SOURCE = "The table"


def dataset_from_frame(frame: pd.DataFrame, spec: DataSpec, hold_out_test: bool = True) -> Dataset:
    """As `load_dataset` does for a file. Without `hold_out_test` there are no test rows."""
    return dataset_from_parts({"train": lambda: _frame_batches(frame)}, replace(spec, source="table"), hold_out_test)


def encode_frame(encoder: Encoder, rows: pd.DataFrame | np.ndarray) -> Integers:
    """A frame's columns are matched by name. An array's are x0, x1, …, or else the ports' columns in order."""
    if not isinstance(rows, pd.DataFrame):
        array = np.asarray(rows, None if isinstance(rows, np.ndarray) else object)  # or NaN beside text becomes "nan"
        require(array.ndim == 2, f"Rows must be a table of two dimensions, not {array.ndim}.")
        names, ports = positional_names(array.shape[1]), [port.name for port in encoder.ports]
        is_in_port_order = len(ports) == len(names) and set(ports) != set(names)
        widths = encoder.headerless_widths or (len(names),)
        require(
            is_in_port_order or len(names) in widths,
            f"The rows have {len(names):,} columns, where the training rows had {widths[0]:,}. Pass the same columns.",
        )
        rows = pd.DataFrame(array, columns=ports if is_in_port_order else names)
    return np.concatenate(list(encode_batches(encoder, _frame_batches(rows), DataSpec())))


def encode_file(encoder: Encoder, spec: DataSpec) -> Iterator[Integers]:
    """The codes of each row of `data.path`, in order and a batch at a time. Lines that are empty are no rows.

    A network that came without an encoder reads images the way of `+app=imaging` or `mnist`, if its width fits.
    """
    if spec.path is None:
        raise UserError("Pass data.path=FILE with the rows to classify.")
    path = spec.path
    images = [IMAGES[spec.source]] if spec.source in IMAGES else []
    fitting = [image for image in images if encoder == Encoder.of_bits(image.resized_side**2)]
    as_image = Encoder.of_image(fitting[0]) if fitting else encoder
    if not is_idx(path):
        batches = file_batches(path, spec, [port.name for port in encoder.ports])
        yield from encode_batches(encoder, batches, spec, as_image)
        return
    require(
        as_image.image, f"{path} holds images, and the network has no rule for them. Pass +app=imaging or +app=mnist."
    )
    for pixels in idx_batches(path):
        require(pixels.shape[1] > 1, f"{path} holds labels. Pass the file of images.")
        yield as_image.encode({"pixels": pixels})


def _frame_batches(frame: pd.DataFrame) -> Iterator[Batch]:
    return array_batches(_SOURCE, [(str(name), column.array) for name, column in frame.items()])

"""Finding a trained network's columns in new rows, and encoding them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from bnn_sweep.data.cells import CellReader, as_text, find_decimal_mark, require_plain, stray_cell
from bnn_sweep.data.columns import spelled_as
from bnn_sweep.data.readers.batch import Batch, positional_names
from bnn_sweep.data.readers.header import Names
from bnn_sweep.data.readers.stray_rows import without_empty_rows
from bnn_sweep.data.sources import SUSY_COLUMNS
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.names import fold
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.progress import progress

_NO_INPUTS = {"", "label", "target", "class", "digit", "y", "id"}


def encode_batches(
    encoder: Encoder, batches: Iterator[Batch], spec: DataSpec, as_image: Encoder | None = None
) -> Iterator[Integers]:
    """`as_image` is used in place of `encoder` if the rows have as many columns as it has pixels."""
    first = next(batches)
    if as_image and as_image.image and len(first.names) >= as_image.image.pixels:
        encoder = as_image
    is_bits = encoder == Encoder.of_bits(len(encoder.ports))
    indices = _find_columns(encoder, first, spec, is_bits)
    names = positional_names(len(indices)) if encoder.image else [port.name for port in encoder.ports]
    texts = {port.name: port.categories for port in encoder.ports if port.categories}
    reader = CellReader(spec.decimal or _decimal_mark(encoder, first, indices), (*encoder.missing_words, *spec.missing))
    batches, shown = chain([first], batches), 0.0
    if spec.empty_rows != "answer":
        has_other_columns = sum(map(bool, first.names)) > len(indices)  # which a case would not leave empty too
        batches = without_empty_rows(batches, may_be_cases=not (spec.empty_rows or has_other_columns))
    with progress(f"Reading {first.places.source}", 1) as advance:
        for batch in batches:
            columns = {}
            for name, index in zip(names, indices, strict=True):
                require_plain(batch.columns[index], name, batch.places)
                if name in texts:
                    columns[name] = spelled_as(reader.text(batch.columns[index]), texts[name])
                else:
                    columns[name] = _numbers(batch, index, reader, is_bits)
            if encoder.image and encoder.image.levels != "above_mean":
                require(
                    max(values.max(initial=0) for values in columns.values()) != 1,
                    f"{batch.places.source}: the brightest pixel is 1, and white is 255. Rescale the images.",
                )
            yield encoder.encode(columns)
            advance(batch.share_read - shown)
            shown = batch.share_read


def _decimal_mark(encoder: Encoder, batch: Batch, indices: list[int]) -> str | None:
    if encoder.image:
        return find_decimal_mark(batch, indices)
    numbers = {index: port for index, port in zip(indices, encoder.ports, strict=True) if not port.categories}
    large = [
        index
        for index, port in numbers.items()
        if max(-port.minimum, port.maximum) >= 1000 * port.scale and (port.kind == "integer" or batch.separator != ",")
    ]
    return find_decimal_mark(batch, list(numbers), large, sorted(set(range(len(batch.names))) - set(indices)))


def _numbers(batch: Batch, index: int, reader: CellReader, is_bits: bool) -> np.ndarray:
    name, column = batch.names[index], batch.columns[index]
    values, others = reader.numbers(column, truth=True)
    if len(others):
        raise UserError(stray_cell(batch.places[others[0]], name, as_text(column)[others[0]].as_py()) + ".")
    if is_bits and len(strays := np.flatnonzero((values != 0) & (values != 1))):
        raise UserError(
            f'{batch.places[strays[0]]}: column "{name}" holds {values[strays[0]]:g}. The network has no encoder, '
            "so it takes only 0 and 1."
        )
    return values


def _find_columns(encoder: Encoder, batch: Batch, spec: DataSpec, is_bits: bool) -> list[int]:
    source, wanted = batch.places.source, [port.name for port in encoder.ports]
    names = Names(source, batch.names)
    if encoder.image:
        return _in_pixel_order(batch.names, _by_position(batch, names, spec, encoder.image.pixels, "pixels"))
    has_all = all(map(names.matches, wanted))
    if is_bits and not (has_all and batch.has_header):
        return _by_position(batch, names, spec, len(wanted), "bits")
    if not batch.has_header and tuple(wanted) == SUSY_COLUMNS:
        return _by_position(batch, names, spec, len(wanted), "columns")
    require(
        batch.has_header or (has_all and all(re.fullmatch(r"x\d+", name) for name in wanted)),
        f'{source} has no header, and columns are matched by name. Add a first line with names such as "{wanted[0]}".',
    )
    widths = encoder.headerless_widths or (len(wanted),)
    require(
        batch.has_header or len(batch.names) in widths,
        f"{source} has no header and {len(batch.names):,} columns, where the training rows had {widths[0]:,}. Give it "
        f'the same columns, or add a first line that names them as in training, such as "{wanted[0]}".',
    )
    return names.indices(wanted, "the network reads")


def _by_position(batch: Batch, names: Names, spec: DataSpec, count: int, what: str) -> list[int]:
    """Every column but the label's, which in a file without a header is the first or the last."""
    dropped = {index for name in (*spec.drop, *filter(None, [spec.label])) for index in names.matches(name)}
    indices = [index for index in range(len(batch.names)) if index not in dropped]
    if len(indices) > count:
        indices = [index for index in indices if fold(batch.names[index]) not in _NO_INPUTS]
    if len(indices) == count + 1 and not batch.has_header and what != "bits":
        head, tail = (CellReader("point", ()).numbers(batch.columns[indices[end]])[0] for end in (0, -1))
        # The ends of an image are corners, and so dark: digits in the last column are labels.
        if np.isin(tail, range(10)).all() and tail.any():
            indices.pop()
        elif np.isin(head, range(10)).all():
            indices.pop(0)
    require(
        len(indices) == count,
        f"{batch.places.source} has {len(indices):,} columns, and the network takes {count:,} {what}. "
        "Pass a file with one column for each, or name the others in data.drop.",
    )
    return indices


def _in_pixel_order(names: Sequence[str], indices: list[int]) -> list[int]:
    """By the numbers in their names, as in pixel0 or 1x28, where those tell every column apart."""
    keys = {index: tuple(map(int, re.findall(r"\d+", names[index]))) for index in indices}
    return sorted(indices, key=keys.__getitem__) if len(set(keys.values())) == len(indices) else indices

"""Reading a file's cells as numbers or as text. Training and `predict` share this, so they cannot disagree."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnn_sweep.data.readers.batch import Batch, Places
from bnn_sweep.ir.names import fold, numbers_among
from bnn_sweep.support.errors import UserError, as_list

NO_NUMBER = ("", "na", "nan", "null")  # missing among numbers; among text, only the first is
TRUTH = {"false": "0", "true": "1"}
EXACT_IN_A_DOUBLE = 2**53

_PLAIN = r"[-+]?((\d+{0}?\d*|{0}\d+)(e[-+]?\d+)?|inf|infinity)"
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([ '{1}]\d{{3}})+({0}\d*)?"
_PATTERNS = {
    None: "^" + _PLAIN.format(r"\.") + "$",
    "point": "^(" + f"{_PLAIN}|{_GROUPED}".format(r"\.", ",") + ")$",
    "comma": "^(" + f"{_PLAIN}|{_GROUPED}".format(",", ".") + ")$",
}
IP_ADDRESS = r"^\d{1,3}(\.\d{1,3}){3}$"


def matching(words: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(words, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _simplified(words: pa.Array) -> pa.Array:
    """Trimmed and in lower case, with ASCII's digits, spaces and minus sign."""
    if not pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        plain = str.maketrans("\u2212\u2019", "-'")
        cells = [word and unicodedata.normalize("NFKC", word).translate(plain) for word in words.to_pylist()]
        words = pa.array(cells, pa.string())
    return pc.utf8_lower(pc.utf8_trim_whitespace(words))


def _is_typed_number(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def find_decimal_mark(
    batch: Batch, indices: Sequence[int], large: Sequence[int] = (), others: Sequence[int] = ()
) -> str | None:
    """The mark that more of these columns' cells can only be read with; None where no cell tells.

    Then 1.234 is taken to have a decimal point, except between semicolons, or in a column known to be `large` enough
    for thousands marks. There the `others`, which are not read, may settle it.
    """
    if mark := _commoner_mark(batch, indices):
        return mark
    words = _distinct_words(batch, indices if batch.separator == ";" else large, len(batch))
    unclear = words.filter(_are_numbers(words, "point") & matching(words, "[.,]")).to_pylist()
    mark = _commoner_mark(batch, others) if unclear or batch.separator == ";" else None
    if unclear and not mark:
        raise UserError(
            f'{batch.places.source}: "{unclear[0]}" may have a decimal mark or a thousands mark. '
            "Pass data.decimal=point or data.decimal=comma."
        )
    return mark


def _commoner_mark(batch: Batch, indices: Sequence[int]) -> str | None:
    for rows in (100, len(batch)):
        words = _distinct_words(batch, indices, rows)
        if lead := int(_are_numbers(words, "point").sum()) - int(_are_numbers(words, "comma").sum()):
            return "point" if lead > 0 else "comma"
    return None


def _distinct_words(batch: Batch, indices: Sequence[int], rows: int) -> pa.Array:
    texts = [batch.columns[index][:rows] for index in indices if batch.columns[index].type == pa.string()]
    return _simplified(pa.concat_arrays([pa.array([], pa.string()), *texts]).unique())


def _are_numbers(words: pa.Array, mark: str) -> np.ndarray:
    return matching(words, _PATTERNS[mark]) & ~matching(words, IP_ADDRESS)


class CellReader:
    """Reads one file's columns, given its decimal mark and the user's words for a missing value."""

    def __init__(self, decimal: str | None, missing: Sequence[str]) -> None:
        self.decimal = decimal
        self._missing = {"", *map(fold, missing)}
        self._no_number = pa.array([*NO_NUMBER, *(word.strip().lower() for word in missing)])
        self._missing_numbers = numbers_among(missing)

    def numbers(self, column: pa.Array, truth: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The cells' values, and the rows whose cells are neither numbers nor missing.

        Values are doubles, with NaN for a missing one. Whole numbers too large for that are a masked int64 array.
        """
        others = np.empty(0, np.int64)
        doubles = self._cast(column)
        if doubles is None:
            column, others = self._respell(as_text(column), truth)
            doubles = column.cast(pa.float64())
        values = doubles.to_numpy(zero_copy_only=False)
        if self._missing_numbers:
            precision = column.type.to_pandas_dtype() if pa.types.is_floating(column.type) else float
            with np.errstate(over="ignore"):
                values = np.where(np.isin(values, np.array(self._missing_numbers, precision)), np.nan, values)
        if (np.abs(values) >= EXACT_IN_A_DOUBLE).any() and not pa.types.is_floating(column.type):
            with suppress(pa.ArrowInvalid):
                values = np.ma.array(column.cast(pa.int64()).fill_null(0).to_numpy(), mask=np.isnan(values))
        return values, others

    def _cast(self, column: pa.Array) -> pa.Array | None:
        if _is_typed_number(column):
            return column.cast(pa.float64(), safe=False)
        if self.decimal != "comma" and column.type == pa.string():
            with suppress(pa.ArrowInvalid):
                column[:16].cast(pa.float64())  # a cast that fails is slow, so let text fail early
                return column.cast(pa.float64())
        return None

    def _respell(self, column: pa.Array, truth: bool) -> tuple[pa.Array, np.ndarray]:
        """Each number as Arrow reads it, and null for every other cell."""
        encoded = column.dictionary_encode()
        words = _simplified(encoded.dictionary)
        for word, digit in TRUTH.items() if truth else ():
            words = pc.if_else(pc.equal(words, word), digit, words)
        is_missing = pc.is_in(words, self._no_number).to_numpy(zero_copy_only=False)
        is_number = matching(words, _PATTERNS[self.decimal]) & ~is_missing
        if (matching(words, IP_ADDRESS) | is_missing).all():
            is_number[:] = False  # and not billions with thousands points
        for mark in " '" + ("." if self.decimal == "comma" else ","):
            words = pc.replace_substring(words, mark, "")
        words = pc.if_else(is_number, pc.replace_substring(words, ",", "."), None)
        is_other = np.append(~is_number & ~is_missing, False)
        return words.take(encoded.indices), np.flatnonzero(is_other[encoded.indices.fill_null(-1).to_numpy()])

    def text(self, column: pa.Array) -> np.ndarray:
        """An object array of strings, with None for a missing cell."""
        encoded = as_text(column).dictionary_encode()
        words = [None if fold(word) in self._missing else word for word in encoded.dictionary.to_pylist()]
        return np.array([*words, None], object)[encoded.indices.fill_null(-1).to_numpy()]


def as_text(column: pa.Array) -> pa.Array:
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    # Arrow would give a long whole number an exponent.
    doubles = column.cast(pa.float64())
    is_whole = pc.and_(pc.equal(pc.floor(doubles), doubles), pc.less(pc.abs(doubles), 2.0**63))
    wholes = pc.if_else(is_whole, doubles, None).cast(pa.int64(), safe=False).cast(pa.string())
    return pc.coalesce(wholes, pc.if_else(pc.is_nan(doubles), None, column.cast(pa.string())))


def require_plain(column: pa.Array, name: str, places: Places) -> None:
    """Refuse lists, records and bytes."""
    try:
        if not _is_typed_number(column):
            column.cast(pa.string())
    except pa.ArrowException:
        raise UserError(
            f'{places.source}: column "{name}" holds {column.type}, not numbers or text. '
            f"Pass {as_list('data.drop', name)}."
        ) from None


def stray_cell(place: str, name: str, cell: str) -> str:
    """The start of the message about a cell that is no number."""
    shown = cell.strip()[:60]
    if any(matching(_simplified(pa.array([cell])), _PATTERNS[mark])[0] for mark in ("point", "comma")):
        return (
            f'{place}: column "{name}" holds "{shown}", whose decimal mark is unclear or unlike the others. '
            "Fix the cell, or pass data.decimal=point or data.decimal=comma"
        )
    as_missing = as_list("data.missing", shown)
    return f'{place}: column "{name}" holds "{shown}" among numbers. Fix the cell, or pass {as_missing}'

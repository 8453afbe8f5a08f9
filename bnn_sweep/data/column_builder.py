"""Deciding, over all its batches, whether a column holds numbers or text."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from bnn_sweep.data.cells import IP_ADDRESS, CellReader, as_text, stray_cell
from bnn_sweep.data.columns import is_missing, present
from bnn_sweep.data.readers.batch import Places
from bnn_sweep.support.errors import UserError, as_list

FEW = 12
SAMPLE = 1000  # distinct values of each kind that are kept as evidence

# A number with something around it: $12, 12.5 kg, 12%, (12), 12-.
_DECORATED = re.compile(r"([-(<>~$€£¥₹ ]*|[A-Z]{3} )\d+(?:[.,'\s]\d{3})*([.,]\d+)?\s?([^\d\s]{0,8})")


@dataclass(eq=False)
class ColumnBuilder:
    name: str
    is_text: bool  # by the user's word
    is_numbers: bool
    _numbers: list[np.ndarray | None] = field(default_factory=list)  # for each batch, unless it has text
    _texts: list[np.ndarray | None] = field(default_factory=list)  # for each batch, unless it has numbers alone
    _number_cells: int = 0
    _text_cells: int = 0
    _some_numbers: set[float] = field(default_factory=set)
    _some_words: set[str] = field(default_factory=set)
    _first_stray: tuple[str, str] | None = None  # its place and its text

    def add(self, column: pa.Array, places: Places, reader: CellReader) -> None:
        if self.is_text:
            self._texts.append(reader.text(column))
            return
        values, others = reader.numbers(column, truth=self.is_numbers)
        numbers = present(values)
        self._number_cells += len(numbers)
        self._text_cells += len(others)
        if len(self._some_numbers) < SAMPLE:
            self._some_numbers.update(numbers[:SAMPLE].tolist())
        if len(others):
            words = as_text(column).take(others)
            self._first_stray = self._first_stray or (places[others[0]], words[0].as_py())
            if len(self._some_words) < SAMPLE:
                self._some_words.update(words.unique()[:SAMPLE].to_pylist())
        self._numbers.append(None if len(others) else _narrowed(values))
        self._texts.append(reader.text(column) if len(others) or not len(numbers) else None)

    def finish(self, may_mix: bool) -> np.ndarray | None:
        """The whole column, or None if it must be read again as text. Refuses numbers that have text among them."""
        numbers, texts, self._numbers, self._texts = self._numbers, self._texts, [], []
        if self._first_stray:
            self._require_text(*self._first_stray, may_mix)
        elif not self.is_text:
            return _joined([chunk for chunk in numbers if chunk is not None])
        chunks = [chunk for chunk in texts if chunk is not None]
        return np.concatenate(chunks) if len(chunks) == len(texts) else None

    def _require_text(self, place: str, cell: str, may_mix: bool) -> None:
        if self.is_numbers:
            raise UserError(stray_cell(place, self.name, cell) + ".")
        if may_mix:
            return
        as_categories = f"To read the column as categories, pass {as_list('data.text', self.name)}."
        if self._number_cells > self._text_cells or len(self._some_numbers) > len(self._some_words):
            raise UserError(f"{stray_cell(place, self.name, cell)}. {as_categories}")
        if _are_decorated_numbers(self._some_words):
            if re.fullmatch(r"[-+\d.,\s]*\d", cell.strip()):
                raise UserError(f"{stray_cell(place, self.name, cell)}. {as_categories}")
            raise UserError(
                f'{place}: column "{self.name}" holds numbers with units or signs around them, such as '
                f'"{cell.strip()[:60]}". Save them as plain numbers. {as_categories}'
            )


def _are_decorated_numbers(words: set[str]) -> bool:
    """A few whole numbers with letters, such as 1st and 2nd or 4G and 5G, are categories."""
    cells = [word.strip() for word in words]
    found = [match for cell in cells if not re.match(IP_ADDRESS, cell) and (match := _DECORATED.fullmatch(cell))]
    are_names = len(found) <= FEW and all(not match[2] and re.match(r"[a-zA-Z+]", match[3]) for match in found)
    return len(found) > 0.8 * len(cells) and len({match[3] for match in found}) <= 4 and not are_names


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Half the memory where that loses nothing."""
    if np.ma.isMaskedArray(values):
        return values
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    return singles if ((singles == values) | np.isnan(values)).all() else values


def _joined(chunks: list[np.ndarray]) -> np.ndarray:
    if not any(map(np.ma.isMaskedArray, chunks)):
        return np.concatenate(chunks)
    doubles = [present(chunk) for chunk in chunks if not np.ma.isMaskedArray(chunk)]
    if all(np.array_equal(each, np.rint(each).clip(-(2.0**62), 2.0**62)) for each in doubles):
        masked = [np.ma.array(chunk, mask=is_missing(chunk)) for chunk in chunks]
        return np.ma.concatenate([np.ma.array(each.filled(0).astype(np.int64), mask=each.mask) for each in masked])
    return np.concatenate([np.ma.filled(chunk.astype(np.float64), np.nan) for chunk in chunks])

"""Finding the row of names in a file's first rows, and finding a name among them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bnn_sweep.data.readers.batch import positional_names
from bnn_sweep.ir.names import fold, tidy
from bnn_sweep.support.errors import UserError, nearest

HEADER_ROWS = 100  # how far down the header may be

_NUMBER = re.compile(r"[-+]?([\d.,]*\d\.?(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_data_row: int
    is_written: bool = True


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> Header:
    """The header is the row with most of the wanted names, else the first that is about as full as the table.

    Whatever lies above it is a title. If that row holds numbers alone, the table has no header.
    """
    rows = [[tidy(cell) for cell in row] for row in rows[:HEADER_ROWS]]
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    full = [index for index, count in enumerate(filled) if count >= max(min(2, usual), 0.7 * usual)]
    keys = {_loose(name) for name in wanted if not _NUMBER.fullmatch(name)}
    candidates = [full[0], *(index for index in full[1:10] if _could_be_names(rows, index))]
    mentions = [len(keys.intersection(map(_loose, rows[index]))) for index in candidates]
    best = candidates[mentions.index(max(mentions))]
    counts_from_x0 = bool(keys) and not any(mentions) and all(re.fullmatch(r"x\d+", key) for key in keys)
    share = _share_of_numbers(rows[best])
    if (share == 1 or (share >= 0.5 and counts_from_x0)) and not _numbers_are_names(rows[best], wanted):
        start = next(index for index, row in enumerate(rows) if _is_data_like(row, rows[best]))
        width = max(index + 1 for row in rows[start:] for index, cell in enumerate(row) if cell)
        return Header(positional_names(width), start, is_written=False)
    return Header(list(rows[best]), best + 1)


def _could_be_names(rows: Sequence[Sequence[str]], index: int) -> bool:
    """A wanted name may also be a value, such as the class "attack". Values recur, or have numbers beside them."""
    others = (row for other, row in enumerate(rows) if other > index and row != rows[index])
    recurs = any(cell and cell == name for row in others for cell, name in zip(row, rows[index], strict=False))
    return not recurs and _share_of_numbers(rows[index]) < 0.25


def _is_data_like(row: Sequence[str], data: Sequence[str]) -> bool:
    """It is as numeric as this row of data, or has gaps but no text where that has a number."""
    under_numbers = [cell for cell, other in zip(row, data, strict=False) if cell and _NUMBER.fullmatch(other)]
    return _share_of_numbers(row) >= _share_of_numbers(data) or _share_of_numbers(under_numbers) == 1


def _share_of_numbers(row: Sequence[str]) -> float:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in row) / max(1, sum(map(bool, row)))


def _numbers_are_names(row: Sequence[str], wanted: Collection[str]) -> bool:
    """They count the columns, as pandas does, or they are the wanted ones, such as wavelengths."""
    cells = [cell for cell in row if cell]
    counts = ([str(first + index) for index in range(len(cells))] for first in (0, 1))
    are_wanted = len(wanted) > 1 and set(wanted) <= set(cells) and len(set(cells)) == len(cells)
    return are_wanted or (len(cells) > 2 and cells in counts)


def _loose(name: str) -> str:
    return re.sub(r"[\s#_-]", "", fold(name)) or name


class Names:
    """A table's column names. An exact spelling wins, then one that differs in case, then in spaces, _ or -."""

    def __init__(self, source: str, names: Sequence[str]) -> None:
        self.source, self.names = source, names
        self._lookups: list[dict[str, list[int]]] = [{}, {}, {}]
        for index, name in enumerate(names):
            for lookup, key in zip(self._lookups, self._keys(name), strict=True):
                lookup.setdefault(key, []).append(index)

    @staticmethod
    def _keys(name: str) -> tuple[str, str, str]:
        return tidy(name), fold(name), _loose(name)

    def matches(self, name: str) -> list[int]:
        found = (lookup.get(key) for lookup, key in zip(self._lookups, self._keys(name), strict=True))
        return next(filter(None, found), [])

    def index(self, name: str, wanted_by: str) -> int:
        """`wanted_by` completes the sentence "…, which …" in the error."""
        matches = self.matches(name)
        if not matches:
            hint = nearest(name, filter(None, self.names))
            raise UserError(f'{self.source} has no column "{name}", which {wanted_by}. {hint}')
        if len(matches) > 1:
            raise UserError(f'{self.source} has {len(matches)} columns named "{name}". Rename all but one.')
        return matches[0]

    def indices(self, names: Sequence[str], wanted_by: str) -> list[int]:
        """Each name gets a column of its own."""
        owners: dict[int, str] = {}
        for name in names:
            if (other := owners.setdefault(self.index(name, wanted_by), name)) != name:
                raise UserError(f'{self.source} has one column for both "{other}" and "{name}". Add the other.')
        return list(owners)

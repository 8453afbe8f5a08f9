"""One column's field of the circuit's input `x`, and the one definition of how a raw value becomes its code."""

from dataclasses import asdict, dataclass
from difflib import get_close_matches
from functools import cached_property
from math import inf
from typing import Any, Literal, Self, get_args

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.names import fold, tidy
from bnn_sweep.support.errors import UserError, require

MAX_PORT_WIDTH = 63

Kind = Literal["integer", "real", "boolean", "category"]

_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "name": (str,),
    "width": (int,),
    "signed": (bool,),
    "kind": (str,),
    "scale": (int, float),
    "categories": (list, tuple),
    "missing": (int,),
    "missing_is_reserved": (bool,),
    "unseen": (int,),
}


@dataclass(frozen=True)
class Port:
    """A field of `x`: least significant bit first, two's complement if signed.

    A number's code is `value * scale` in double precision, rounded to the nearest whole number (a tie goes to the
    even one) and saturated to `minimum` … `maximum`. Text's code is its index in `categories`, else `unseen`.
    A missing value's code is `missing`. If that is reserved, it is the lowest or highest code, and no value gets it.
    """

    name: str
    width: int
    signed: bool = False
    kind: Kind = "integer"
    scale: float = 1.0  # other than 1 only for reals
    categories: tuple[str, ...] = ()
    missing: int = 0
    missing_is_reserved: bool = False
    unseen: int = 0  # for categories only

    def __post_init__(self) -> None:
        self._require(1 <= self.width <= MAX_PORT_WIDTH, f"must be 1 to {MAX_PORT_WIDTH} bits wide")
        self._require(self.kind in get_args(Kind), f"must be of kind {', '.join(get_args(Kind))}")
        self._require(0 < self.scale < inf, "needs a scale above 0")
        self._require(self.scale == 1 or self.kind == "real", "has a scale, so its kind must be real")
        self._require(self.lowest <= self.missing <= self.highest, "has no room for its missing code")
        at_an_end = self.missing in (self.lowest, self.highest)
        self._require(at_an_end or not self.missing_is_reserved, "can reserve only its lowest or highest code")
        self._require(self.minimum <= self.unseen <= self.maximum or not self.categories, "has no room for unseen")
        self._require(bool(self.categories) == (self.kind == "category"), "has categories or is no category")
        self._require(len(set(self.categories)) == len(self.categories), "lists a category twice")
        fits = self.minimum <= 0 and len(self.categories) - 1 <= self.maximum
        self._require(fits or not self.categories, "is too narrow for its categories")

    def _require(self, condition: bool, fault: str) -> None:
        require(condition, f'port "{self.name}" {fault}')

    @property
    def lowest(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.width) - 1

    @property
    def minimum(self) -> int:
        """The code at which small values saturate."""
        return self.lowest + (self.missing_is_reserved and self.missing == self.lowest)

    @property
    def maximum(self) -> int:
        """The code at which large values saturate."""
        return self.highest - (self.missing_is_reserved and self.missing == self.highest)

    def encode(self, values: np.ndarray) -> Integers:
        """The codes of numbers, where NaN or a masked cell is missing, or of text, where None or blank is."""
        raw = np.asarray(values)
        codes = self._encode_text(raw) if self.kind == "category" else self._encode_numbers(raw)
        return np.where(np.ma.getmask(values), self.missing, codes) if np.ma.is_masked(values) else codes

    def _encode_numbers(self, values: np.ndarray) -> Integers:
        if values.dtype.kind in "biu" and self.scale == 1:
            if values.dtype == np.uint64:
                values = np.minimum(values, np.uint64(self.highest))
            return values.astype(np.int64).clip(self.minimum, self.maximum)
        try:
            with np.errstate(over="ignore"):
                scaled = np.rint(values.astype(np.float64, copy=False) * self.scale)
        except (TypeError, ValueError) as error:
            raise UserError(f'Column "{self.name}" must hold numbers: {error}.') from None
        # Doubles cannot hold the ends of the widest ports, so those ends are put in as integers.
        above, below = scaled >= self.maximum, scaled <= self.minimum
        absent = np.isnan(scaled)
        scaled[above | below | absent] = 0
        codes = scaled.astype(np.int64)
        codes[above], codes[below], codes[absent] = self.maximum, self.minimum, self.missing
        return codes

    def _encode_text(self, values: np.ndarray) -> Integers:
        cells = values.tolist()
        codes = {cell: self._category_code(cell) for cell in set(cells)}
        return np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))

    def _category_code(self, cell: object) -> int:
        if cell is None or cell != cell or not (text := tidy(str(cell))):
            return self.missing
        exact, folded = self._indices
        return exact[text] if text in exact else folded.get(fold(text), self.unseen)

    @cached_property
    def _indices(self) -> tuple[dict[str, int], dict[str, int]]:
        exact = {category: index for index, category in enumerate(self.categories)}
        return exact, {fold(category): index for category, index in reversed(exact.items())}

    def to_json(self) -> dict[str, Any]:
        entry = {**asdict(self), "minimum": self.minimum, "maximum": self.maximum}
        if self.kind == "category":
            return {**entry, "categories": list(self.categories)}
        return {key: value for key, value in entry.items() if key not in ("categories", "unseen")}

    @classmethod
    def from_json(cls, entry: Any) -> Self:
        """Only `name` and `width` must be there. Keys that merely describe the port are passed over."""
        require(isinstance(entry, dict) and {"name", "width"} <= set(entry), "a port lacks its name or width")
        fields = {key: entry[key] for key in _JSON_TYPES if key in entry}
        for key in entry.keys() - fields.keys():
            for meant in get_close_matches(key, _JSON_TYPES, n=1, cutoff=0.8):
                raise UserError(f'port "{entry["name"]}" has "{key}" where "{meant}" is expected')
        for key, value in fields.items():
            require(type(value) in _JSON_TYPES[key], f'port "{entry["name"]}" cannot have {value!r} as its {key}')
        categories, scale = tuple(fields.get("categories", ())), float(fields.get("scale", 1))
        require(all(isinstance(each, str) for each in categories), "a port's categories must be text")
        implied = "category" if categories else "integer" if scale == 1 else "real"
        return cls(**{"kind": implied, **fields, "categories": categories, "scale": scale})

"""How raw columns become the integers, called codes, on the circuit's port `x`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.ir.image import ImageTransform
from bnn_sweep.ir.port import MAX_PORT_WIDTH, Port
from bnn_sweep.support.errors import require

__all__ = ["MAX_PORT_WIDTH", "Encoder", "Port"]


@dataclass(frozen=True)
class Encoder:
    """The ports, in the order in which they fill `x` from bit 0."""

    ports: tuple[Port, ...]
    image: ImageTransform | None = None  # where the raw columns are pixels, and not the ports' own
    missing_words: tuple[str, ...] = ()  # the training table's `data.missing`, for those who read files
    headerless_widths: tuple[int, ...] = ()  # if that table had no header, the numbers of columns that keep its places

    def __post_init__(self) -> None:
        require(len({port.name for port in self.ports}) == len(self.ports), "two ports have the same name")
        require(not self.image or self.image.resized_side**2 == len(self.ports), "the image does not fit the ports")

    @classmethod
    def of_image(cls, image: ImageTransform) -> Self:
        width = 8 if image.levels == "grey" else 1
        return cls(tuple(Port(f"p{index}", width) for index in range(image.resized_side**2)), image)

    @classmethod
    def of_bits(cls, count: int) -> Self:
        """The encoder of a network that has none: input i is column `x{i}` and lies on `x[i]`."""
        return cls(tuple(Port(f"x{index}", 1) for index in range(count)))

    @cached_property
    def lsbs(self) -> tuple[int, ...]:
        return tuple(np.cumsum([0, *(port.width for port in self.ports[:-1])]).tolist())

    @cached_property
    def width(self) -> int:
        return sum(port.width for port in self.ports)

    @cached_property
    def port_of_bit(self) -> Integers:
        return np.repeat(np.arange(len(self.ports)), [port.width for port in self.ports])

    @cached_property
    def dtype(self) -> np.dtype:
        """The narrowest signed type that holds every code."""
        return np.min_scalar_type(-1 - max((port.highest for port in self.ports), default=0))

    def encode(self, columns: Mapping[str, np.ndarray]) -> Integers:
        """Rows × ports codes from raw columns, found by the ports' names. An image's are its pixels, in order."""
        if self.image:
            return self.image.apply(np.column_stack(list(columns.values()))).astype(self.dtype)
        for port in self.ports:
            require(port.name in columns, f'Column "{port.name}" is missing, and the network reads it.')
        rows = {len(columns[port.name]) for port in self.ports}
        require(len(rows) == 1, "The columns differ in length.")
        codes = np.empty((len(self.ports), *rows), self.dtype)
        for index, port in enumerate(self.ports):
            codes[index] = port.encode(columns[port.name])
        return np.ascontiguousarray(codes.T)

    def to_bits(self, codes: Integers) -> Bits:
        """Lay rows × ports codes out as rows × bits of `x`."""
        shifts = np.arange(self.width) - np.array(self.lsbs)[self.port_of_bit]
        return (codes[:, self.port_of_bit] >> shifts.astype(codes.dtype) & 1).astype(np.uint8)

    def port_codes(self, x: Bits, index: int) -> Integers:
        """Read one port's codes back from rows × bits of `x`."""
        port, lsb = self.ports[index], self.lsbs[index]
        place_values = 1 << np.arange(port.width, dtype=np.int64)
        place_values[-1] *= -1 if port.signed else 1
        return x[:, lsb : lsb + port.width] @ place_values

    def to_json(self) -> dict[str, Any]:
        """The `inputs` of `ports.json`, and whatever else is needed to encode a raw row."""
        placed = zip(self.ports, self.lsbs, strict=True)
        document: dict[str, Any] = {
            "inputs": [{"name": port.name, "lsb": lsb, **port.to_json()} for port, lsb in placed]
        }
        if self.image:
            document["image"] = asdict(self.image)
        if self.missing_words:
            document["missing_words"] = list(self.missing_words)
        if self.headerless_widths:
            document["headerless_widths"] = list(self.headerless_widths)
        return document

    @classmethod
    def from_json(cls, document: Any) -> Self:
        """Raises `UserError` with a cause that fits after a colon, for the caller to name the file."""
        entries = document.get("inputs") if isinstance(document, dict) else None
        require(isinstance(entries, list) and entries, 'it has no list of "inputs"')
        image, words = document.get("image"), document.get("missing_words", [])
        keys = {field.name for field in fields(ImageTransform)}
        require(image is None or (isinstance(image, dict) and set(image) == keys), 'its "image" is incomplete')
        is_text = isinstance(words, list) and all(isinstance(word, str) for word in words)
        require(is_text, 'its "missing_words" are not a list of text')
        widths = document.get("headerless_widths", [])
        are_counts = isinstance(widths, list) and all(type(width) is int for width in widths)
        require(are_counts, 'its "headerless_widths" are not a list of whole numbers')
        ports = tuple(map(Port.from_json, document["inputs"]))
        encoder = cls(ports, ImageTransform(**image) if image else None, tuple(words), tuple(widths))
        for entry, port, lsb in zip(document["inputs"], ports, encoder.lsbs, strict=True):
            require(
                entry.get("lsb", lsb) == lsb, f'port "{port.name}" must have the lsb {lsb}, to follow the one before'
            )
        return encoder

"""How raw columns become the integers, called codes, on the circuit's port `x`."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.support.errors import require

MAX_PORT_WIDTH = 63


@dataclass(frozen=True)
class Port:
    """One column's field of `x`: least significant bit first, two's complement if signed."""

    name: str
    width: int
    signed: bool = False
    kind: Literal["integer", "real", "boolean", "category"] = "integer"

    def __post_init__(self) -> None:
        require(
            1 <= self.width <= MAX_PORT_WIDTH, f'port "{self.name}" must be 1 to {MAX_PORT_WIDTH} bits wide'
        )

    @property
    def lowest(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.width) - 1


@dataclass(frozen=True)
class Encoder:
    """The ports, in the order in which they fill `x` from bit 0."""

    ports: tuple[Port, ...]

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
        return {
            "inputs": [{**asdict(port), "lsb": lsb} for port, lsb in zip(self.ports, self.lsbs, strict=True)]
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        entries = document["inputs"]
        return cls(tuple(Port(**{key: entry[key] for key in entry if key != "lsb"}) for entry in entries))

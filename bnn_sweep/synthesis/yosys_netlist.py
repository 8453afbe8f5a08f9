"""Yosys's JSON for a module of 7-series cells, as a `Netlist` that the cost model can measure."""

from graphlib import TopologicalSorter
from itertools import count
from typing import Any

from bnn_sweep.ir.netlist import FIRST_INPUT, ONE, ZERO, Carry4, Cell, DualLut, Lut, Net, Netlist, Register
from bnn_sweep.support.errors import UserError

Json = dict[str, Any]
LUT_TYPES = {f"LUT{width}": width for width in range(1, 7)}


class _Nets:
    """Gives Yosys's bits the numbers of a `Netlist`. A pin that is left open gets a net of its own."""

    def __init__(self, x: list[int]) -> None:
        self._nets: dict[int | str, Net] = {"0": ZERO, "x": ZERO, "1": ONE}
        self._nets |= {bit: FIRST_INPUT + index for index, bit in enumerate(x)}
        self._unused = count(FIRST_INPUT + len(x))

    def of(self, bits: list[int | str]) -> tuple[Net, ...]:
        for bit in bits:
            if bit not in self._nets:
                self._nets[bit] = next(self._unused)
        return tuple(self._nets[bit] for bit in bits)

    def driven(self, bits: list[int | str] | None, width: int = 1) -> tuple[Net, ...]:
        return self.of(bits) if bits else tuple(next(self._unused) for _ in range(width))


def to_netlist(module: Json) -> Netlist:
    """The module has the ports `x` and `y`. A flip-flop's clock and enable are left out, as in `Register`."""
    x, y = module["ports"]["x"]["bits"], module["ports"]["y"]["bits"]
    nets = _Nets(x)
    cells = [_cell(cell, nets) for cell in module["cells"].values()]
    drivers = {net: index for index, cell in enumerate(cells) for net in cell.outputs}
    reads = {index: [drivers[net] for net in cell.inputs if net in drivers] for index, cell in enumerate(cells)}
    return Netlist(len(x), tuple(cells[index] for index in TopologicalSorter(reads).static_order()), nets.of(y))


def _cell(cell: Json, nets: _Nets) -> Cell:
    kind, pins = cell["type"], cell["connections"]
    if kind == "CARRY4":
        return _carry(pins, nets)
    if kind == "FDRE":
        return Register(nets.of(pins["D"])[0], nets.of(pins["Q"])[0])
    if kind == "INV":
        return Lut(nets.of(pins["I"]), 0b01, nets.of(pins["O"])[0])
    if kind not in LUT_TYPES and kind != "LUT6_2":
        raise UserError(f"Yosys left a {kind} cell, which has no estimate here. Use synth=vivado.")
    inputs = nets.of([pins[f"I{index}"][0] for index in range(LUT_TYPES.get(kind, 6))])
    table = int(cell["parameters"]["INIT"], 2)
    if kind == "LUT6_2":
        return DualLut(inputs, table, nets.driven(pins.get("O6"))[0], nets.driven(pins.get("O5"))[0])
    return Lut(inputs, table, nets.of(pins["O"])[0])


def _carry(pins: Json, nets: _Nets) -> Carry4:
    # The cell ORs CI with CYINIT, and one of them is always tied low.
    chain, start = (nets.of(pins.get(pin) or ["0"])[0] for pin in ("CI", "CYINIT"))
    return Carry4(
        carry_in=start if chain == ZERO else chain,
        chained=chain not in (ZERO, ONE),
        selects=nets.of(pins["S"]),
        data=nets.of(pins["DI"]),
        sums=nets.driven(pins.get("O"), 4),
        carries=nets.driven(pins.get("CO"), 4),
    )

"""A netlist as one small truth table for each net."""

from collections.abc import Iterator
from functools import lru_cache

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, Cell, DualLut, Lut, Net
from bnn_sweep.support.errors import CheckError

Gate = tuple[tuple[Net, ...], int]  # the nets that matter, and the table over them
DIFFER = 0b0110
NEXT_CARRY = 0b11100100  # of (select, data, carry)


def gates_of(cell: Cell) -> Iterator[tuple[Net, Gate]]:
    if isinstance(cell, Lut):
        yield cell.output, _gate(cell.inputs, cell.table)
    elif isinstance(cell, DualLut):
        yield cell.o6, _gate(cell.inputs, cell.table)
        yield cell.o5, _gate(cell.inputs[:5], cell.table & 0xFFFFFFFF)
    elif isinstance(cell, Carry4):
        carry = cell.carry_in
        for select, data, total, carry_out in zip(cell.selects, cell.data, cell.sums, cell.carries, strict=True):
            yield total, _gate((select, carry), DIFFER)
            yield carry_out, _gate((select, data, carry), NEXT_CARRY)
            carry = carry_out
    else:
        raise CheckError("The circuit cannot be proved while it has registers.")


def _gate(inputs: tuple[Net, ...], table: int) -> Gate:
    pins, table = _pins_that_matter(tuple([min(net, FIRST_INPUT) for net in inputs]), table)
    return tuple([inputs[pin] for pin in pins]), table


@lru_cache(1 << 14)
def _pins_that_matter(ties: tuple[int, ...], table: int) -> tuple[tuple[int, ...], int]:
    """`ties` are 0 or 1 for a pin that is tied to that constant."""
    rows, pins = [table >> row & 1 for row in range(1 << len(ties))], []
    for tie in ties:
        low, high = rows[0::2], rows[1::2]
        pins.append(tie == FIRST_INPUT and low != high)
        # A pin that stays moves to the top, so that the next is lowest.
        rows = low + high if pins[-1] else high if tie == 1 else low
    kept = tuple(pin for pin, matters in enumerate(pins) if matters)
    table = sum(value << row for row, value in enumerate(rows))
    if len(kept) == len(ties):
        return kept, table
    # Tying one pin may have freed another.
    inner, table = _pins_that_matter((FIRST_INPUT,) * len(kept), table)
    return tuple(kept[pin] for pin in inner), table

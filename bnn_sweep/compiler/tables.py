"""Truth tables as integers: bit `Σ inputs[i] << i` is the output."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from bnn_sweep.ir.netlist import Lut, evaluate_cell

BUFFER, XOR = 0b10, 0b0110
MUX = 0b11001010  # of (if false, if true, select)


def always(inputs: int) -> int:
    return (1 << (1 << inputs)) - 1


def table_of(outputs: Iterable[int]) -> int:
    return sum(output << row for row, output in enumerate(outputs))


@cache
def variables(inputs: int) -> tuple[int, ...]:
    """The table of each input by itself."""
    return tuple(table_of(row >> pin & 1 for row in range(1 << inputs)) for pin in range(inputs))


def compose(table: int, pins: Sequence[int], inputs: int) -> int:
    """The table of a LUT whose pins are themselves tables over common inputs."""
    return evaluate_cell(Lut((), table, 0), list(pins), always(inputs))[0]


@lru_cache(1 << 16)
def rewire(table: int, pins: tuple[int, ...], inputs: int) -> int:
    """Feed each pin from source `pin // 2`, inverted if `pin` is odd. Source 0 is false, and i + 1 is input i."""
    sources = (0, *variables(inputs))
    return compose(table, [sources[pin >> 1] ^ always(inputs) * (pin & 1) for pin in pins], inputs)


@lru_cache(1 << 16)
def trim(table: int, inputs: int) -> tuple[tuple[int, ...], int]:
    """The inputs that matter, and the table over those alone."""
    masks = enumerate(variables(inputs))
    kept = tuple(pin for pin, high in masks if (table & high) >> (1 << pin) != table & ~high)
    if len(kept) == inputs:
        return kept, table
    pins = tuple(2 * kept.index(pin) + 2 if pin in kept else 0 for pin in range(inputs))
    return kept, rewire(table, pins, len(kept))


def weighted_sums(weights: Iterable[int], constant: int) -> list[int]:
    """The sum at each row of a table."""
    sums = [constant]
    for weight in weights:
        sums += [total + weight for total in sums]
    return sums


@lru_cache(1 << 14)
def digit_table(weights: tuple[int, ...], constant: int, digit: int) -> int:
    return table_of(total >> digit & 1 for total in weighted_sums(weights, constant))


@lru_cache(1 << 14)
def at_least_table(weights: tuple[int, ...], bound: int) -> int:
    return table_of(total >= bound for total in weighted_sums(weights, 0))

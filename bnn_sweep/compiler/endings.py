"""The ways in which a heap can end, and the partial plans that the planner weighs.

Counters shrink a column, earliest bits first, and what they leave joins the ending.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import exp
from typing import Any, NamedTuple

from bnn_sweep.compiler.logic import LUT_LEVEL_NS, TYPICAL_WIRE_NS
from bnn_sweep.ir.timing import CHAIN_TO_CARRY_NS, PIN_TO_CARRY_NS, PIN_TO_SUM_NS

Times = tuple[float, ...]
HALVING_NS = 1.17  # a level of LUTs halves a heap, so log(Σ exp(time / this)) foretells when it will be done


class Leave(Enum):
    """What becomes of the bits that counters leave in a column."""

    OPEN = auto()  # they join a group that goes on in the next column
    LUT = auto()  # they close a group, whose carries go back on the heap
    CHAIN = auto()  # they close a group, as a position of the carry chain
    KEEP = auto()  # they are part of the result


class Draft(NamedTuple):
    """A plan so far. Its `columns` and `constant` are from the current column up; with no columns it is complete."""

    luts: float
    columns: tuple[Times, ...]
    constant: int
    bits: int
    lateness: float  # Σ exp(time / HALVING_NS)
    group: Times = ()
    carry: int = 0  # the most that the ending so far carries into this column
    positions: int = 0
    done_at: float = 0.0
    steps: tuple = ()  # (last step, steps before it)

    def leave(self, step: Leave, luts: float, carries: Iterable[float] = (), **changes: Any) -> "Draft":
        """Move to the next column. `carries` join it and those above, one each."""
        columns, bits = [*self.columns[1:], ()], self.bits - len(self.columns[0])
        for place, time in enumerate(carries):
            columns[place], bits = tuple(sorted([*columns[place], time])), bits + 1
        after = Draft(self.luts + luts, tuple(columns), self.constant >> 1, bits, *self[4:9], (step, self.steps))
        return after._replace(**changes)

    def on_chain(self, group: Times, exit_ns: float) -> float:
        hop = CHAIN_TO_CARRY_NS if self.positions and self.positions % 4 == 0 else 0.0
        return max(self.done_at + hop, max(group, default=0.0) + LUT_LEVEL_NS + exit_ns)


def lateness(times: Iterable[float]) -> float:
    return sum([exp(time / HALVING_NS) for time in times])


@dataclass(frozen=True)
class Comparison:
    """Is the sum zero or more? Groups of bits keep only what they carry on, so no low digit is built."""

    has_chains: bool
    lut_inputs: int

    def ways_on(self, draft: Draft, column: int) -> Iterator[Draft]:
        low = draft.columns[0]
        group = draft.group + low
        if len(group) > self.lut_inputs - (draft.positions > 0):
            return
        if draft.bits == len(low):
            done_at = draft.on_chain(group, PIN_TO_CARRY_NS if draft.positions else 0.0)
            yield draft.leave(Leave.OPEN, 1, columns=(), done_at=done_at)
            return
        carry = draft.carry + len(low) + (draft.constant & 1) >> 1
        others = max(0.0, draft.lateness - lateness(group))
        if not draft.positions:
            is_wire = len(group) == 1 or not carry
            digits = [max(group, default=0.0) + LUT_LEVEL_NS * (not is_wire)] * carry.bit_length()
            two_to_a_site = self.has_chains and len(group) < self.lut_inputs
            luts = 0 if is_wire else (len(digits) + 1) // 2 if two_to_a_site else len(digits)
            yield draft.leave(Leave.LUT, luts, digits, group=(), carry=0, lateness=others + lateness(digits))
            if is_wire:
                return
        yield draft.leave(Leave.OPEN, 0, group=group, carry=carry)
        if self.has_chains and group and carry <= 1:
            chain = {"positions": draft.positions + 1, "done_at": draft.on_chain(group, PIN_TO_CARRY_NS)}
            left = others + lateness([max(group) + PIN_TO_CARRY_NS])
            yield draft.leave(Leave.CHAIN, 1, (), group=(), carry=carry, lateness=left, **chain)


@dataclass(frozen=True)
class Number:
    """The sum's lowest digits, from an adder on the carry chain or, once few bits are left, straight from LUTs."""

    has_chains: bool
    lut_inputs: int
    width: int

    def ways_on(self, draft: Draft, column: int) -> Iterator[Draft]:
        low, end = draft.columns[0], {"columns": ()} if column + 1 == self.width else {}
        height = len(low) + (draft.constant & 1)
        if not draft.positions and len(low) > 1 and draft.bits <= self.lut_inputs:
            digits = self.width - column
            luts = digits / 2 + 0.3 * (digits % 2) if self.has_chains and draft.bits < self.lut_inputs else digits
            done_at = max(draft.done_at, max(max(each) for each in draft.columns if each) + LUT_LEVEL_NS)
            yield draft.leave(Leave.LUT, luts, (), columns=(), done_at=done_at)
        if not draft.positions and len(low) <= 1:
            # A bit plus one is its complement, and carries the bit itself.
            yield draft.leave(Leave.KEEP, 0, low if height == 2 else (), done_at=max([draft.done_at, *low]), **end)
        if self.has_chains and (height <= 2 if draft.positions else 2 <= height <= 3):
            done_at = draft.on_chain(low, PIN_TO_SUM_NS + TYPICAL_WIRE_NS)
            yield draft.leave(Leave.CHAIN, bool(low), (), positions=draft.positions + 1, done_at=done_at, **end)


@dataclass(frozen=True)
class TwoRows:
    """At most two bits in each column, with no adder to wait for. Each costs a LUT in every one of its readers."""

    readers: int

    def ways_on(self, draft: Draft, column: int) -> Iterator[Draft]:
        low = draft.columns[0]
        if len(low) <= 2:
            end = {"columns": ()} if draft.bits == len(low) else {}
            yield draft.leave(Leave.KEEP, self.readers * len(low), (), done_at=max([draft.done_at, *low]), **end)


Ending = Comparison | Number | TwoRows

"""Plans how a heap of bits is reduced: a beam search for the least `LUTs + rate × delay`.

Columns are taken from the lowest up. Counters shrink a column, earliest bits first, and what they leave joins
the ending. In an exact sum the ending is an adder. In a comparison it is a row of groups, each a LUT that keeps
only what its bits carry into the next column.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

from bnn_sweep.compiler.counters import GENERIC_SHAPES, XILINX_SHAPES, Shape
from bnn_sweep.compiler.logic import LUT_LEVEL_NS
from bnn_sweep.ir.timing import CHAIN_TO_CARRY_NS, PIN_TO_CARRY_NS, PIN_TO_SUM_NS

Times = tuple[float, ...]
TALL = 11  # a column of this height is worth only the widest counters
HALVING_NS = 1.17  # a level of LUTs halves a heap, so log(Σ exp(time / this)) foretells when it will be done


class Leave(Enum):
    """What becomes of the bits that counters leave in a column."""

    OPEN = auto()  # they join a group that goes on in the next column
    LUT = auto()  # they close a group, whose carries go back on the heap
    CHAIN = auto()  # they close a group, as a position of the carry chain
    DIGIT = auto()  # at most one is left, and it is a digit of the sum


Step = Shape | Leave


@dataclass(frozen=True)
class Search:
    has_chains: bool
    lut_inputs: int
    rate: float  # the LUTs that a nanosecond is worth
    beam: int


class _State(NamedTuple):
    luts: int
    columns: tuple[Times, ...]  # from the current one up
    constant: int  # likewise
    bits: int
    lateness: float  # Σ exp(time / HALVING_NS)
    group: Times = ()
    carry: int = 0  # the most that the ending so far carries into this column
    positions: int = 0
    done_at: float = 0.0
    steps: tuple = ()  # (last step, steps before it)


@lru_cache(1024)
def plan(columns: tuple[Times, ...], constant: int, width: int | None, search: Search) -> tuple[Step, ...]:
    """The steps that sum the bits and the constant to `width` digits, or with no width compare them with zero.

    A column lists its bits' times in rising order.
    """
    shapes = XILINX_SHAPES if search.has_chains else GENERIC_SHAPES
    times = [time for column in columns for time in column]
    states, finished = [_State(0, (*columns, (), ()), constant, len(times), _lateness(times))], []
    column = 0
    while states:
        by_height = defaultdict(list)
        for state in states:
            by_height[len(state.columns[0])].append(state)
        states, column = [], column + 1
        while by_height:
            height = max(by_height)
            fitting = [shape for shape in shapes if _suits(shape, height, shapes[0])]
            for state in _best(by_height.pop(height), search, search.beam if height < 2 * TALL else 1):
                for shape in fitting:
                    if shape.twos <= len(state.columns[1]):
                        by_height[height - shape.ones + 1].append(_count(state, shape))
                for after in _compare(state, search) if width is None else _add(state, search):
                    is_done = not after.columns if width is None else column == width
                    (finished if is_done else states).append(after)
    link, steps = min(finished, key=lambda state: state.luts + search.rate * state.done_at).steps, []
    while link:
        step, link = link
        steps.append(step)
    return tuple(reversed(steps))


def _suits(shape: Shape, height: int, widest: Shape) -> bool:
    if height >= TALL:
        return shape.ones >= widest.ones - (widest.ones > 3)
    return shape.ones <= height and (shape.ones > 2 or height == 2)


def _lateness(times: Times | list[float]) -> float:
    return sum([exp(time / HALVING_NS) for time in times])


def _best(states: list[_State], search: Search, beam: int) -> list[_State]:
    """The most promising states, and one with no open group, from which there is always a way on."""
    if len(states) == 1:
        return states
    per_bit = 0.55 if search.has_chains else 2.0
    by_promise = {}
    for state in states:
        to_come = per_bit * state.bits + 0.2 * len(state.group) + 0.2 * (state.carry + (state.constant & 1))
        delay = HALVING_NS * log(state.lateness + 1)
        by_promise[round(state.luts + to_come + search.rate * delay, 6)] = state
    ranked = [state for _, state in sorted(by_promise.items(), key=itemgetter(0))]
    if all(state.group for state in ranked[:beam]):
        return ranked[:beam] + [state for state in (*ranked, *states) if not state.group][:1]
    return ranked[:beam]


def _count(state: _State, shape: Shape) -> _State:
    low, middle, high, *above = state.columns
    taken = low[: shape.ones] + middle[: shape.twos]
    start = max(taken)
    digits = [start + delay for delay in shape.delays]
    columns = (
        tuple(sorted([*low[shape.ones :], digits[0]])),
        tuple(sorted([*middle[shape.twos :], digits[1]])),
        tuple(sorted([*high, *digits[2:]])),
        *above,
    )
    constant = state.constant & ~1 if shape.has_room else state.constant
    bits = state.bits - len(taken) + len(digits)
    lateness = state.lateness - _lateness(taken) + _lateness(digits)
    return _State(state.luts + shape.luts, columns, constant, bits, lateness, *state[5:9], (shape, state.steps))


def _next_column(state: _State, step: Leave, luts: int, **changes: object) -> _State:
    columns, bits = (*state.columns[1:], ()), state.bits - len(state.columns[0])
    after = _State(state.luts + luts, columns, state.constant >> 1, bits, *state[4:9], (step, state.steps))
    return after._replace(**changes)  # type: ignore[arg-type]


def _on_chain(state: _State, group: Times, exit_ns: float) -> float:
    hop = CHAIN_TO_CARRY_NS if state.positions and state.positions % 4 == 0 else 0.0
    return max(state.done_at + hop, max(group, default=0.0) + LUT_LEVEL_NS + exit_ns)


def _compare(state: _State, search: Search) -> Iterator[_State]:
    low = state.columns[0]
    group = state.group + low
    if len(group) > search.lut_inputs - (state.positions > 0):
        return
    carry = state.carry + len(low) + (state.constant & 1) >> 1
    if state.bits == len(low):
        done_at = _on_chain(state, group, PIN_TO_CARRY_NS if state.positions else 0.0)
        yield _next_column(state, Leave.OPEN, 1, columns=(), done_at=done_at)
        return
    others = max(0.0, state.lateness - _lateness(group))
    if not state.positions:
        is_wire = len(group) == 1 or not carry
        digits = [max(group, default=0.0) + LUT_LEVEL_NS * (not is_wire)] * carry.bit_length()
        two_to_a_site = search.has_chains and len(group) < search.lut_inputs
        luts = 0 if is_wire else (len(digits) + 1) // 2 if two_to_a_site else len(digits)
        after = _next_column(state, Leave.LUT, luts, group=(), carry=0, lateness=others + _lateness(digits))
        columns = [tuple(sorted([*column, *digits[i : i + 1]])) for i, column in enumerate(after.columns)]
        yield after._replace(columns=tuple(columns), bits=after.bits + len(digits))
        if is_wire:
            return
    yield _next_column(state, Leave.OPEN, 0, group=group, carry=carry)
    if search.has_chains and group and carry <= 1:
        done_at = _on_chain(state, group, PIN_TO_CARRY_NS)
        closed = {"group": (), "carry": carry, "positions": state.positions + 1, "done_at": done_at}
        yield _next_column(state, Leave.CHAIN, 1, lateness=others + _lateness([max(group) + 0.5]), **closed)


def _add(state: _State, search: Search) -> Iterator[_State]:
    low = state.columns[0]
    height = len(low) + (state.constant & 1)
    if not state.positions and height <= 1:
        yield _next_column(state, Leave.DIGIT, 0, done_at=max([state.done_at, *low]))
    elif search.has_chains and height <= (2 if state.positions else 3):
        done_at = _on_chain(state, low, PIN_TO_SUM_NS)
        yield _next_column(state, Leave.CHAIN, bool(low), positions=state.positions + 1, done_at=done_at)
    elif len(low) == 1:
        # A bit plus one is its complement, and carries the bit itself.
        after = _next_column(state, Leave.DIGIT, 0, done_at=max(state.done_at, *low))
        yield after._replace(columns=(tuple(sorted(after.columns[0] + low)), *after.columns[1:]), bits=state.bits)

"""Plans how a heap of bits is reduced: a beam search, from the lowest column up, for the least LUTs + rate × delay."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from math import log

from bnn_sweep.compiler.counters import Shape
from bnn_sweep.compiler.endings import HALVING_NS, Draft, Ending, Leave, Times, lateness

Step = Shape | Leave
TALL = 11  # a column of this height is worth only the widest counters


@dataclass(frozen=True)
class Search:
    shapes: tuple[Shape, ...]  # the widest first
    rate: float  # the LUTs that a nanosecond is worth
    beam: int


@lru_cache(1024)
def plan(columns: tuple[Times, ...], constant: int, ending: Ending, search: Search) -> tuple[Step, ...]:
    """A column lists its bits' times in rising order. A `Leave` among the steps moves on to the next column."""
    times = [time for column in columns for time in column]
    drafts = [Draft(0, (*columns, (), ()), constant, len(times), lateness(times))]
    complete: list[Draft] = []
    column = 0
    while drafts:
        by_height = defaultdict(list)
        for draft in drafts:
            by_height[len(draft.columns[0])].append(draft)
        drafts = []
        while by_height:
            height = max(by_height)
            shapes = [shape for shape in search.shapes if _suits(shape, height, search.shapes[0])]
            for draft in _best(by_height.pop(height), search, search.beam if height < 2 * TALL else 1):
                for shape in shapes:
                    if shape.twos <= len(draft.columns[1]):
                        by_height[height - shape.ones + 1].append(_count(draft, shape))
                for after in ending.ways_on(draft, column):
                    (drafts if after.columns else complete).append(after)
        column += 1
    link, steps = min(complete, key=lambda draft: draft.luts + search.rate * draft.done_at).steps, []
    while link:
        step, link = link
        steps.append(step)
    return tuple(reversed(steps))


def _suits(shape: Shape, height: int, widest: Shape) -> bool:
    if height >= TALL:
        return shape.ones >= widest.ones - (widest.ones > 3)
    return shape.ones <= height and (shape.ones > 2 or height == 2)


def _best(drafts: list[Draft], search: Search, beam: int) -> list[Draft]:
    """The most promising drafts, and one with no open group, from which there is always a way on."""
    if len(drafts) == 1:
        return drafts
    per_bit = 1.1 * search.shapes[0].luts_per_bit
    by_promise = {}
    for draft in drafts:
        to_come = per_bit * draft.bits + 0.2 * (len(draft.group) + draft.carry + (draft.constant & 1))
        delay = HALVING_NS * log(draft.lateness + 1)
        by_promise[round(draft.luts + to_come + search.rate * delay, 6)] = draft
    ranked = [by_promise[promise] for promise in sorted(by_promise)]
    if all(draft.group for draft in ranked[:beam]):
        return ranked[:beam] + [draft for draft in (*ranked, *drafts) if not draft.group][:1]
    return ranked[:beam]


def _count(draft: Draft, shape: Shape) -> Draft:
    low, middle, high, *above = draft.columns
    taken = low[: shape.ones] + middle[: shape.twos]
    start = max(taken)
    digits = [start + delay for delay in shape.delays]
    columns = (
        tuple(sorted([*low[shape.ones :], digits[0]])),
        tuple(sorted([*middle[shape.twos :], digits[1]])),
        tuple(sorted([*high, *digits[2:]])),
        *above,
    )
    constant = draft.constant & ~1 if shape.has_room else draft.constant
    bits = draft.bits - len(taken) + len(digits)
    late = draft.lateness - lateness(taken) + lateness(digits)
    return Draft(draft.luts + shape.luts, columns, constant, bits, late, *draft[5:9], (shape, draft.steps))

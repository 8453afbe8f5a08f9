"""From a layer's weights to one heap for each neuron, with what they have in common counted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bnn_sweep.compiler.copies import READERS_PER_COPY
from bnn_sweep.compiler.counters import FAST_SIX, FULL_ADDER, SEVEN, SIX, Shape, count
from bnn_sweep.compiler.heap import Heap
from bnn_sweep.compiler.logic import TYPICAL_WIRE_NS, Logic
from bnn_sweep.compiler.planner import Search
from bnn_sweep.compiler.reference import find_reference
from bnn_sweep.compiler.sharing import find_groups
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.certificate import Lit, Sum, Term
from bnn_sweep.ir.layers import CountingLayer
from bnn_sweep.ir.timing import wire_ns

# Each wave is one level of shared counters: the shapes to look for in turn, with the users that make one pay.
Wave = tuple[tuple[Shape, int], ...]
WAVES: dict[tuple[str, str], tuple[Wave, ...]] = {
    ("xilinx7", "area"): (((SEVEN, 2), (SIX, 2)), ((SEVEN, 2), (SIX, 2), (FULL_ADDER, 3))),
    ("xilinx7", "delay"): (((FAST_SIX, 2),), ((FAST_SIX, 2), (FULL_ADDER, 2))),
    ("generic", "area"): (((FULL_ADDER, 2),),) * 5,
    ("generic", "delay"): (((FULL_ADDER, 2),),) * 3,
}


@dataclass(frozen=True)
class Matches:
    """Each neuron's matches as `constants + weights @ nets`, where the nets are distinct and not constant."""

    nets: Integers
    weights: Integers
    constants: Integers

    @classmethod
    def of(cls, layer: CountingLayer, neurons: Sequence[int], literals: Sequence[Lit]) -> "Matches":
        weights, inputs = layer.weights[neurons].astype(np.int32), np.array(literals, np.int64)[layer.inputs]
        constants = np.count_nonzero(weights < 0, axis=1) + weights @ (inputs & 1)
        nets, places = np.unique(inputs >> 1, return_inverse=True)
        merged = np.zeros((len(nets), len(weights)), np.int32)
        np.add.at(merged, places, (weights * (1 - 2 * (inputs & 1))).T.astype(np.int32))
        matters = (nets > 0) & merged.any(axis=1)
        return cls(nets[matters], merged[matters].T, constants)


def terms_of(nets: Integers, row: Integers) -> list[Term]:
    return list(zip((2 * nets[row != 0]).tolist(), row[row != 0].tolist(), strict=True))


def build_heaps(logic: Logic, nets: Integers, weights: Integers, search: Search) -> list[Heap]:
    """Heaps whose values are `weights @ nets`."""
    reference = find_reference(weights) if len(weights) > 2 and len(nets) else None
    if reference is None:
        heaps = [Heap(logic, terms_of(nets, row)) for row in weights]
        share_counters(logic, heaps)
        return heaps
    heaps = [Heap(logic, terms_of(nets, row)) for row in reference.rest]
    share_counters(logic, heaps)
    common = _count_reference(logic, terms_of(nets, reference.row), int(np.count_nonzero(reference.signs)), search)
    for heap, sign in zip(heaps, reference.signs.tolist(), strict=True):
        if sign:
            heap.put_heap(common, sign)
    return heaps


def _count_reference(logic: Logic, terms: list[Term], readers: int, search: Search) -> Heap:
    # Every neuron waits for this one sum, so its delay is worth as much as all of theirs.
    urgent = replace(search, rate=search.rate * readers)
    if logic.options.optimize == "delay":
        common = Heap(logic, terms)
        common.shrink(readers, urgent)
    else:
        positive = tuple((literal + (weight < 0), abs(weight)) for literal, weight in terms)
        total = Heap(logic, positive)
        digits = total.digits(sum(weight for _, weight in positive).bit_length(), urgent)
        common = Heap(logic, constant=sum(weight for _, weight in terms if weight < 0))
        common.put_sum(logic.record(Sum(positive, tuple(digits), tuple(total.uses))), 1)
    _load(logic, [literal for column in common.columns.values() for literal in column], readers)
    return common


def share_counters(logic: Logic, heaps: Sequence[Heap]) -> None:
    """Replace bits that several heaps have in one column by the digits of one counter."""
    if len(heaps) < 2:
        return
    for wave in WAVES[logic.options.target, logic.options.optimize]:
        made = []
        for column in sorted({column for heap in heaps for column in heap.columns}):
            for shape, least_users in wave:
                for group in list(find_groups([heap.columns[column] for heap in heaps], shape.ones, least_users)):
                    identity = count(logic, shape, sorted(group.literals, key=logic.time))
                    _load(logic, logic.sums[identity].digits, 2 * len(group.users))
                    for user, complemented in group.users:
                        for literal in group.literals:
                            heaps[user].columns[column].remove(literal ^ complemented)
                        heaps[user].constant += shape.ones * complemented << column
                        made.append((heaps[user], identity, (-1 if complemented else 1) << column))
        for heap, identity, factor in made:
            heap.put_sum(identity, factor)


def _load(logic: Logic, literals: Sequence[Lit], pins: int) -> None:
    """Tell the planner of the wires that many readers make slow."""
    pins = min(pins, 2 * READERS_PER_COPY) if logic.options.optimize == "delay" else pins
    for literal in literals:
        logic.settles(literal, logic.time(literal) + wire_ns(pins) - TYPICAL_WIRE_NS)

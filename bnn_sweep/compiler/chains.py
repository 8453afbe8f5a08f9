"""Carry chains: the comparison that ends a neuron, and the adder that ends an exact sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from bnn_sweep.compiler.logic import TYPICAL_WIRE_NS, Logic, as_literal, simplify
from bnn_sweep.compiler.tables import BUFFER, XOR, at_least_table
from bnn_sweep.ir.certificate import FALSE, TRUE, Lit, Sum, Term
from bnn_sweep.ir.netlist import ONE, ZERO, Carry4, Net
from bnn_sweep.ir.timing import CHAIN_TO_CARRY_NS, PIN_TO_CARRY_NS, PIN_TO_SUM_NS

Position = tuple[Net, Net]  # select and data


@dataclass(frozen=True)
class Stage:
    """A step of a comparison: do the terms, plus `carry_weight` if the step before held, reach `bound`?"""

    terms: tuple[Term, ...]
    carry_weight: int
    bound: int

    @property
    def literals(self) -> list[Lit]:
        return [literal for literal, _ in self.terms]

    def table(self, carry: int) -> int:
        weights = tuple([weight for _, weight in self.terms])
        return at_least_table(weights, self.bound - carry * self.carry_weight)


def chain(logic: Logic, carry_in: Net, positions: Sequence[Position]) -> tuple[list[Lit], list[Lit]]:
    """Lay positions along as many CARRY4s as they need. Return each one's sum and carry.

    Where two outputs are equal or complementary, only the first is read: Yosys would rewire the other to it, at
    times through an inverter.
    """
    sums: list[Lit] = []
    carries: list[Lit] = []
    entry, carry = logic.times[carry_in], literal_of(carry_in)
    carry_outside = None  # the same carry, once it has left the chain as a sum
    for start in range(0, len(positions), 4):
        selects, data = zip(*[*positions[start : start + 4], *[(ZERO, ZERO)] * 3][:4], strict=True)
        sum_nets, carry_nets = [], []
        for select, datum in zip(selects, data, strict=True):
            entry = max(entry, logic.times[select] - TYPICAL_WIRE_NS)
            sum_nets.append(logic.new_net(entry + PIN_TO_SUM_NS + TYPICAL_WIRE_NS))
            carry_nets.append(logic.new_net(entry + PIN_TO_CARRY_NS + TYPICAL_WIRE_NS))
            if carry <= TRUE:
                sums.append(literal_of(select) ^ carry)
            else:
                sums.append(carry_outside ^ select if carry_outside and select <= ONE else 2 * sum_nets[-1])
            if select != ONE:
                carry = literal_of(datum) if select == ZERO else 2 * carry_nets[-1]
            carry_outside = sums[-1] ^ 1 if select == ONE else None
            carries.append(carry)
        logic.cells.append(Carry4(carry_in, start > 0, selects, data, tuple(sum_nets), tuple(carry_nets), logic.part))
        carry_in, entry = carry_nets[-1], entry + CHAIN_TO_CARRY_NS
    return sums[: len(positions)], carries[: len(positions)]


def literal_of(net: Net) -> Lit:
    return TRUE if net == ONE else 2 * net


def cascade(logic: Logic, stages: Sequence[Stage]) -> Lit:
    """The last stage's answer, with one LUT feeding the next."""
    carry = FALSE
    for stage in stages:
        table = stage.table(0) | stage.table(1) << (1 << len(stage.terms))
        carry = logic.lut([*stage.literals, carry], table)
    return carry


def compare(logic: Logic, stages: Sequence[Stage]) -> Lit:
    """The last stage's answer, with one LUT site each: six terms in the first, and five in the others."""
    stages = _deciding(stages)
    if len(stages) == 1 or not logic.has_chains:
        return cascade(logic, stages)
    positions = [(logic.own_lut(stages[0].literals, stages[0].table(0)), ZERO)]
    for stage in stages[1:]:
        without, with_carry = stage.table(0), stage.table(1)
        positions.append((logic.own_lut(stage.literals, without ^ with_carry), logic.own_lut(stage.literals, without)))
    # Idle positions go first, so that the answer leaves by the last carry.
    return chain(logic, ONE, [(ONE, ZERO)] * (-len(positions) % 4) + positions)[1][-1]


def _deciding(stages: Sequence[Stage]) -> list[Stage]:
    """Leave out the stages that constants have emptied, so that no select is constant."""
    kept: list[Stage] = []
    for stage in stages:
        first = as_literal(simplify(kept[0].literals, kept[0].table(0))) if len(kept) == 1 else None
        passes_on = as_literal(simplify(stage.literals, stage.table(0) ^ stage.table(1)))
        if not kept or passes_on == FALSE:
            kept = [stage]
        elif first in (FALSE, TRUE):
            kept = [Stage(stage.terms, 0, stage.bound - (first == TRUE) * stage.carry_weight)]
        elif passes_on != TRUE:
            kept.append(stage)
    return kept


def add(logic: Logic, columns: Sequence[Sequence[Lit]]) -> tuple[list[Lit], list[int]]:
    """Add columns of up to two bits, or three in the first. Return the digits and each column's identity."""
    carry = columns[0][2] if len(columns[0]) == 3 else FALSE
    pairs = [(*column, FALSE, FALSE)[:2] for column in columns]
    # Inverting every input of an adder inverts every output, so the carry-in never needs an inverter.
    flip = carry & 1
    positions = [(logic.own_lut(pair, XOR), logic.own_lut([min(pair) ^ flip], BUFFER)) for pair in pairs]
    sums, carries = chain(logic, carry >> 1, positions)
    digits, identities = [literal ^ flip for literal in sums], []
    for pair, digit, carry_out in zip(pairs, digits, carries, strict=True):
        terms = tuple((literal, 1) for literal in (*pair, carry))
        carry = carry_out ^ flip
        identities.append(logic.record(Sum(terms, (digit, carry))))
    return digits, identities

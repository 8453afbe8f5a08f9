"""Signals that depend on six bits of `x` or fewer: each is one LUT on those bits, however it was written."""

from collections.abc import Callable, Sequence

from bnn_sweep.compiler.logic import Function, Logic, simplify
from bnn_sweep.compiler.tables import BUFFER, always, compose, rewire, table_of
from bnn_sweep.ir.certificate import Lit, Term
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.ir.netlist import FIRST_INPUT, ZERO, Net


class SmallCones:
    def __init__(self, logic: Logic, input_width: int) -> None:
        self._logic = logic
        inputs = range(FIRST_INPUT, FIRST_INPUT + input_width)
        self._cones: dict[Net, Function] = {ZERO: ((), 0)} | {net: ((net,), BUFFER) for net in inputs}

    def table(self, literals: Sequence[Lit], table: int) -> Lit:
        """A truth-table neuron."""
        literal = self._flatten(literals, lambda pins, inputs: compose(table, pins, inputs))
        return self._logic.lut(literals, table) if literal is None else literal

    def at_least(self, terms: Sequence[Term], bound: int) -> Lit | None:
        """A threshold neuron, or None if its cone is not small."""

        def tabulate(pins: list[int], inputs: int) -> int:
            weighted = [(pin, weight) for pin, (_, weight) in zip(pins, terms, strict=True)]
            totals = (sum(weight for pin, weight in weighted if pin >> row & 1) for row in range(1 << inputs))
            return table_of(total >= bound for total in totals)

        return self._flatten([literal for literal, _ in terms], tabulate)

    def _flatten(self, literals: Sequence[Lit], tabulate: Callable[[list[int], int], int]) -> Lit | None:
        support: set[Net] = set()
        for literal in literals:
            if literal >> 1 not in self._cones:
                return None
            support.update(self._cones[literal >> 1][0])
            if len(support) > TABLE_INPUTS:
                return None
        inputs, pins = sorted(support), []
        for literal in literals:
            nets, table = self._cone(literal)
            pins.append(rewire(table, tuple(2 * inputs.index(net) + 2 for net in nets), len(inputs)))
        nets, table = simplify([2 * net for net in inputs], tabulate(pins, len(inputs)))
        made = self._logic.lut([2 * net for net in nets], table)
        self._cones.setdefault(made >> 1, (nets, _inverted_if(made & 1, table, len(nets))))
        return made

    def _cone(self, literal: Lit) -> Function:
        nets, table = self._cones[literal >> 1]
        return nets, _inverted_if(literal & 1, table, len(nets))


def _inverted_if(inverted: int, table: int, inputs: int) -> int:
    return table ^ always(inputs) * inverted

"""A weighted sum as a heap of bits, and its reduction to a binary number or to a comparison."""

from collections import defaultdict
from collections.abc import Iterable

from bnn_sweep.compiler.chains import Stage, add, compare
from bnn_sweep.compiler.counters import FAST_SIX, HALF_ADDER, Shape, count
from bnn_sweep.compiler.endings import Comparison, Ending, Leave, Number, TwoRows
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.planner import Search, Step, plan
from bnn_sweep.compiler.tables import digit_table
from bnn_sweep.ir.certificate import FALSE, TRUE, Lit, Sum, Term, Use
from bnn_sweep.ir.layers import TABLE_INPUTS

TIME_GRID_NS = 0.05  # heaps that differ by less share a plan
TALLEST_PLANNED = 1000


class Heap:
    """The value `constant + Σ columns[c] × 2**c`. `uses` lists the identities that have rewritten it."""

    def __init__(self, logic: Logic, terms: Iterable[Term] = (), constant: int = 0) -> None:
        self.logic = logic
        self.columns: dict[int, list[Lit]] = defaultdict(list)
        self.constant = constant
        self.uses: list[Use] = []
        for literal, weight in terms:
            self.put(literal, weight)

    def put(self, literal: Lit, weight: int) -> None:
        if weight < 0:
            literal, weight, self.constant = literal ^ 1, -weight, self.constant + weight
        if literal <= TRUE:
            self.constant += literal * weight
            return
        for column in range(weight.bit_length()):
            if weight >> column & 1:
                self.columns[column].append(literal)

    def put_sum(self, identity: int, factor: int) -> None:
        """Add a multiple of a sum's digits, in place of that multiple of its terms."""
        self.uses.append((identity, factor))
        for digit, literal in enumerate(self.logic.sums[identity].digits):
            self.put(literal, factor << digit)

    def put_heap(self, other: "Heap", factor: int) -> None:
        self.uses += [(identity, factor * times) for identity, times in other.uses]
        self.constant += factor * other.constant
        for column, literals in other.columns.items():
            for literal in literals:
                self.put(literal, factor << column)

    def at_least(self, bound: int, search: Search) -> Lit:
        """Use the heap up, to tell whether its value reaches the bound."""
        self.constant -= bound
        stages: list[Stage] = []
        group: list[Term] = []
        start = column = carry_weight = 0
        for step in self._plan(Comparison(self.logic.has_chains, self.logic.lut_inputs), search):
            if isinstance(step, Shape):
                self._count(step, column)
                continue
            group += [(literal, 1 << column) for literal in self.columns.pop(column, ())]
            column += 1
            if step is not Leave.OPEN:
                low = self.constant % (1 << column)
                self.constant -= low
                if step is Leave.CHAIN:
                    stages.append(Stage(tuple(group), carry_weight, (1 << column) - low))
                    carry_weight = 1 << column
                else:
                    # Only the proof reads the digits that stay in the group's own columns.
                    for place, carry in enumerate(self._add_in_luts(group, low, start)[column - start :], column):
                        self.columns[place].append(carry)
                group, start = [], column
        return compare(self.logic, [*stages, Stage(tuple(group), carry_weight, -self.constant)])

    def digits(self, width: int, search: Search) -> list[Lit]:
        """Use the heap up, to give its value modulo `2**width`."""
        digits: list[Lit] = []
        rows: list[list[Lit]] = []
        column = 0
        for step in self._plan(Number(self.logic.has_chains, self.logic.lut_inputs, width), search):
            if isinstance(step, Shape):
                self._count(step, column)
                continue
            if step is Leave.LUT:
                rest = [(bit, 1 << place) for place in range(column, width) for bit in self._take(place, TABLE_INPUTS)]
                return digits + self._add_in_luts(rest, self.constant % (1 << width), column, width)[: width - column]
            if step is Leave.KEEP and self.columns[column] and self.constant >> column & 1:
                self._count(HALF_ADDER, column)
            bits = self._take_one(column) + self._take(column, 3)
            if step is Leave.KEEP:
                digits.append(bits[0] if bits else FALSE)
            else:
                rows.append(bits)
            column += 1
        if rows:
            upper, identities = add(self.logic, rows)
            self.uses += [(identity, 1 << place) for place, identity in enumerate(identities, len(digits))]
            digits += upper
        return digits

    def shrink(self, readers: int, search: Search) -> None:
        """Leave at most two bits in each column."""
        column = 0
        for step in self._plan(TwoRows(readers), search):
            if isinstance(step, Shape):
                self._count(step, column)
            else:
                column += 1

    def _plan(self, ending: Ending, search: Search) -> tuple[Step, ...]:
        self._thin_out(search)
        used = range(max(self.columns, default=0) + 1)
        times = [sorted(map(self.logic.time, self.columns[column])) for column in used]
        first = min((column[0] for column in times if column), default=0.0)
        grid = tuple(tuple([round((t - first) / TIME_GRID_NS) * TIME_GRID_NS for t in each]) for each in times)
        return plan(grid, self.constant, ending, search)

    def _thin_out(self, search: Search) -> None:
        """Planning takes time in the square of a column's height, so a very tall one first gets plain counters."""
        shape = FAST_SIX if self.logic.has_chains and self.logic.options.optimize == "delay" else search.shapes[0]
        while tall := [column for column, bits in self.columns.items() if len(bits) > TALLEST_PLANNED]:
            bits = self._take(tall[0], len(self.columns[tall[0]]) // shape.ones * shape.ones)
            for start in range(0, len(bits), shape.ones):
                self.put_sum(count(self.logic, shape, bits[start : start + shape.ones]), 1 << tall[0])

    def _take(self, column: int, bits: int) -> list[Lit]:
        ordered = sorted(self.columns[column], key=self.logic.time)
        self.columns[column] = ordered[bits:]
        return ordered[:bits]

    def _take_one(self, column: int) -> list[Lit]:
        """The constant's bit in this column, if it has one."""
        one = self.constant & 1 << column
        self.constant -= one
        return [TRUE] if one else []

    def _count(self, shape: Shape, column: int) -> None:
        ones = (self._take_one(column) if shape.has_room else []) + self._take(column, shape.ones)
        identity = count(self.logic, shape, ones, self._take(column + 1, shape.twos))
        self.uses.append((identity, 1 << column))
        # A digit that came out constant still takes the place that the plan has for it.
        for place, literal in enumerate(self.logic.sums[identity].digits, column):
            self.columns[place].append(literal)

    def _add_in_luts(self, group: list[Term], constant: int, start: int, end: int = 0) -> list[Lit]:
        """The digits of a few bits and a constant, from column `start` up to at least `end`."""
        terms = tuple((literal, weight >> start) for literal, weight in (*group, (TRUE, constant)))
        literals, weights = [literal for literal, _ in group], tuple([weight for _, weight in terms[:-1]])
        places = range(max(end - start, sum(weight for _, weight in terms).bit_length()))
        digits = [self.logic.lut(literals, digit_table(weights, constant >> start, place)) for place in places]
        self.uses.append((self.logic.record(Sum(terms, tuple(digits))), 1 << start))
        return digits

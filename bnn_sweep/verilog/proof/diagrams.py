"""Boolean functions of a few free variables, with `&`, `^` and an `==` that holds only on every input.

Up to twelve variables a function is its whole truth table, as an integer. Beyond that it is a reduced ordered
binary decision diagram, which stays small for comparisons and adders.
"""

from dataclasses import dataclass
from functools import cache
from operator import and_, xor
from typing import Any

Function = Any  # an int or a Diagram, never mixed
LARGEST_TABLE = 12
MOST_STEPS = 2_000_000


class TooLargeError(Exception):
    """A diagram has grown past anything that a correct circuit needs."""


@dataclass(frozen=True)
class Algebra:
    false: Function
    true: Function
    variables: tuple[Function, ...]


def algebra(variables: int) -> Algebra:
    if variables <= LARGEST_TABLE:
        return _tables(variables)
    nodes = _Nodes(variables)
    each = tuple(Diagram(nodes, nodes.node(level, 0, 1)) for level in range(variables))
    return Algebra(Diagram(nodes, 0), Diagram(nodes, 1), each)


def choose(select: Function, if_false: Function, if_true: Function) -> Function:
    """The two choices never meet in one operation, whose diagram could be as large as their product."""
    return if_false ^ (select & if_false) ^ (select & if_true)


@cache
def _tables(variables: int) -> Algebra:
    rows = range(1 << variables)
    columns = tuple(sum((row >> variable & 1) << row for row in rows) for variable in range(variables))
    return Algebra(0, (1 << len(rows)) - 1, columns)


class _Nodes:
    """Node 0 is false and node 1 is true. The others are (level, node if false, node if true), each made once."""

    def __init__(self, levels: int) -> None:
        self._nodes = [(levels, 0, 0), (levels, 1, 1)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[object, int, int], int] = {}

    def node(self, level: int, low: int, high: int) -> int:
        if low == high:
            return low
        number = self._numbers.setdefault((level, low, high), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((level, low, high))
        return number

    def apply(self, operator: Any, one: int, other: int) -> int:
        one, other = sorted((one, other))
        if one == other:
            return one if operator is and_ else 0
        if one == 0:
            return 0 if operator is and_ else other
        if one == 1 and operator is and_:
            return other
        key = operator, one, other
        if key not in self._results:
            if len(self._results) > MOST_STEPS:
                raise TooLargeError
            level = min(self._nodes[one][0], self._nodes[other][0])
            (low, high), (other_low, other_high) = self._branches(one, level), self._branches(other, level)
            branches = self.apply(operator, low, other_low), self.apply(operator, high, other_high)
            self._results[key] = self.node(level, *branches)
        return self._results[key]

    def _branches(self, number: int, level: int) -> tuple[int, int]:
        own_level, low, high = self._nodes[number]
        return (low, high) if own_level == level else (number, number)


@dataclass(frozen=True, slots=True)
class Diagram:
    nodes: _Nodes
    root: int

    def __and__(self, other: "Diagram") -> "Diagram":
        return Diagram(self.nodes, self.nodes.apply(and_, self.root, other.root))

    def __xor__(self, other: "Diagram") -> "Diagram":
        return Diagram(self.nodes, self.nodes.apply(xor, self.root, other.root))

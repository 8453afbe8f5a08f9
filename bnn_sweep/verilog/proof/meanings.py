"""What tables, sums and comparisons mean, as Boolean functions. The circuit is held against these."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from bnn_sweep.verilog.proof.diagrams import Algebra, Function, choose

Weighted = Sequence[tuple[Function, int]]


def look_up(algebra: Algebra, table: int, inputs: Sequence[Function]) -> Function:
    """Bit `Σ inputs[i] << i` of the table."""
    if table == 0 or not inputs:
        return algebra.true if table else algebra.false
    half = 1 << len(inputs) - 1
    ones = (1 << half) - 1
    low_table, high_table = table & ones, table >> half
    low = look_up(algebra, low_table, inputs[:-1])
    if high_table == low_table:
        return low
    if high_table == low_table ^ ones:
        return low ^ inputs[-1]
    return choose(inputs[-1], low, look_up(algebra, high_table, inputs[:-1]))


def binary_sum(algebra: Algebra, terms: Weighted, at_least_digits: int) -> list[Function]:
    """Every digit that a sum with positive weights can need, lowest first."""
    digits = [algebra.false] * max(at_least_digits, sum(weight for _, weight in terms).bit_length())
    for bit, weight in terms:
        for start in (place for place in range(weight.bit_length()) if weight >> place & 1):
            carry = bit
            for place in range(start, len(digits)):
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
    return digits


def reaches(algebra: Algebra, terms: Weighted, bound: int) -> Function:
    """Whether the weighted sum is at least the bound. It is quick if the heaviest terms come first."""
    least = [*accumulate((min(0, weight) for _, weight in reversed(terms)), initial=0)][::-1]
    most = [*accumulate((max(0, weight) for _, weight in reversed(terms)), initial=0)][::-1]

    @cache
    def from_term(index: int, bound: int) -> Function:
        if not least[index] < bound <= most[index]:
            return algebra.true if bound <= least[index] else algebra.false
        bit, weight = terms[index]
        return choose(bit, from_term(index + 1, bound), from_term(index + 1, bound - weight))

    return from_term(0, bound)

"""Counters: small circuits that turn several bits of weights 1 and 2 into their sum in binary."""

from collections.abc import Sequence
from dataclasses import dataclass

from bnn_sweep.compiler.chains import chain
from bnn_sweep.compiler.logic import LUT_LEVEL_NS, Logic
from bnn_sweep.compiler.tables import digit_table
from bnn_sweep.ir.certificate import FALSE, TRUE, Lit, Sum
from bnn_sweep.ir.netlist import ZERO
from bnn_sweep.ir.timing import PIN_TO_SUM_NS, SELECT_TO_OWN_SUM_NS


@dataclass(frozen=True)
class Shape:
    """A counter of `ones` bits of weight 1 and `twos` of weight 2, with the delay to each digit's readers."""

    ones: int
    twos: int
    luts: float
    delays: tuple[float, ...]
    on_chain: bool = False

    @property
    def luts_per_bit(self) -> float:
        """The price of each bit by which the counter shrinks a heap."""
        return self.luts / (self.ones + self.twos - len(self.delays))

    @property
    def has_room(self) -> bool:
        """Whether a constant 1 can be counted too, at no cost."""
        return self.ones + 2 * self.twos + 1 < 1 << len(self.delays)


def _in_luts(ones: int, twos: int, luts: float) -> Shape:
    return Shape(ones, twos, luts, (LUT_LEVEL_NS + 0.03,) * (ones + 2 * twos).bit_length())


def _on_chain(ones: int, twos: int) -> Shape:
    parity_ns = SELECT_TO_OWN_SUM_NS + 0.1 if ones + 2 * twos == 7 else 0.03
    delays = tuple(LUT_LEVEL_NS + delay for delay in (parity_ns, PIN_TO_SUM_NS, PIN_TO_SUM_NS))
    return Shape(ones, twos, 2, delays, on_chain=True)


SEVEN, SIX, FAST_SIX, FULL_ADDER = _on_chain(7, 0), _on_chain(6, 0), _in_luts(6, 0, 3), _in_luts(3, 0, 1)
# Three digits of five bits fill a site and a half, and the half often finds a mate.
XILINX_SHAPES = (
    *(SEVEN, SIX, _on_chain(5, 1), FAST_SIX, _in_luts(5, 1, 3)),
    *(_in_luts(5, 0, 1.8), _in_luts(4, 1, 1.8), _in_luts(3, 2, 1.8), FULL_ADDER, _in_luts(2, 0, 1)),
)
HALF_ADDER = _in_luts(2, 0, 2)
GENERIC_SHAPES = (_in_luts(3, 0, 2), HALF_ADDER)


def count(logic: Logic, shape: Shape, ones: Sequence[Lit], twos: Sequence[Lit] = ()) -> int:
    """Build a counter on bits listed earliest first, and return its index in `logic.sums`."""
    terms = (*((literal, 1) for literal in ones), *((literal, 2) for literal in twos))
    # With a net or a constant given twice, some digits may be copies of others, which a chain must not have.
    if shape.on_chain and len({literal >> 1 for literal, _ in terms}) == len(terms):
        start = logic.latest(literal >> 1 for literal, _ in terms)
        digits = _count_on_chain(logic, list(ones), twos)
        for digit, delay in zip(digits, shape.delays, strict=True):
            logic.settles(digit, start + delay)
    else:
        weights = tuple([weight for _, weight in terms])
        tables = [digit_table(weights, 0, digit) for digit in range(len(shape.delays))]
        digits = [logic.lut([*ones, *twos], table) for table in tables]
    return logic.record(Sum(terms, tuple(digits)))


def _count_on_chain(logic: Logic, ones: list[Lit], twos: Sequence[Lit]) -> list[Lit]:
    """Count up to seven in two LUT sites and one CARRY4.

    Two bits enter on data pins: `feed` as a carry, and `direct` beside the parity of the rest. The second LUT
    adds half of the rest. Data pins cannot invert, but inverting all of a counter's inputs inverts its digits,
    so any two bits of one polarity will do.
    """
    if len(ones) + 2 * len(twos) < 7:
        ones.insert(0, FALSE)
    feed, direct = next(
        (first, second)
        for first in range(2)
        for second in range(first + 1, len(ones))
        if ones[first] <= TRUE or ones[first] & 1 == ones[second] & 1
    )
    flip = ones[direct] & 1
    others = [literal ^ flip for index, literal in enumerate(ones) if index not in (feed, direct)]
    rest, weights = [*others, *(literal ^ flip for literal in twos)], (1,) * len(others) + (2,) * len(twos)
    parity = logic.own_lut([*rest, ones[direct] ^ flip], digit_table((*weights, 1), 0, 0))
    positions = [
        (ZERO, logic.net(ones[feed] ^ flip)),
        (parity, ones[direct] >> 1),
        (logic.own_lut(rest, digit_table(weights, 0, 1)), logic.own_lut(rest, digit_table(weights, 0, 2))),
        (ZERO, ZERO),  # its sum is the top carry, since a position has one exit for its sum and its carry
    ]
    return [digit ^ flip for digit in chain(logic, ZERO, positions)[0][1:]]

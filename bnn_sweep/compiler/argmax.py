"""The output layer of several classes: exact counts, their keys, and a knock-out tournament."""

from collections.abc import Sequence

from bnn_sweep.compiler.chains import Stage, cascade, compare
from bnn_sweep.compiler.keys import choose_keys
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.planner import Search
from bnn_sweep.compiler.sums import Matches, build_heaps
from bnn_sweep.compiler.tables import table_of
from bnn_sweep.ir.certificate import FALSE, Entrant, Lit, Match
from bnn_sweep.ir.layers import ArgmaxLayer

# The low digit of the greater of two 2-digit numbers, from (low digits, high digits).
LOW_DIGIT_OF_GREATER = table_of(max(row & 1 | row >> 1 & 2, row >> 1 & 1 | row >> 2 & 2) & 1 for row in range(16))
OR = 0b1110


def build_argmax(logic: Logic, layer: ArgmaxLayer, literals: Sequence[Lit], search: Search) -> tuple[Match, list[Lit]]:
    """Return the final match, and the bits of the winner's index."""
    keys, matches = choose_keys(layer.scores), Matches.of(layer, range(len(layer)), literals)
    heaps = build_heaps(logic, matches.nets, matches.weights, search)
    entrants = []
    for index in keys.order:
        heap, offset = heaps[index], keys.offsets[index]
        heap.constant += int(matches.constants[index]) + offset
        width = max(1, (len(layer.scores[index]) - 1 + offset).bit_length())
        key = digits = heap.digits(width, search)
        table = list(range(1 << width))
        if keys.tables:
            table = _fill(keys.tables[index], width)
            places = range(max(table).bit_length())
            key = [logic.lut(digits, table_of(value >> place & 1 for value in table)) for place in places]
        entrants.append(Entrant(index, offset, tuple(digits), tuple(heap.uses), tuple(table), tuple(key)))
    final = _match(logic, entrants, is_final=True)
    return final, [_index_bit(logic, final, place) for place in range((len(layer) - 1).bit_length())]


def _fill(table: list[int], width: int) -> list[int]:
    """Counts that cannot occur repeat others, so that the digit which tells them apart drops out."""
    filled = list(table)
    for count in range(len(table), 1 << width):
        differs_at = (count ^ len(table) - 1).bit_length() - 1
        filled.append(filled[count ^ 1 << differs_at])
    return filled


def _match(logic: Logic, entrants: list[Entrant], is_final: bool = False) -> Match:
    # Splitting at a power of two makes each round one bit of the index.
    half = 1 << (len(entrants) - 1).bit_length() - 1
    left, right = (side[0] if len(side) == 1 else _match(logic, side) for side in (entrants[:half], entrants[half:]))
    width = max(1, len(left.key), len(right.key))
    pairs = list(zip(*((*side.key, *[FALSE] * width)[:width] for side in (left, right)), strict=True))
    right_wins = _is_greater(logic, pairs)
    return Match(left, right, right_wins, () if is_final else _greater(logic, pairs, right_wins))


def _is_greater(logic: Logic, pairs: list[tuple[Lit, ...]]) -> Lit:
    """Whether the right number is the greater, given each place's two digits."""
    later = (logic.lut_inputs - 1) // 2
    upper_stages = max(0, -(-(len(pairs) - logic.lut_inputs // 2) // later))
    cuts = [len(pairs) - later * stage for stage in range(upper_stages, -1, -1)]
    stages = []
    for low, high in zip([0, *cuts], cuts, strict=False):
        places = enumerate(pairs[low:high])
        terms = [(digit, sign << place) for place, pair in places for digit, sign in zip(pair, (-1, 1), strict=True)]
        stages.append(Stage(tuple(terms), 1, 1))
    return cascade(logic, stages) if len(stages) <= 2 else compare(logic, stages)


def _greater(logic: Logic, pairs: list[tuple[Lit, ...]], right_wins: Lit) -> tuple[Lit, ...]:
    """The top two digits do not wait for the comparison, and can share its last site."""
    digits = [logic.mux(right_wins, *pair) for pair in pairs[:-2]]
    if len(pairs) > 1:
        digits.append(logic.lut([*pairs[-2], *pairs[-1]], LOW_DIGIT_OF_GREATER))
    return (*digits, logic.lut(pairs[-1], OR))


def _index_bit(logic: Logic, side: Match | Entrant, place: int) -> Lit:
    if isinstance(side, Entrant):
        return side.index >> place & 1
    return logic.mux(side.right_wins, _index_bit(logic, side.left, place), _index_bit(logic, side.right, place))

"""Proves an argmax: the keys order the classes as their scores do, and the matches find the greatest key."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, zip_longest

from bnn_sweep.ir.certificate import FALSE, TRUE, Entrant, Lit, Match, Term
from bnn_sweep.ir.layers import ArgmaxLayer
from bnn_sweep.verilog.proof.circuit import Circuit
from bnn_sweep.verilog.proof.diagrams import Algebra, Function, choose
from bnn_sweep.verilog.proof.linear import Identities
from bnn_sweep.verilog.proof.meanings import look_up, reaches


def argmax_faults(
    circuit: Circuit,
    identities: Identities,
    layer: ArgmaxLayer,
    matches_of: Callable[[int], list[Term]],
    final: Match,
    answer: Sequence[Lit],
) -> Iterator[str]:
    """Yield what cannot be proved."""
    sides = list(_sides(final))
    entrants = [side for side in sides if isinstance(side, Entrant)]
    matches = [side for side in sides if isinstance(side, Match)]
    if not _keeps_order(entrants, layer):
        yield "the order of the classes' scores"
        return
    for entrant in entrants:
        terms = [*matches_of(entrant.index), (TRUE, entrant.offset)]
        if not (identities.adds_up_to(terms, entrant.digits, entrant.uses) and _holds_key(circuit, entrant)):
            yield f"the score of class {entrant.index}"
    if not all(_keeps_greater(circuit, match, match is final) for match in matches):
        yield "a comparison of two classes"
    if not _names_winner(circuit, final, matches, answer):
        yield "the index of the winning class"


def _sides(side: Match | Entrant) -> Iterator[Match | Entrant]:
    """A match comes before its two sides, and the left side before the right."""
    yield side
    if isinstance(side, Match):
        yield from _sides(side.left)
        yield from _sides(side.right)


def _keeps_order(entrants: list[Entrant], layer: ArgmaxLayer) -> bool:
    """Ties go to the lowest index in the network, and to the leftmost entrant in the circuit."""
    if sorted(entrant.index for entrant in entrants) != list(range(len(layer))):
        return False
    entries = []
    for place, entrant in enumerate(entrants):
        scores, keys = layer.scores[entrant.index].tolist(), entrant.keys[max(0, entrant.offset) :]
        if entrant.offset < 0 or len(keys) < len(scores):
            return False
        entries += [(score, -entrant.index, key, -place) for score, key in zip(scores, keys, strict=False)]
    return all(weaker[2:] <= stronger[2:] for weaker, stronger in pairwise(sorted(entries)))


def _holds_key(circuit: Circuit, entrant: Entrant) -> bool:
    keys, width = entrant.keys, len(entrant.key)
    if len(keys) != 1 << len(entrant.digits) or not all(0 <= key < 1 << width for key in keys):
        return False
    tables = [sum((key >> place & 1) << count for count, key in enumerate(keys)) for place in range(width)]
    return circuit.computes(
        entrant.digits, entrant.key, lambda algebra, digits: [look_up(algebra, table, digits) for table in tables]
    )


def _keeps_greater(circuit: Circuit, match: Match, is_final: bool) -> bool:
    pairs = list(zip_longest(match.left.key, match.right.key, fillvalue=FALSE))[::-1]
    weights = [sign << place for place in reversed(range(len(pairs))) for sign in (-1, 1)]

    def meaning(algebra: Algebra, bits: list[Function]) -> list[Function]:
        right_wins = reaches(algebra, list(zip(bits, weights, strict=True)), 1)
        digits = [choose(right_wins, *pair) for pair in zip(bits[::2], bits[1::2], strict=True)][::-1]
        return [right_wins] if is_final else [right_wins, *digits, *[algebra.false] * (len(match.key) - len(digits))]

    outputs = [match.right_wins] if is_final else [match.right_wins, *match.key]
    return circuit.computes([digit for pair in pairs for digit in pair], outputs, meaning)


def _names_winner(circuit: Circuit, final: Match, matches: list[Match], answer: Sequence[Lit]) -> bool:
    def meaning(algebra: Algebra, results: list[Function]) -> list[Function]:
        in_turn = iter(results)

        def index_of(side: Match | Entrant) -> list[Function]:
            if isinstance(side, Entrant):
                return [algebra.true if side.index >> place & 1 else algebra.false for place in range(len(answer))]
            right_wins = next(in_turn)
            return [choose(right_wins, *pair) for pair in zip(index_of(side.left), index_of(side.right), strict=True)]

        return index_of(final)

    return circuit.computes([match.right_wins for match in matches], answer, meaning)

"""Weighted sums of nets, rewritten by identities that have been proved."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from bnn_sweep.ir.certificate import TRUE, Lit, Sum, Term, Use
from bnn_sweep.ir.netlist import ONE, ZERO, Net
from bnn_sweep.verilog.proof.circuit import Circuit
from bnn_sweep.verilog.proof.diagrams import Algebra, Function
from bnn_sweep.verilog.proof.meanings import binary_sum, reaches

Form = dict[Net, int]  # each net's factor; that of ONE is the constant


def form_of(terms: Iterable[Term]) -> Form:
    form: Form = defaultdict(int)
    for literal, weight in terms:
        form[literal >> 1] += -weight if literal & 1 else weight
        form[ONE] += weight * (literal & 1)
    form.pop(ZERO, None)
    return form


class Identities:
    """Forms that are zero on every input of the circuit."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._zeros: dict[int, list[tuple[Net, int]]] = {}

    def admit(self, claim: Sum) -> bool:
        """Prove the next sum, so that later claims may use it."""
        if any(weight < 0 for _, weight in claim.terms):
            return False
        if claim.uses:
            holds = self.adds_up_to(claim.terms, claim.digits, claim.uses)
        else:
            inputs = [literal for literal, _ in claim.terms]
            width = max(len(claim.digits), sum(weight for _, weight in claim.terms).bit_length())
            outputs = [*claim.digits, *[0] * (width - len(claim.digits))]
            holds = self._circuit.computes(inputs, outputs, partial(_digits, claim))
        if holds:
            self._zeros[len(self._zeros)] = list(_difference(claim.terms, claim.digits).items())
        return holds

    def adds_up_to(self, terms: Sequence[Term], digits: Sequence[Lit], uses: Sequence[Use]) -> bool:
        """Two numbers below 2**n that differ by a multiple of 2**n are equal."""
        modulus, weights = 1 << len(digits), [weight for _, weight in terms]
        left_over = self._rewrite(_difference(terms, digits), uses)
        in_range = min(weights, default=0) >= 0 and sum(weights) < modulus
        return in_range and all(factor % modulus == 0 for factor in left_over.values())

    def decides(self, literal: Lit, terms: Sequence[Term], bound: int, uses: Sequence[Use] = ()) -> bool:
        """Whether the literal is true exactly when the terms reach the bound."""
        form = self._rewrite(form_of(terms), uses)
        bound -= form.pop(ONE, 0)
        left = sorted((each for each in form.items() if each[1]), key=lambda each: -abs(each[1]))
        factors = [factor for _, factor in left]
        if bound <= sum(factor for factor in factors if factor < 0):
            return self._circuit.computes([TRUE], [literal], lambda _, bits: bits)
        if bound > sum(factor for factor in factors if factor > 0):
            return self._circuit.computes([TRUE], [literal ^ 1], lambda _, bits: bits)

        def meaning(algebra: Algebra, bits: list[Function]) -> list[Function]:
            return [reaches(algebra, list(zip(bits, factors, strict=True)), bound)]

        return self._circuit.computes([2 * net for net, _ in left], [literal], meaning)

    def _rewrite(self, form: Form, uses: Sequence[Use]) -> Form:
        """Subtracting zeros changes no value. An index that names no proved identity subtracts nothing."""
        for identity, factor in uses:
            for net, weight in self._zeros.get(identity, ()):
                form[net] -= factor * weight
        return form


def _difference(terms: Sequence[Term], digits: Sequence[Lit]) -> Form:
    return form_of([*terms, *((digit, -(1 << place)) for place, digit in enumerate(digits))])


def _digits(claim: Sum, algebra: Algebra, bits: list[Function]) -> list[Function]:
    terms = [(bit, weight) for bit, (_, weight) in zip(bits, claim.terms, strict=True)]
    return binary_sum(algebra, terms, len(claim.digits))

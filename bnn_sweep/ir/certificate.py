"""`Certificate`: the compiler's hints on why a `Netlist` equals its `Network`. None of them is trusted.

A literal is a net or its complement: `2 * net + inverted`. So 0 is false and 1 is true.
"""

from dataclasses import dataclass

from bnn_sweep.ir.netlist import Cell

Lit = int
FALSE, TRUE = 0, 1
Term = tuple[Lit, int]  # a literal and its weight
Use = tuple[int, int]  # an index into `Certificate.sums`, and the factor with which that identity is applied


@dataclass(frozen=True, slots=True)
class Sum:
    """The terms add up to the binary number `digits`, lowest digit first.

    Without `uses` this is one counter, to be checked on all its inputs. With them it follows from earlier sums.
    """

    terms: tuple[Term, ...]
    digits: tuple[Lit, ...]
    uses: tuple[Use, ...] = ()


@dataclass(frozen=True, slots=True)
class Signal:
    """Where a neuron or comparator is in the circuit, and the sums that shrink its weighted sum."""

    literal: Lit
    uses: tuple[Use, ...] = ()


@dataclass(frozen=True)
class Entrant:
    """A class in the argmax. `digits` hold its matches plus `offset`, and `key` holds `keys[digits]`."""

    index: int
    offset: int
    digits: tuple[Lit, ...]
    uses: tuple[Use, ...]
    keys: tuple[int, ...]
    key: tuple[Lit, ...]


@dataclass(frozen=True)
class Match:
    """The right side wins only with the greater key. `key` is the winner's, and is empty in the final."""

    left: "Match | Entrant"
    right: "Match | Entrant"
    right_wins: Lit
    key: tuple[Lit, ...]


@dataclass(frozen=True)
class Certificate:
    """`signals` are by the network's signal numbers, and leave out `x` and what nothing reads.

    Hints may name nets that the circuit has lost: `absorbed` cells were merged into their readers, and `unused`
    ones had no reader. Both merely define names, and may not drive a net of the circuit.
    """

    sums: tuple[Sum, ...]
    signals: dict[int, Signal]
    output: Signal | Match
    absorbed: tuple[Cell, ...] = ()
    unused: tuple[Cell, ...] = ()

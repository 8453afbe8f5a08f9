"""Counts a layer's inputs once against a shared row of weights, so that a neuron adds only where it differs."""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Integers

STARTS, ROUNDS = 8, 12


@dataclass(frozen=True)
class Reference:
    """`weights = signs[:, None] * row + rest`, where each sign is −1, 0 or +1."""

    row: Integers
    signs: Integers
    rest: Integers


def bits_in(weights: Integers) -> Integers:
    """How many bits each weight puts on a heap."""
    sizes = np.abs(weights)
    return sum((sizes >> place & 1 for place in range(1, int(sizes.max(initial=0)).bit_length())), sizes & 1)


def find_reference(weights: Integers) -> Reference | None:
    """The row that leaves the fewest bits to add, or None if it would not pay for itself."""
    starts = weights[:: -(-len(weights) // STARTS)]
    best = min((_settle(weights, row) for row in starts), key=_bits_left)
    return best if _bits_left(best) < 0.8 * bits_in(weights).sum() else None


def _bits_left(reference: Reference) -> int:
    digits = int(np.abs(reference.row).sum()).bit_length()
    return int(bits_in(reference.rest).sum() + bits_in(reference.row).sum() + digits * np.abs(reference.signs).sum())


def _settle(weights: Integers, row: Integers) -> Reference:
    """Choose the best signs for the row and the best row for the signs, in turn."""
    signs = _best_signs(weights, row)
    sizes = np.abs(weights).max(axis=0)
    choices = np.array([0 * sizes, sizes, -sizes])
    for _ in range(ROUNDS):
        aligned = (weights * signs[:, None])[signs != 0]
        votes = [(aligned == choice).sum(axis=0) for choice in choices]
        row, before = np.choose(np.argmax(votes, axis=0), choices), signs
        signs = _best_signs(weights, row)
        if np.array_equal(signs, before):
            break
    return Reference(row, signs, weights - signs[:, None] * row)


def _best_signs(weights: Integers, row: Integers) -> Integers:
    digits = int(np.abs(row).sum()).bit_length()
    costs = [np.count_nonzero(weights != sign * row, axis=1) + digits * abs(sign) for sign in (-1, 0, 1)]
    return np.argmin(costs, axis=0) - 1

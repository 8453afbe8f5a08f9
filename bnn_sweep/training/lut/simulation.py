"""Kernels that run a graph of tables on bit-packed rows.

`values[s, w]` holds signal s on 64 rows. `planes[b, i, w]` is its transpose: signals 64b to 64b + 63 on the row
at bit i of word w.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.training.lut.lanes import (
    STRIDE,
    WORD,
    absolute,
    load,
    look_up,
    lowest_bit,
    splat,
    square_root,
    store,
    where,
)

Words = NDArray[np.uint64]
ONE = np.uint64(1)

# A row loses its weight × (1 − q ** (1 / 2 ** ROOTS)), where q is its label's share of the odds. That is close to the
# cross-entropy, but it is bounded, so that rows out of reach count less, and it needs no logarithm.
ROOTS = 3
LOSS_AT_EVEN_ODDS = 1 - 0.5 ** (1 / 2**ROOTS)


@njit(cache=True)
def transpose(blocks: Words) -> None:
    """Transpose, in place, the 64 × 64 bits of each `blocks[b, :, w]`."""
    for block in blocks:
        span, mask = WORD // 2, np.uint64(0xFFFFFFFF)
        while span:
            shift = np.uint64(span)
            for row in range(WORD):
                if not row & span:
                    low, high = block[row], block[row + span]
                    for word in range(len(low)):
                        swapped = ((low[word] >> shift) ^ high[word]) & mask
                        low[word] ^= swapped << shift
                        high[word] ^= swapped
            span //= 2
            mask ^= mask << np.uint64(span)


@njit(cache=True)
def evaluate(values: Words, pins: Integers, tables: Words, nodes: Integers, place: Integers) -> None:
    """Compute the nodes in turn, with signal s kept in `values[place[s]]`."""
    words = values.shape[1]
    for node in nodes:
        wires = pins[node]
        inputs = (
            place[wires[0]] * words,
            place[wires[1]] * words,
            place[wires[2]] * words,
            place[wires[3]] * words,
            place[wires[4]] * words,
            place[wires[5]] * words,
        )
        table, output = tables[node], place[node] * words
        for step in range(0, words, STRIDE):
            look_up(values, table, inputs, output, step)


@njit(cache=True)
def flip(values: Words, pins: Integers, order: Integers, node: int, place: Integers, cone: Integers) -> int:
    """List `node` and all that depends on it in `cone`, give each a spare row, and put `node`'s inverse in its own."""
    signals = len(place)
    for signal in range(signals):
        place[signal] = signal
    place[node], cone[0], size = signals, node, 1
    for other in order:
        for pin in range(pins.shape[1]):
            if place[pins[other, pin]] >= signals:
                place[other], cone[size] = signals + size, other
                size += 1
                break
    for word in range(values.shape[1]):
        values[signals, word] = ~values[node, word]
    return size


@njit(cache=True)
def recount(
    values: Words,
    place: Integers,
    voters: Integers,
    factor: float,
    odds: Floats,
    labels: Words,
    weights: Floats,
    rows: Words,
    keep: bool,
    losses: Floats,
    moved: Words,
) -> None:
    """Find each row's loss if the voters took their values in `place` on `rows`, and mark where a vote moves.

    A vote multiplies its answer's odds by `factor`. After each answer's row, `odds` has one for the odds of the
    row's label and one for those of all other answers. With `keep`, the new odds are stored.
    """
    answers, words = labels.shape
    movers, starts = np.empty(voters.size, np.intp), np.zeros(answers + 1, np.intp)
    touched, count = np.empty(answers, np.intp), 0
    for answer in range(answers):
        end = starts[count]
        for voter in voters[answer]:
            if place[voter] != voter:
                movers[end] = voter
                end += 1
        if end > starts[count]:
            touched[count], starts[count + 1] = answer, end
            count += 1
    up, down = splat(factor), splat(1 / factor)
    for word in range(words):
        own, rest = load(odds, answers * words + word), load(odds, (answers + 1) * words + word)
        any_moved = np.uint64(0)
        for index in range(count):
            answer = touched[index]
            before = after = load(odds, answer * words + word)
            for mover in range(starts[index], starts[index + 1]):
                new = values[place[movers[mover]], word]
                changed = (new ^ values[movers[mover], word]) & rows[word]
                after = where(changed & new, after * up, where(changed & ~new, after * down, after))
                any_moved |= changed
            own = where(labels[answer, word], after, own)
            rest = where(labels[answer, word], rest, absolute(rest + (after - before)))
            if keep:
                store(odds, answer * words + word, after)
        if keep:
            store(odds, answers * words + word, own)
            store(odds, (answers + 1) * words + word, rest)
        share = own / (own + rest + splat(1e-37))
        for _ in range(ROOTS):
            share = square_root(share)
        store(losses, word, load(weights, word) * (splat(1) - share))
        moved[word] = any_moved


@njit(cache=True)
def accept(values: Words, planes: Words, cone: Integers, place: Integers, rows: Words) -> None:
    """Give the cone its values in `place` on `rows`."""
    for node in cone:
        plane, bit = planes[node // WORD], ONE << np.uint64(node % WORD)
        for word in range(len(rows)):
            changed = (values[node, word] ^ values[place[node], word]) & rows[word]
            values[node, word] ^= changed
            while changed:
                plane[lowest_bit(changed), word] ^= bit
                changed &= changed - ONE

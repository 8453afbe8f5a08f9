"""Kernels that find the best truth table, and the best change of one pin, for one node.

A row's gain is its loss with the node's output at 0, less its loss with the output at 1. The best table is 1 in the
cells whose gains add up to more than zero, so a wiring is worth half the sum of its cells' absolute gains.
"""

import numpy as np
from numba import njit

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut.lanes import WORD, absolute, load, lowest_bit, splat, store, where
from bnn_sweep.training.lut.simulation import ONE, Words

CELLS = 1 << TABLE_INPUTS
SHRINKAGE = 1e-3  # a cell with no rows follows the cell that it was split from


@njit(cache=True)
def sort_gains(
    values: Words,
    wires: Integers,
    node: int,
    losses: Floats,
    flipped_losses: Floats,
    moved: Words,
    cell_rows: Integers,
    cell_gains: Floats,
    counts: Integers,
) -> None:
    """List the rows on which the node matters, and their gains, under the cells that they address."""
    words = len(moved)
    cells, gains = np.empty(WORD, np.float32), np.empty(WORD, np.float32)
    for cell in range(CELLS):
        counts[cell] = 0
    for word in range(words):
        address = splat(0)
        for pin in range(TABLE_INPUTS):
            address = where(values[wires[pin], word], address + splat(1 << pin), address)
        rise = load(flipped_losses, word) - load(losses, word)
        store(cells, 0, address)
        store(gains, 0, where(values[node, word], rise, splat(0) - rise))
        rows = moved[word]
        while rows:
            row = np.uint64(lowest_bit(rows))
            rows &= rows - ONE
            own = np.uint64(np.int32(cells[row]))
            count = counts[own]
            cell_rows[own, count], cell_gains[own, count] = row * np.uint64(words) + np.uint64(word), gains[row]
            counts[own] = count + 1


@njit(cache=True)
def score_wirings(
    planes: Words,
    blocks: Integers,
    cell_rows: Integers,
    cell_gains: Floats,
    counts: Integers,
    totals: Floats,
    sums: Floats,
    worth: Floats,
) -> None:
    """Set `sums[b, cell, i]` to the cell's gain where signal i of block b is 1, and `worth[pin, b, i]` to twice the
    worth of the wiring that has that signal on that pin. Block 0 must come first: its signal 0 is always 1."""
    for block in blocks:
        plane = planes[block]
        for cell in range(CELLS):
            rows, gains, total = cell_rows[cell], cell_gains[cell], splat(0)
            for index in range(counts[cell]):
                total = where(plane[rows[index]], total + splat(gains[index]), total)
            store(sums, block * CELLS + cell, total)
            totals[cell] = sums[0, cell, 0]
        for pin in range(TABLE_INPUTS):
            total = splat(0)
            for low in range(CELLS):
                if not low >> pin & 1:
                    high = low | 1 << pin
                    ones = load(sums, block * CELLS + low) + load(sums, block * CELLS + high)
                    total = total + (absolute(ones) + absolute(splat(totals[low] + totals[high]) - ones))
            store(worth, pin * len(planes) + block, total)


@njit(cache=True)
def best_wiring(
    wires: Integers,
    blocks: Integers,
    totals: Floats,
    worth: Floats,
    allowed: Integers,
    costs: Floats,
    readers: Integers,
    price: float,
    room: float,
) -> tuple[int, int]:
    """The pin and its new signal, or pin −1 to stay. Each LUT taken or freed counts as `price` of loss."""
    best, best_pin, best_signal = 0.0, -1, 0
    for total in totals:
        best += abs(total) * (1 + 1e-5)
    for pin in range(TABLE_INPUTS):
        old = wires[pin]
        freed = costs[old] if readers[old] == 1 else 0.0
        refund = 2 * price * costs[old] / readers[old] ** 3
        for block in blocks:
            for index in range(WORD):
                score = worth[pin, block, index] + refund
                signal = block * WORD + index
                if score > best and allowed[signal]:
                    taken = 0.0 if readers[signal] else costs[signal]
                    if score - 2 * price * taken > best and taken <= room + freed:
                        best, best_pin, best_signal = score - 2 * price * taken, pin, signal
    return best_pin, best_signal


@njit(cache=True)
def refit(tables: Words, node: int, totals: Floats, ones: Floats, pin: int) -> None:
    """Set the node's best table, after its `pin` (unless −1) moves to a signal whose gains where it is 1 are `ones`."""
    old, table = tables[node], np.uint64(0)
    for cell in range(CELLS):
        gain, before = totals[cell], cell
        if pin >= 0:
            other = cell ^ 1 << pin
            both, high = totals[cell] + totals[other], ones[cell] + ones[other]
            gain = (high if cell >> pin & 1 else both - high) + SHRINKAGE * both
            before = cell & ~(1 << pin)
        if gain > 0 or (gain == 0 and old >> np.uint64(before) & ONE):
            table |= ONE << np.uint64(cell)
    tables[node] = table

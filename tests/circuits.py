"""Seeded random netlists, which hold every kind of cell in shapes that the compiler may never make."""

import random

import numpy as np

from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ComparatorLayer, Table, TableLayer, ThresholdLayer
from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, DualLut, Lut, Netlist
from bnn_sweep.ir.network import Network


def random_netlist(seed, cells=30, inputs=9, outputs=3):
    rng = random.Random(seed)
    built, nets = [], FIRST_INPUT + inputs

    def pick(count):
        return tuple(rng.randrange(max(0, nets - 25) if rng.random() < 0.7 else 0, nets) for _ in range(count))

    for _ in range(cells):
        kind = rng.choice([Lut, Lut, Lut, DualLut, Carry4])
        if kind is Lut:
            pins = rng.randint(0, 6)
            cell = Lut(pick(pins), rng.getrandbits(1 << pins), nets)
        elif kind is DualLut:
            cell = DualLut(pick(6), rng.getrandbits(64), nets, nets + 1)
        else:
            chained = bool(built) and isinstance(built[-1], Carry4)
            carry_in = built[-1].carries[3] if chained else pick(1)[0]
            own = tuple(range(nets, nets + 8))
            cell = Carry4(carry_in, chained, pick(4), pick(4), own[:4], own[4:])
        built.append(cell)
        nets += len(cell.outputs)
    return Netlist(inputs, tuple(built), pick(outputs))


def awkward_network():
    """Layers without neurons or inputs, a table without inputs, and thresholds out of range."""
    nothing = ThresholdLayer(np.zeros(0, int), np.zeros((2, 0), np.int8), np.array([-1, 0]))
    tables = TableLayer((Table((), 1), Table((0, 0), 0b1000)))
    weights = np.array([[1, -1, 1], [0, 0, 0], [1, 1, 1], [1, 0, -1]], np.int8)
    stuck = ThresholdLayer(np.array([0, 1, 1]), weights, np.array([1, 0, 1000, -1000]))
    output = ThresholdLayer(np.arange(10), np.ones((1, 10), np.int8), np.array([4]))
    return Network(Encoder.of_bits(2), (ComparatorLayer(()), nothing, TableLayer(()), tables, stuck), output)

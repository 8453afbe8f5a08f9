"""Comparisons of a port with a constant."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from bnn_sweep.compiler.chains import Stage, cascade, compare
from bnn_sweep.compiler.cones import SmallCones
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.ir.certificate import FALSE, TRUE, Lit
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import Comparator
from bnn_sweep.ir.netlist import FIRST_INPUT


def build_comparator(logic: Logic, cones: SmallCones, encoder: Encoder, test: Comparator) -> Lit:
    port, lsb = encoder.ports[test.port], FIRST_INPUT + encoder.lsbs[test.port]
    bits = [2 * net for net in range(lsb, lsb + port.width)]
    bits[-1] ^= port.signed  # now the bits count up from the port's lowest code
    bound = int(test.constant) - port.lowest + (test.relation == ">")
    if not 0 <= bound < 1 << port.width:
        return TRUE if bound < 0 and test.relation == ">" else FALSE
    if test.relation == "==":
        bits = [bit ^ 1 ^ bound >> place & 1 for place, bit in enumerate(bits)]
        bound = (1 << port.width) - 1
    if bound == 0:
        return TRUE
    trailing_zeros = (bound & -bound).bit_length() - 1
    bits, bound = bits[trailing_zeros:], bound >> trailing_zeros
    literal = cones.at_least([(bit, 1 << place) for place, bit in enumerate(bits)], bound)
    return _at_least(logic, *_shorten(logic, bits, bound)) if literal is None else literal


def _shorten(logic: Logic, bits: list[Lit], bound: int) -> tuple[list[Lit], int]:
    """Under a run of ones in the bound only the bits' AND matters, and under zeros their OR.

    A full LUT of either costs no more than it would in a cascade, is not in series, and is shared between the
    comparators of a port, since runs are cut from the top.
    """
    size = logic.lut_inputs
    while len(bits) > size:
        shorter = []
        places = [(bit, bound >> place & 1) for place, bit in enumerate(bits)]
        for digit, run in groupby(reversed(places), itemgetter(1)):
            members = [bit for bit, _ in run]
            while len(members) >= size:
                every = logic.lut([bit ^ 1 ^ digit for bit in members[:size]], 1 << (1 << size) - 1)
                shorter.append((every ^ 1 ^ digit, digit))
                members = members[size:]
            shorter += [(bit, digit) for bit in members]
        if len(shorter) == len(bits):
            break
        bits = [bit for bit, _ in reversed(shorter)]
        bound = sum(digit << place for place, (_, digit) in enumerate(reversed(shorter)))
    return bits, bound


def _at_least(logic: Logic, bits: Sequence[Lit], bound: int) -> Lit:
    size = logic.lut_inputs
    if size < len(bits) < 2 * size:
        # Five bits below and three above let two comparators of a port share both their sites.
        cuts = [0, len(bits) - min(size - 1, max(3, len(bits) - 5)), len(bits)]
    else:
        cuts = [0, *range(size, len(bits), size - 1), len(bits)]
    stages = []
    for low, high in pairwise(cuts):
        terms = tuple((bit, 1 << place) for place, bit in enumerate(bits[low:high]))
        piece = bound >> low & (1 << high - low) - 1
        stages.append(Stage(terms, 1, piece + (low > 0)))
    return cascade(logic, stages) if len(stages) <= 2 else compare(logic, stages)

from itertools import product

import numpy as np
import pytest

from bnn_sweep.compiler.counters import XILINX_SHAPES, count
from bnn_sweep.compiler.pairing import pair_luts
from bnn_sweep.ir.certificate import TRUE
from bnn_sweep.ir.cost import measure
from tests.compiler.cases import values_of, vectors, workbench


@pytest.mark.parametrize("shape", XILINX_SHAPES, ids=lambda shape: f"{shape.twos},{shape.ones},{shape.on_chain}")
def test_a_counter_adds_up_at_its_price_in_every_polarity(shape):
    width = shape.ones + shape.twos
    for flips, one in product(product((0, 1), repeat=width), ([], [TRUE])[: 1 + shape.has_room]):
        logic, bits, _ = workbench(width)
        literals = [bit ^ flip for bit, flip in zip(bits, flips, strict=True)]
        digits = logic.sums[count(logic, shape, one + literals[: shape.ones], literals[shape.ones :])].digits
        total = values_of(logic, literals, vectors(width)) @ ([1] * shape.ones + [2] * shape.twos) + len(one)
        assert np.array_equal(values_of(logic, digits, vectors(width)) @ (1 << np.arange(len(digits))), total)
        netlist = pair_luts(width, logic.cells, tuple(digit >> 1 for digit in digits))
        assert measure(netlist).luts == round(shape.luts)

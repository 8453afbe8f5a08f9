import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import Comparator, ComparatorLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from tests.compiler.cases import EVERY_OPTION, checked


def majority_of(port, *tests):
    weights, inputs = np.ones((1, len(tests)), np.int8), np.arange(len(tests)) + port.width
    layer = ComparatorLayer(tuple(Comparator(0, *test) for test in tests))
    return Network(Encoder((port,)), (layer,), ThresholdLayer(inputs, weights, np.array([len(tests) // 2])))


@pytest.mark.parametrize(("relation", "holds"), [(">", operator.gt), ("==", operator.eq)])
@given(st.integers(1, 63), st.booleans(), st.sampled_from(EVERY_OPTION), st.data())
def test_a_comparator_is_exact_beside_its_constant(relation, holds, width, signed, options, data):
    port = Port("a", width, signed)
    constant = data.draw(st.integers(port.lowest - 2, min(port.highest + 2, 2**63 - 1)))
    network = majority_of(port, (relation, constant))
    near = [constant + sign * 2**place for place in range(width) for sign in (-1, 0, 1)]
    codes = [code for code in (port.lowest, port.highest, *near) if port.lowest <= code <= port.highest]
    answers = checked(network, options).classify_bits(network.encoder.to_bits(np.array(codes)[:, None]))
    assert answers.tolist() == [holds(code, constant) for code in codes]


@pytest.mark.parametrize(
    ("width", "constant", "luts"),
    [(6, 20, 1), (20, (0b101011 << 14) - 1, 1), (11, 0x554, 2), (16, 0x5554, 3), (20, 0x55554, 4), (20, 2**19 - 1, 0)],
)
def test_only_the_bits_that_matter_are_read(width, constant, luts):
    assert measure(checked(majority_of(Port("a", width), (">", constant)))).luts == luts


def test_small_constants_share_the_test_of_a_ports_upper_bits():
    netlist = checked(majority_of(Port("a", 20), *((">", constant) for constant in (4, 10, 20, 42, 84))))
    top_bit = 21
    assert sum(top_bit in cell.inputs for cell in netlist.cells) == 1

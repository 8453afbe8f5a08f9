from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.ir.netlist import ONE, ZERO
from bnn_sweep.ir.network import Network
from tests.compiler.cases import EVERY_OPTION, checked, threshold_network
from tests.networks import dense_network


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
@pytest.mark.parametrize("inputs", [7, 8, 15, 16, 17, 32])
def test_every_threshold_is_exact_around_powers_of_two(inputs, options):
    for threshold in range(-2, inputs + 2):
        output = ThresholdLayer(np.arange(inputs), np.resize([1, -1, 1], (1, inputs)), np.array([threshold]))
        checked(Network(Encoder.of_bits(inputs), (), output), options)


@pytest.mark.parametrize(("threshold", "answer"), [(-1, ONE), (-(2**63), ONE), (20, ZERO), (2**63 - 1, ZERO)])
def test_a_threshold_out_of_range_leaves_no_circuit(threshold, answer):
    netlist = checked(threshold_network([[1] * 20], [threshold]))
    assert (netlist.cells, netlist.outputs) == ((), (answer,))


@given(st.lists(st.sampled_from([-1, 1]), min_size=12, max_size=30), st.integers(2, 9))
def test_equal_and_complementary_neurons_are_built_once(row, threshold):
    opposite = [-weight for weight in row]
    thresholds = [threshold, threshold, len(row) - 1 - threshold]
    three = checked(threshold_network([row, row, opposite], thresholds, [1, 1, -1]))
    assert three.cells == checked(threshold_network([row], [threshold])).cells


def test_a_neuron_that_nothing_reads_is_not_built():
    weights = np.random.default_rng(0).choice([-1, 1], (4, 30))
    unread = checked(threshold_network(weights, [15] * 4, [1, 0, 0, 0]))
    assert unread.cells == checked(threshold_network(weights[:1], [15])).cells


def test_a_wide_layer_on_six_bits_that_gives_one_answer_is_proved():
    network = dense_network(0, 6, (1500,))
    output = replace(network.output, thresholds=np.array([1000]))
    assert checked(replace(network, output=output)).outputs == (ZERO,)


@given(st.integers(0, 1000))
def test_any_network_on_six_bits_is_at_most_one_lut(seed):
    assert measure(checked(dense_network(seed, 6, (30, 20)))).luts <= 1

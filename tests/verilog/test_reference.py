import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import Comparator, ComparatorLayer, Table, TableLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.checks import check_reference
from bnn_sweep.verilog.read_reference import read_reference
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.vectors import make_vectors
from tests.circuits import awkward_network
from tests.networks import dense_network, mixed_network, random_bits


def answers(network, x):
    y = read_reference(reference_text(network)).evaluate(x)[-1]
    return y @ (1 << np.arange(y.shape[1]))


def fault_in(network, text):
    with pytest.raises(CheckError) as error:
        check_reference(text, network, make_vectors(network))
    return re.sub(r"line \d+", "line N", str(error.value))


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.sampled_from([3, 9, 63]))
def test_the_parsed_reference_is_the_network(seed, max_port_width):
    network = mixed_network(seed, max_port_width)
    check_reference(reference_text(network, "net"), network, make_vectors(network), "net")
    x = random_bits(seed, 100, network.encoder.width)
    assert (answers(network, x) == network.classify_bits(x)).all()


def test_empty_and_constant_layers_are_written():
    network = awkward_network()
    check_reference(reference_text(network), network, vectors := make_vectors(network))
    assert set(answers(network, vectors.random)) == {0, 1}


@pytest.mark.parametrize("inputs", [1, 2, 3, 4, 7, 8, 15, 16, 17, 64])
def test_a_count_is_wide_enough_at_powers_of_two(inputs):
    all_match = ThresholdLayer(np.arange(inputs), np.ones((1, inputs), np.int8), np.array([inputs - 1]))
    x = np.tri(inputs + 1, inputs, -1, np.uint8)
    assert answers(Network(Encoder.of_bits(inputs), (), all_match), x).tolist() == [0] * inputs + [1]


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("relation", [">", "=="])
def test_comparators_hold_for_constants_in_and_out_of_range(signed, relation):
    tests = ComparatorLayer(tuple(Comparator(0, relation, constant) for constant in range(-6, 10)))
    last = ThresholdLayer(np.array([3]), np.ones((1, 1), np.int8), np.array([0]))
    network = Network(Encoder((Port("a", 3, signed),)), (tests,), last)
    x = network.encoder.to_bits(np.arange(8)[:, None])
    assert (read_reference(reference_text(network)).evaluate(x)[0] == tests.evaluate(x, network.encoder)).all()


def test_every_moved_threshold_is_caught_even_where_x_cannot_reach_it():
    network = dense_network(1, inputs=4, hidden=(30, 5))
    assert make_vectors(network).reached < make_vectors(network).neurons
    for neuron in range(5):
        for step in (-1, 1):
            moved = replace(
                network.layers[1], thresholds=network.layers[1].thresholds + step * (np.arange(5) == neuron)
            )
            text = reference_text(replace(network, layers=(network.layers[0], moved)))
            assert fault_in(network, text) == f"neuron {neuron} of layer 1 differs from the network's"


def test_a_flipped_table_bit_is_caught():
    last = ThresholdLayer(np.array([6]), np.ones((1, 1), np.int8), np.array([0]))
    network = Network(Encoder.of_bits(6), (TableLayer((Table(tuple(range(6)), 0xF0),)),), last)
    text = reference_text(network).replace("00F0", "01F0")
    assert fault_in(network, text) == "neuron 0 of layer 0 differs from the network's"


def test_counts_are_held_against_the_network():
    text = reference_text(dense_network(0, hidden=(7,)))
    assert fault_in(dense_network(0, hidden=(8,)), text) == "its layers have [7, 1] outputs, not [8, 1]"
    assert fault_in(dense_network(0, hidden=(7, 7)), text) == "its layers have [7, 1] outputs, not [7, 7, 1]"
    assert fault_in(dense_network(0, inputs=21), text) == "x and y are 20 and 1 bits wide, not 21 and 1"


UNKNOWN = "line N holds a {} that the read-back does not understand"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("i < 20", "i < 19", UNKNOWN.format("Function")),
        ("bits[i]};", "bits[i]}; ones = 5'd0;", UNKNOWN.format("Function")),
        ("assign out[1]", "assign out[0]", "out has two drivers"),
        ("ones(in ~^ 20", "ones(in ~^ 21", UNKNOWN.format("IntConst")),
        (".in(x[19:0])", ".in(x[18:0])", "in is driven by a value of another width"),
        (".in(x[19:0])", ".in({x[19:1], out0[0]})", "out0 is read before it has a driver"),
        (".in(x[19:0])", ".in(x[0+:20])", UNKNOWN.format("Plus")),
        ("wire [7:0] out0", "reg [7:0] out0", UNKNOWN.format("Decl")),
        ("4'd1: rank0", "4'd0: rank0", UNKNOWN.format("Case")),
        ("score1 > best0 ? 2'd1", "score1 >= best0 ? 2'd1", UNKNOWN.format("GreaterEq")),
        ("? 2'd1", "? 2'd2", "it does not answer as the network does"),
        ("__layer0 layer0", "__layer9 layer0", "module bnn_reference__layer9 is unknown or used twice"),
    ],
)
def test_damaged_text_fails(old, new, fault):
    network = dense_network(0, classes=3)
    assert old in (text := reference_text(network))
    assert fault_in(network, text.replace(old, new, 1)) == fault

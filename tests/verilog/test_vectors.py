from dataclasses import replace

import numpy as np

from bnn_sweep.verilog.vectors import MAX_REAL_ROWS, make_vectors
from tests.networks import dense_network, mixed_network, random_bits


def neurons_met_on_both_sides(network, x):
    signals = network.signals(x)
    excesses = [layer.matches(signals) - layer.thresholds for layer in (*network.layers, network.output)]
    return sum(int(((excess == 0).any(axis=0) & (excess == 1).any(axis=0)).sum()) for excess in excesses)


def test_thresholds_that_random_rows_never_meet_are_reached():
    network = dense_network(0, inputs=200, hidden=(40, 6))
    first, second = network.layers
    first = replace(first, thresholds=np.concatenate([[0, 5, 199], first.thresholds[3:]]))
    network = replace(network, layers=(first, replace(second, thresholds=np.array([8, 31, 20, 20, 19, 21]))))
    vectors = make_vectors(network)
    assert vectors.neurons == vectors.reached == neurons_met_on_both_sides(network, vectors.on_thresholds) == 47
    assert neurons_met_on_both_sides(network, vectors.random) < 44


def test_only_what_was_reached_is_counted():
    network = dense_network(1, inputs=4, hidden=(30, 5))
    every_row = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.uint8)
    vectors = make_vectors(network)
    assert vectors.reached == neurons_met_on_both_sides(network, every_row) < vectors.neurons


def test_each_class_wins_on_some_vector():
    network = dense_network(2, inputs=40, hidden=(30,), classes=10)
    assert set(network.classify_bits(make_vectors(network).on_thresholds)) == set(range(10))


def test_each_comparator_meets_its_constant_and_both_neighbours():
    network = mixed_network(5, max_port_width=63)
    x = make_vectors(network).on_constants
    for test in network.layers[0].comparators:
        port = network.encoder.ports[test.port]
        wanted = {code for code in range(test.constant - 1, test.constant + 2) if port.lowest <= code <= port.highest}
        assert wanted <= set(network.encoder.port_codes(x, test.port).tolist())


def test_real_rows_are_sampled_and_reach_the_testbench():
    network, rows = dense_network(0, inputs=40), random_bits(7, MAX_REAL_ROWS + 10, 40)
    vectors = make_vectors(network, rows)
    given = {row.tobytes() for row in rows}
    assert len(vectors.real) == MAX_REAL_ROWS
    assert {row.tobytes() for row in vectors.real} <= given
    assert sum(row.tobytes() in given for row in vectors.sample(30)) >= 10

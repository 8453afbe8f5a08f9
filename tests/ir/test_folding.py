from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.folding import DenseLayer, fold_network, fold_thresholds
from bnn_sweep.support.errors import UserError

INPUTS = 7
EVERY_ROW = np.array(list(product((0, 1), repeat=INPUTS)), np.uint8)


def batch_norm_layer(rng, neurons, inputs):
    """Whole-number means and zero shifts make ties; some scales are negative or zero, some means out of range."""
    weights = rng.integers(-1, 2, (neurons, inputs)).astype(np.int8)
    scale = rng.choice([-2.0, -0.1, 0.0, 0.3, 1.0], neurons).astype(np.float32)
    mean = rng.choice([-100, -2, -1, 0, 0.5, 1, 3, 100], neurons).astype(np.float32)
    shift = rng.choice([0, 0, 0.25, -1], neurons).astype(np.float32)
    deviation = np.sqrt(rng.choice([0, 1, 7], neurons).astype(np.float32) + np.float32(1e-3))
    return DenseLayer("dense", weights, lambda sums: (sums - mean) / deviation * scale + shift)


def respond(layer, bits):
    return layer.respond(((2.0 * bits - 1) @ layer.weights.T).astype(np.float32))


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 4]))
def test_a_folded_network_answers_as_its_float_layers_on_every_input(seed, outputs):
    rng = np.random.default_rng(seed)
    hidden, last = batch_norm_layer(rng, 9, INPUTS), batch_norm_layer(rng, outputs, 9)
    network = fold_network(Features.plain(Encoder.of_bits(INPUTS)), [hidden, last], range(max(2, outputs)))

    fires = respond(hidden, EVERY_ROW) >= 0
    scores = respond(last, fires)
    assert (network.signals(EVERY_ROW)[:, INPUTS:] == fires).all()
    assert (network.classify_bits(EVERY_ROW) == (scores[:, 0] >= 0 if outputs == 1 else scores.argmax(axis=1))).all()


@pytest.mark.parametrize(
    ("response", "weight", "threshold"),
    [
        (lambda sums: sums, 1, 1),  # a sum of zero fires
        (lambda sums: -sums, -1, 1),
        (lambda sums: 0 * sums, 1, -1),
        (lambda sums: 0 * sums - 1, 1, 4),
        (lambda sums: sums - 1e9, 1, 4),
    ],
)
def test_ties_negative_scales_and_frozen_neurons(response, weight, threshold):
    layer = fold_thresholds(DenseLayer("dense", np.ones((1, 4), np.int8), response), np.arange(4))
    assert (layer.weights.tolist(), layer.thresholds.tolist()) == ([[weight] * 4], [threshold])


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (lambda sums: sums * np.nan, 'Layer "dense" computes NaN: its training diverged.'),
        (lambda sums: sums**2 - 1, 'Layer "dense" both rises and falls with its sum, so it has no threshold.'),
    ],
)
def test_a_response_without_a_threshold_is_refused(response, message):
    with pytest.raises(UserError) as error:
        fold_thresholds(DenseLayer("dense", np.ones((1, 4), np.int8), response), np.arange(4))
    assert str(error.value) == message

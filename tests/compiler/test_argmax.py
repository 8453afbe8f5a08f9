from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler.keys import choose_keys
from bnn_sweep.ir.folding import DenseLayer, fold_argmax
from tests.compiler.cases import EVERY_OPTION, checked, vote
from tests.networks import dense_network

SCORES = st.lists(st.lists(st.integers(-4, 4), min_size=1, max_size=5).map(sorted), min_size=2, max_size=4)


def winner_by_keys(keys, counts):
    values = [keys.tables[c][count] if keys.tables else count + keys.offsets[c] for c, count in enumerate(counts)]
    return max(keys.order, key=values.__getitem__)


def scaled(network, scales, biases):
    layer = DenseLayer("scores", network.output.weights, lambda sums: sums * scales + biases)
    return replace(network, output=fold_argmax(layer, network.output.inputs))


@given(SCORES)
def test_keys_pick_the_same_winner_as_scores(scores):
    keys = choose_keys([np.array(each) for each in scores])
    for counts in product(*(range(len(each)) for each in scores)):
        best = np.argmax([each[count] for each, count in zip(scores, counts, strict=True)])
        assert winner_by_keys(keys, counts) == best


@given(st.integers(0, 1000))
def test_ranks_of_one_scale_with_real_biases_need_no_tables(seed):
    biases = np.random.default_rng(seed).normal(0, 2, 10)
    assert choose_keys(scaled(dense_network(seed, 8, (40,), 10), 0.7, biases).output.scores).tables is None


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
def test_each_class_may_have_its_own_scale(options):
    rng = np.random.default_rng(0)
    checked(scaled(dense_network(0, 130, (), 5), rng.normal(1, 0.8, 5), rng.normal(0, 2, 5)), options)


@pytest.mark.parametrize("classes", [3, 4, 5, 10, 17, 130])
def test_a_tie_goes_to_the_lowest_class(classes):
    two_tied = np.repeat(np.eye(classes, dtype=np.uint8) | np.eye(classes, k=1, dtype=np.uint8), 2, axis=1)
    assert checked(vote(2, classes)).classify_bits(two_tied).tolist() == list(range(classes))

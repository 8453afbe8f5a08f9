from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler import sharing
from bnn_sweep.compiler.reference import find_reference
from bnn_sweep.compiler.sharing import find_groups
from bnn_sweep.compiler.sums import build_heaps
from tests.compiler.cases import EVERY_OPTION, values_of, vectors, workbench

SEEDS = st.integers(0, 10_000)


def random_sums(seed):
    rng = np.random.default_rng(seed)
    return [rng.integers(4, 40, rng.integers(0, 30)).tolist() for _ in range(rng.integers(2, 30))]


def assert_groups_take_each_bit_once(sums, size, least_users):
    left, groups = [Counter(each) for each in sums], list(find_groups(sums, size, least_users))
    for group in groups:
        assert len(set(group.literals)) == size
        assert len(group.users) >= least_users
        for user, complemented in group.users:
            left[user].subtract(literal ^ complemented for literal in group.literals)
    assert all(count >= 0 for each in left for count in each.values())
    return groups


@given(SEEDS, st.sampled_from([3, 6, 7]), st.integers(2, 4))
def test_groups_take_each_bit_of_a_sum_at_most_once(seed, size, least_users):
    assert_groups_take_each_bit_once(random_sums(seed), size, least_users)


def test_a_large_layer_is_searched_in_blocks(monkeypatch):
    monkeypatch.setattr(sharing, "BLOCK_BITS", 8)
    monkeypatch.setattr(sharing, "BLOCK_SUMS", 5)
    groups = assert_groups_take_each_bit_once([list(range(4, 40, 2))] * 20, 3, 2)
    assert sum(len(group.users) for group in groups) == 20 * 6


def test_a_group_is_found_up_to_inversion():
    [group] = find_groups([[4, 7, 8, 20], [5, 6, 9, 22], [4, 6, 8]], 3, 2)
    assert (sorted(group.literals), group.users) == ([4, 7, 8], ((0, False), (1, True)))


@given(SEEDS)
def test_the_reference_recovers_a_row_that_the_neurons_vary(seed):
    rng = np.random.default_rng(seed)
    flips = np.where(rng.random((30, 100)) < 0.1, -1, 1)
    weights = rng.choice([-1, 1], (30, 1)) * rng.choice([-1, 1], 100) * flips
    reference = find_reference(weights)
    assert np.array_equal(reference.signs[:, None] * reference.row + reference.rest, weights)
    assert np.array_equal(reference.rest != 0, flips < 0)


def test_a_sparse_layer_gets_no_reference():
    rng = np.random.default_rng(0)
    assert find_reference(rng.choice([-1, 0, 1], (30, 100), p=[0.1, 0.8, 0.1])) is None


@given(SEEDS, st.sampled_from(EVERY_OPTION), st.sampled_from([(-1, 1), (-1, 0, 1), (-3, -1, 0, 2)]))
def test_each_heap_keeps_its_neurons_value(seed, options, choices):
    weights = np.random.default_rng(seed).choice(choices, (12, 60))
    logic, bits, search = workbench(60, options)
    heaps, x = build_heaps(logic, np.array(bits) >> 1, weights, search), vectors(60)[::8]
    for heap, row in zip(heaps, weights, strict=True):
        terms = [(literal, 1 << place) for place, column in heap.columns.items() for literal in column]
        literals, factors = zip(*terms, strict=True)
        assert np.array_equal(values_of(logic, literals, x) @ factors + heap.constant, x @ row)

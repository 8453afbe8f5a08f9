import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.data.dataset import Rows
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import UserError
from bnn_sweep.training.lut.plan import plan_frontier
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.sampling import draw, sample_rows


@pytest.fixture(scope="module")
def digits():
    return load_dataset(DataSpec("digits")).problem


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        (Budget, {"luts": 0}, "budget.luts is 0. Give a value from 1 to 1,000,000."),
        (Budget, {"delay_ns": float("nan")}, "budget.delay_ns is nan. Give a time above 0, in nanoseconds."),
        (LutSpec, {"voters": 256}, "lut.voters is 256. Give a value from 1 to 255."),
        (LutSpec, {"effort": 0}, "lut.effort is 0. Give a value from 0.001 to 100."),
        (LutSpec, {"teacher": "tree"}, 'lut.teacher cannot be "tree". Did you mean "trees"?'),
    ],
)
def test_bad_values_name_their_key(kind, keys, message):
    with pytest.raises(UserError) as error:
        kind(**keys)
    assert str(error.value) == message


def test_a_frontier_is_a_ladder_under_the_users_delay(digits):
    budgets = [budget for _, budget in plan_frontier(digits, LutSpec(), Budget(delay_ns=5))]
    assert budgets == [Budget(luts, 5) for luts in (6, 12, 24, 50, 100)]


def test_one_size_gets_distinct_settings_and_keeps_the_users(digits):
    assert len(set(plan_frontier(digits, LutSpec(), Budget(30)))) == 4
    assert [spec.depth for spec, _ in plan_frontier(digits, LutSpec(), Budget(301))] == [2, 3]
    fixed = LutSpec(depth=4, noise=0)
    assert plan_frontier(digits, fixed, Budget(30)) == [(fixed, Budget(30))]


@given(st.lists(st.integers(0, 50), min_size=1).filter(any), st.integers(1, 500))
def test_rows_are_drawn_in_proportion(weights, count):
    drawn = draw(np.array(weights, float), count, np.random.default_rng(0))
    assert len(drawn) == count
    assert np.abs(np.bincount(drawn, minlength=len(weights)) - count * np.array(weights) / sum(weights)).max() < 1


def test_a_balanced_sample_keeps_every_rare_row():
    labels = (np.arange(100_000) < 20).astype(int)
    rows, weights = sample_rows(Rows(labels[:, None], labels), True, 1000)
    assert rows.labels.sum() == 20 and len(rows) < 1000
    assert np.average(rows.labels, weights=weights) == pytest.approx(0.5, abs=0.05)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.support.errors import UserError
from bnn_sweep.training.dense import plan as plan_module
from bnn_sweep.training.dense.plan import Plan, draw_rows, swap_bits
from bnn_sweep.training.dense.rows import packed_rows
from bnn_sweep.training.spec import ModelSpec, Recipe
from tests.training.problems import prototypes


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30).filter(any), st.integers(1, 200), st.booleans())
def test_each_row_is_drawn_as_often_as_its_weight_asks(weights, count, is_weighted):
    weights = np.array(weights, float) if is_weighted else np.ones(len(weights))
    rows = draw_rows(np.random.default_rng(count), len(weights), weights if is_weighted else None, count)
    assert len(rows) == count
    assert np.abs(np.bincount(rows, minlength=len(weights)) - count * weights / weights.sum()).max() < 1


def test_swapping_changes_its_share_of_the_bits_and_keeps_their_means():
    rng = np.random.default_rng(0)
    bits = rng.random((4, 500, 64)) < 0.1
    swapped = np.unpackbits(swap_bits(rng, np.packbits(bits, axis=2), 0.3), axis=2)
    assert swapped.mean() == pytest.approx(0.1, abs=0.005)
    assert (swapped != bits).mean() == pytest.approx(0.3 * 2 * 0.1 * 0.9, abs=0.005)


def test_noise_follows_overfitting_within_its_limits():
    plan, noises = Plan(prototypes(), ModelSpec(), Recipe(), 0), []
    for lead in (0.0, 0.08, 0.5, -0.02):
        plan.counter_overfitting(lead)
        noises.append(plan.input_noise)
    assert noises == pytest.approx([0, 0.1, 0.3, 0.2])


def test_a_large_table_is_spread_over_epochs_and_blocks(monkeypatch):
    monkeypatch.setattr(plan_module, "CELLS_PER_BLOCK", 3 * 10 * 37)
    plan = Plan(prototypes(), ModelSpec(), Recipe(batch_size=10, max_epoch_rows=100, min_steps=0), 0)
    assert [block.labels.shape for block in plan.blocks(0)] == [(3, 10)] * 3 + [(1, 10)]
    assert plan.blocks_per_epoch == 4


def test_the_schedules():
    cycle = Plan(prototypes(), ModelSpec(), Recipe(), 0)
    rates = np.concatenate([cycle.rates(epoch) for epoch in range(20)])
    assert (rates.max(), rates.argmax(), rates[-1]) == pytest.approx((0.01, 200, 1e-5), rel=0.01)
    falling = Recipe(epochs=4, schedule="exponential", learning_rate=3e-3, final_learning_rate=3e-7)
    steps = Plan(prototypes(), ModelSpec(), falling, 0)
    assert [steps.rates(epoch)[-1] for epoch in range(4)] == pytest.approx([3e-3, 3e-4, 3e-5, 3e-6])


def test_rows_are_encoded_once_for_each_problem():
    problem = prototypes()
    assert packed_rows(problem) is packed_rows(problem) is not packed_rows(prototypes())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ModelSpec(neurons=0), "model.neurons must be from 1 to 4096, not 0."),
        (lambda: ModelSpec(layers=17), "model.layers must be from 1 to 16, not 17."),
        (lambda: Recipe(epochs=0), "recipe.epochs must be at least 1, not 0."),
        (lambda: Recipe(batch_size=1), "recipe.batch_size must be from 2 to 65536, not 1."),
        (lambda: Recipe(learning_rate=float("nan")), "recipe.learning_rate must be above 0, not nan."),
        (lambda: Recipe(max_input_noise=1), "recipe.max_input_noise must be from 0 to below 1, not 1."),
    ],
)
def test_options_out_of_range_are_named(make, message):
    with pytest.raises(UserError) as caught:
        make()
    assert str(caught.value) == message

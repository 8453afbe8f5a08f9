from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from bnn_sweep.data.dataset import Problem, Rows
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.errors import UserError
from bnn_sweep.training.lut.backend import train
from bnn_sweep.training.lut.lesson import lesson_for
from bnn_sweep.training.lut.selection import selection_score
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.lut.vote import circuit_cost

QUICK = LutSpec(effort=0.2, rows=8000)
PORTS = (
    Port("wide", 63, signed=True),
    Port("small", 5),
    Port("kind", 3, kind="category", categories=tuple("abcdefg"), unseen=7),
    Port("noise", 12, signed=True),
)


def make_problem(label, classes=2, rows=900, **changes):
    rng, encoder = np.random.default_rng(0), Encoder(PORTS)
    codes = np.column_stack([rng.integers(port.lowest, port.highest, rows + rows // 3) for port in PORTS])
    labels = np.asarray(label(codes, rng)).astype(int)
    parts = Rows(codes[:rows], labels[:rows]), Rows(codes[rows:], labels[rows:])
    return Problem(Features.plain(encoder), tuple(range(classes)), *parts, **changes)


@cache
def rule_problem():
    return make_problem(lambda codes, _: (codes[:, 0] > -(2**60)) & (codes[:, 1] > 10) | (codes[:, 2] == 5))


@cache
def six_classes():
    return make_problem(lambda codes, _: 2 * (codes[:, 1] // 11) + (codes[:, 0] > 0), classes=6)


def trained(problem, budget, spec=QUICK, seed=0):
    return train(problem, spec, budget, seed, lambda _: None)


def accuracy(network, rows):
    return np.mean(network.classify(rows.codes) == rows.labels)


def test_a_few_lucky_validation_rows_do_not_make_a_poor_network_look_best():
    problem = rule_problem()
    good, poor = (train(problem, QUICK, Budget(luts), 0, lambda _: None).network for luts in (10, 1))
    is_lucky = poor.classify(problem.valid.codes) == problem.valid.labels
    lucky = replace(problem, valid=Rows(problem.valid.codes[is_lucky][:50], problem.valid.labels[is_lucky][:50]))
    teacher = lesson_for(problem, QUICK).teacher
    assert accuracy(poor, lucky.valid) == 1 > accuracy(poor, problem.valid) + 0.05
    assert selection_score(lucky, teacher, good) > selection_score(lucky, teacher, poor)


def test_learns_a_rule_on_wide_signed_and_category_ports():
    problem, steps = rule_problem(), []
    result = train(problem, QUICK, Budget(10), 0, steps.append)
    assert accuracy(result.network, problem.valid) > 0.97
    assert result.selection_score == pytest.approx(accuracy(result.network, problem.valid), abs=0.02)
    assert sum(steps) == pytest.approx(1) and min(steps) >= 0
    assert sum(map(len, result.network.layers)) == sum(
        result.metrics[key] for key in ("voters", "hidden_tables", "comparators")
    )


def test_beats_a_decision_tree_on_digits_and_fills_the_budget():
    problem = load_dataset(DataSpec("digits")).problem
    network = trained(problem, Budget(40), LutSpec(effort=0.3, rows=30_000)).network
    tree = DecisionTreeClassifier(random_state=0).fit(problem.train.codes, problem.train.labels)
    assert accuracy(network, problem.valid) > tree.score(problem.valid.codes, problem.valid.labels)
    assert 37 <= circuit_cost(network).luts <= 40


@pytest.mark.parametrize("problem", [rule_problem, six_classes])
@pytest.mark.parametrize(
    "budget", [Budget(1), Budget(2), Budget(7), Budget(30, 4.5), Budget(30, 2.2), Budget(None, 3.0), Budget(9, 0.1)]
)
def test_the_compiled_circuit_fits_the_budget(problem, budget):
    cost = circuit_cost(trained(problem(), budget).network)
    assert cost.luts <= (budget.luts or np.inf) and cost.delay_ns <= (budget.delay_ns or np.inf)


def test_learns_six_classes():
    assert accuracy(trained(six_classes(), Budget(40)).network, six_classes().valid) > 0.95


def test_too_few_luts_for_every_class_go_to_the_commonest():
    assert accuracy(trained(six_classes(), Budget(3)).network, six_classes().valid) > 0.3


def test_a_seed_decides_the_network_whatever_ran_before():
    trained(rule_problem(), Budget(5), replace(QUICK, noise=2))
    with threadpool_limits(2):
        first = network_to_text(trained(rule_problem(), Budget(12), seed=3).network)
    assert network_to_text(trained(replace(rule_problem()), Budget(12), seed=3).network) == first
    assert network_to_text(trained(rule_problem(), Budget(12), seed=4).network) != first


def test_trials_share_a_lesson_or_its_teacher():
    first = lesson_for(rule_problem(), QUICK)
    assert lesson_for(rule_problem(), replace(QUICK, depth=3)) is first
    noisier = lesson_for(rule_problem(), replace(QUICK, noise=2))
    assert noisier is not first and noisier.teacher is first.teacher


@pytest.mark.parametrize("how", ["plain", "balanced", "weights"])
def test_a_rare_class_wins_only_where_it_is_weighted(how):
    problem = make_problem(lambda codes, rng: (codes[:, 1] > 23) & (rng.random(len(codes)) < 0.25), rows=3000)
    if how == "weights":
        train_rows, valid = (replace(rows, weights=1 + 15.0 * rows.labels) for rows in (problem.train, problem.valid))
        problem = replace(problem, train=train_rows, valid=valid)
    network = trained(replace(problem, balanced=how == "balanced"), Budget(4)).network
    recall = network.classify(problem.valid.codes[problem.valid.labels == 1]).mean()
    assert recall < 0.2 if how == "plain" else recall > 0.8


def test_a_class_without_training_rows_is_never_answered():
    problem = make_problem(lambda codes, _: 2 * (codes[:, 1] > 15), classes=3, rows=90)
    problem.valid.labels[0] = 1
    network = trained(problem, Budget(6)).network
    assert set(network.classify(problem.valid.codes)) == {0, 2} and accuracy(network, problem.valid) > 0.85


def test_one_training_class_gives_a_constant():
    problem = make_problem(lambda codes, _: np.ones(len(codes)), rows=30)
    assert trained(problem, Budget()).network.classify(problem.valid.codes).all()


def test_constant_columns_give_the_commonest_class():
    problem = make_problem(lambda codes, rng: rng.random(len(codes)) < 0.8, rows=150)
    problem.train.codes[:] = 1
    assert trained(problem, Budget(8)).network.classify(problem.valid.codes).all()


def test_voters_and_depth_are_as_asked():
    metrics = trained(rule_problem(), Budget(20), replace(QUICK, voters=4, depth=1)).metrics
    assert (metrics["voters"], metrics["hidden_tables"], metrics["depth"]) == (4, 0, 1)


def test_voters_that_cannot_fit_are_refused():
    with pytest.raises(UserError) as error:
        trained(rule_problem(), Budget(10), replace(QUICK, voters=11))
    assert str(error.value) == "lut.voters=11 does not fit the budget. Lower it, or omit it."

"""One suite for both dense backends."""

import gc
import importlib
import os
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import yaml

from bnn_sweep.ir import folding
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.layers import Comparator, ComparatorLayer
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.errors import CheckError, UserError
from bnn_sweep.support.resources import resource_folder
from bnn_sweep.training.spec import ModelSpec, Recipe
from tests import needs
from tests.networks import random_bits
from tests.training.problems import accuracy, problem_of, prototypes

QUICK = Recipe(epochs=4, batch_size=64, min_steps=300)
PAPER = Recipe(**yaml.safe_load((resource_folder("conf") / "recipe/paper.yaml").read_text("utf-8"))["recipe"])
MODEL = ModelSpec(2, 15)


@pytest.fixture(params=["lightning", "larq"])
def backend(request):
    if request.param == "larq":
        needs.module("larq")
    return importlib.import_module(f"bnn_sweep.training.{request.param}.backend")


@pytest.fixture
def train(backend):
    return partial(backend.train, model=MODEL, recipe=QUICK, seed=0, advance=lambda _: None)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("recipe", [QUICK, replace(PAPER, epochs=10, min_steps=600)], ids=["fast", "paper"])
def test_it_learns_and_returns_its_best_epoch(train, classes, recipe):
    problem, fractions = prototypes(classes), []
    trained = train(problem, recipe=recipe, advance=fractions.append)
    curve = trained.curves["epoch_val_accuracy"]
    assert accuracy(trained, problem) == max(curve) == curve[trained.metrics["best_epoch"] - 1] > 0.85
    assert {len(values) for values in trained.curves.values()} == {recipe.epochs}
    assert trained.network.classes == problem.classes
    assert [np.abs(layer.weights).sum() for layer in trained.network.layers] == [37 * 15, 15 * 15]
    assert sum(fractions) == pytest.approx(1)


def test_an_early_best_epoch_is_restored(train):
    problem = prototypes(flips=0.5)
    trained = train(problem, recipe=replace(QUICK, epochs=15))
    curve = trained.curves["epoch_val_accuracy"]
    assert accuracy(trained, problem) == max(curve) > curve[-1]


def test_a_seed_repeats_a_run_whatever_came_between(train):
    problem = prototypes(flips=0.3)
    first, other, again = train(problem), train(problem, seed=1), train(prototypes(flips=0.3))
    assert network_to_text(first.network) == network_to_text(again.network) != network_to_text(other.network)
    assert first.curves == again.curves


def test_a_tiny_table_gets_enough_steps_in_one_epoch(train):
    problem = prototypes(3, rows=45, flips=0.05)
    trained = train(problem, recipe=Recipe(epochs=1))
    assert (trained.metrics["train_steps"], accuracy(trained, problem)) == (2000, 1)


def test_comparators_feed_the_first_layer(train):
    codes = np.random.default_rng(0).integers(-100, 100, (600, 1), dtype=np.int8)
    tests = ComparatorLayer(tuple(Comparator(0, ">", constant) for constant in (-50, 20, 70)))
    features = Features(Encoder((Port("level", 8, True),)), (), tests)
    problem = problem_of(codes, (codes[:, 0] > 20).astype(int), features=features)
    assert accuracy(train(problem), problem) == 1


def test_balancing_finds_a_rare_class_that_is_never_the_likelier(train):
    x = random_bits(0, 9000, 9)
    labels = x[:, :3].all(axis=1) & (np.random.default_rng(1).random(len(x)) < 0.08)
    trained = train(problem_of(x, labels.astype(int), balanced=True))
    answers = trained.network.classify(x)
    assert answers[labels].mean() > 0.8 > 0.2 > answers[~labels].mean()
    assert max(trained.curves["epoch_val_weighted_accuracy"]) > 0.8


def test_heavy_rows_outvote_more_numerous_light_ones(train):
    x, is_heavy = random_bits(0, 900, 5), np.arange(900) % 4 == 0
    labels = np.where(is_heavy, x[:, 0], 1 - x[:, 0])
    trained = train(problem_of(x, labels, weights=np.where(is_heavy, 30.0, 1.0)))
    assert trained.network.classify(x).tolist() == x[:, 0].tolist()


def test_divergence_is_a_user_error(train):
    with pytest.raises(UserError) as caught:
        train(prototypes(), recipe=replace(QUICK, learning_rate=1e38))
    assert str(caught.value) == (
        "Training diverged in epoch 1: its numbers are no longer finite. Lower recipe.learning_rate from 1e+38."
    )


def test_a_wrong_fold_is_caught(train, monkeypatch):
    right = folding.fold_thresholds
    monkeypatch.setattr(folding, "fold_thresholds", lambda *given: replace(it := right(*given), weights=-it.weights))
    with pytest.raises(CheckError, match="The folded network differs from the trained model on"):
        train(prototypes())


def test_it_is_silent_and_ignores_slurm(backend, tmp_path):
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("another job's checkpoint")
    script = f"""
import signal
from {backend.__name__} import train, ModelSpec, Recipe
from tests.training.problems import prototypes
handlers = set()
watch = lambda _: handlers.update(map(signal.getsignal, (signal.SIGTERM, signal.SIGUSR1)))
train(prototypes(), ModelSpec(1, 4), Recipe(epochs=2, min_steps=0), 0, watch)
print(handlers == {{signal.SIG_DFL}}, end="")
"""
    slurm = {"SLURM_NTASKS": "4", "SLURM_JOB_ID": "7", "SLURM_JOB_NAME": "sweep", "SLURM_PROCID": "2"}
    environment = {**os.environ, **slurm, "PYTHONPATH": str(Path(__file__).parents[2])}
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    assert (result.stdout, result.stderr) == (b"True", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["hpc_ckpt_1.ckpt"]


def test_ctrl_c_stays_an_interrupt(train):
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train(prototypes(), advance=lambda _: signal.default_int_handler(signal.SIGINT, None))
    assert signal.getsignal(signal.SIGINT) is handler


def test_larq_trials_do_not_pile_up_graphs():
    needs.module("larq")
    from bnn_sweep.training.larq.backend import train

    graphs = []
    for _ in range(3):
        train(prototypes(), MODEL, Recipe(epochs=1, min_steps=0), 0, lambda _: None)
        gc.collect()
        graphs.append(sum(type(each).__name__ == "FuncGraph" for each in gc.get_objects()))
    assert graphs[2] <= graphs[1]


def test_without_the_larq_extra_the_error_says_how_to_get_it():
    script = (
        "import sys; sys.modules['larq'] = None\n"
        "from bnn_sweep.training.larq.backend import train; train(None, None, None, 0, None)"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True)
    assert (
        result.stderr.decode()
        .splitlines()[-1]
        .endswith('UserError: Larq is not installed. In the bnn-sweep checkout, run: pip install ".[larq]"')
    )

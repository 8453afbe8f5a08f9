"""Train a network of truth tables that fits a budget."""

import numpy as np
from threadpoolctl import threadpool_limits

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.layers import ComparatorLayer, TableLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import Advance
from bnn_sweep.training.lut.annealing import STAGES, Found, anneal
from bnn_sweep.training.lut.lesson import Lesson, lesson_for
from bnn_sweep.training.lut.selection import selection_score
from bnn_sweep.training.lut.shape import Shape, constant_shape, shapes
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.lut.vote import circuit_cost
from bnn_sweep.training.result import Trained

LESSON_SHARE, SEARCH_SHARE = 0.2, 0.7  # of the progress bar
MAX_STARTS, LUTS_OVER_STARTS = 4, 64  # small searches are quick and depend on luck, so they start several times


def train(problem: Problem, spec: LutSpec, budget: Budget, seed: int, advance: Advance) -> Trained:
    """The compiled network fits the budget, in LUTs and in delay. Equal arguments give an equal network."""
    rng, shown = np.random.default_rng(seed), 0.0

    def show(fraction: float) -> None:
        nonlocal shown
        fraction = min(fraction, 1 - shown)
        shown += fraction
        advance(fraction)

    # A sum of floats depends on how threads share it out.
    with threadpool_limits(1):
        lesson = lesson_for(problem, spec)
        show(LESSON_SHARE)
        for shape in shapes(problem, spec, budget):
            found = _best_of_starts(lesson, shape, spec.effort, rng, show)
            if found and found.cost.delay_ns <= (budget.delay_ns or np.inf):
                break
        else:
            require(spec.voters is None, f"lut.voters={spec.voters} does not fit the budget. Lower it, or omit it.")
            shape = constant_shape(problem)
            network = Network(problem.encoder, (), shape.vote.layer(np.arange(0)), problem.classes)
            found = Found(network, circuit_cost(network), 1.0, [])
        score, teacher_accuracy = selection_score(problem, lesson.teacher, found.network)
    show(1)
    metrics = _built_shape(found.network) | {
        "answers": len(shape.vote.answers),
        "teacher_val_accuracy": teacher_accuracy,
    }
    return Trained(found.network, {"train_loss": found.errors}, metrics, score)


def _best_of_starts(
    lesson: Lesson, shape: Shape, effort: float, rng: np.random.Generator, show: Advance
) -> Found | None:
    starts = int(np.clip(effort * LUTS_OVER_STARTS / shape.luts, 1, MAX_STARTS))
    found = []
    for _ in range(starts):
        found += anneal(lesson, shape, effort, rng, lambda: show(SEARCH_SHARE / starts / STAGES))
    return min(found, key=lambda each: (each.cost.delay_ns > shape.delay_ns, each.error), default=None)


def _built_shape(network: Network) -> dict[str, float]:
    tables = [len(layer) for layer in network.layers if isinstance(layer, TableLayer)]
    voters = len(network.output.inputs)
    return {
        "voters": voters,
        "hidden_tables": sum(tables) - voters,
        "comparators": sum(len(layer) for layer in network.layers if isinstance(layer, ComparatorLayer)),
        "depth": len(tables),
    }

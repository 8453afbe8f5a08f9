"""Train a network of truth tables that fits a budget."""

import numpy as np
from threadpoolctl import threadpool_limits

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.layers import ComparatorLayer, TableLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import Advance
from bnn_sweep.training.lut.annealing import Q, anneal
from bnn_sweep.training.lut.lesson import lesson_for
from bnn_sweep.training.lut.perturbation import row_weights
from bnn_sweep.training.lut.shape import Shape, shapes
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.lut.teacher import Teacher
from bnn_sweep.training.lut.vote import circuit_cost
from bnn_sweep.training.result import Trained

LESSON_SHARE = 0.2  # of the progress bar
LABEL_SHARE = 0.3  # of the selection score


def train(problem: Problem, spec: LutSpec, budget: Budget, seed: int, advance: Advance) -> Trained:
    """The compiled network fits the budget, in LUTs and in delay. Equal arguments give an equal network."""
    left = 1 - LESSON_SHARE
    losses: list[float] = []

    def report(loss: float) -> None:
        nonlocal left
        step = min(left, (1 - LESSON_SHARE) / (Q["st"] + 2))
        losses.append(loss)
        left -= step
        advance(step)

    # Sums of floats depend on how threads share them out.
    with threadpool_limits(1):
        lesson = lesson_for(problem, spec)
        advance(LESSON_SHARE)
        for shape in shapes(problem, spec, budget):
            losses.clear()
            if not shape.vote.voters:
                network = Network(problem.encoder, (), shape.vote.layer(np.arange(0)), problem.classes)
            elif found := anneal(lesson, shape, problem.classes, spec.effort, np.random.default_rng(seed), report):
                network = found.network
            else:
                continue
            if budget.delay_ns is None or circuit_cost(network).delay_ns <= budget.delay_ns:
                advance(left)
                scores = _scores(problem, lesson.teacher, network)
                return Trained(network, {"train_loss": losses}, _built(network, shape) | scores[1], scores[0])
    raise UserError(f"No circuit fits budget.delay_ns={budget.delay_ns}. Raise it.")


def _built(network: Network, shape: Shape) -> dict[str, float]:
    tables = [len(layer) for layer in network.layers if isinstance(layer, TableLayer)]
    return {
        "voters": shape.vote.voters,
        "hidden_tables": sum(tables) - shape.vote.voters,
        "comparators": sum(len(layer) for layer in network.layers if isinstance(layer, ComparatorLayer)),
        "depth": len(tables),
    }


def _scores(problem: Problem, teacher: Teacher, network: Network) -> tuple[float, dict[str, float]]:
    """Estimate accuracy as the teacher's, less what the teacher expects the network's other answers to lose.

    That leaves out the luck of single labels. The labels keep a share, as the teacher can be wrong.
    """
    valid = problem.valid if len(problem.valid) else problem.train
    weights, answers = row_weights(valid, problem.balanced), network.classify(valid.codes)
    probabilities = teacher.probabilities(valid.codes)
    teacher_accuracy = float(weights @ (probabilities.argmax(axis=1) == valid.labels))
    regret = weights @ (probabilities.max(axis=1) - probabilities[np.arange(len(valid)), answers])
    score = LABEL_SHARE * weights @ (answers == valid.labels) + (1 - LABEL_SHARE) * max(0, teacher_accuracy - regret)
    return float(score), {"teacher_val_accuracy": teacher_accuracy}

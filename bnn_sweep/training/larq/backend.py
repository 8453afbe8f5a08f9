"""`backend=larq`. This module imports without the `larq` extra; training then says how to install it."""

from bnn_sweep.data.dataset import Problem
from bnn_sweep.support.progress import Advance
from bnn_sweep.training.dense.history import History
from bnn_sweep.training.dense.plan import Plan
from bnn_sweep.training.larq.memory import releasing_graphs
from bnn_sweep.training.result import Trained
from bnn_sweep.training.spec import ModelSpec, Recipe


@releasing_graphs()
def train(problem: Problem, model: ModelSpec, recipe: Recipe, seed: int, advance: Advance) -> Trained:
    """Return the epoch that does best on the validation rows. The fractions given to `advance` add up to 1."""
    from bnn_sweep.training.larq.model import LarqPerceptron
    from bnn_sweep.training.larq.steps import CompiledSteps

    plan = Plan(problem, model, recipe, seed)
    perceptron = LarqPerceptron(plan.initial_weights())
    history, run_block = History(plan, perceptron), CompiledSteps(perceptron, plan)
    for epoch in range(recipe.epochs):
        loss = 0.0
        for block in plan.blocks(epoch):
            loss += run_block(block)
            advance(len(block.rates) / plan.steps)
        history.end_epoch(loss / plan.steps_per_epoch)
    return history.finish(problem)

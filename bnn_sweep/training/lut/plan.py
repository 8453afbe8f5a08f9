"""The trials of `sweep=frontier`."""

from dataclasses import replace

from bnn_sweep.data.dataset import Problem
from bnn_sweep.training.lut.spec import Budget, LutSpec

LADDER = 6, 12, 25, 50, 100, 200, 400


def plan_frontier(problem: Problem, spec: LutSpec, budget: Budget) -> list[tuple[LutSpec, Budget]]:
    """A few settings at `budget.luts`, or without it a ladder of sizes. The slowest trials come first."""
    if budget.luts is None:
        return [(spec, replace(budget, luts=luts * (len(problem.classes) // 2))) for luts in reversed(LADDER)]
    return [(replace(spec, depth=depth), budget) for depth in ([spec.depth] if spec.depth else [3, 2])]

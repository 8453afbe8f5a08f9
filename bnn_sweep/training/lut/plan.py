"""The trials of `sweep=frontier`."""

from dataclasses import replace

from bnn_sweep.data.dataset import Problem
from bnn_sweep.training.lut.spec import Budget, LutSpec

LADDER = 6, 12, 24, 50, 100, 200, 400, 800  # LUTs, for every two classes
MIN_RUNGS, ROWS_PER_LUT, TOP_RUNG = 4, 8, 2_000
SETTINGS = (2, None), (3, None), (2, 0.4), (2, 1.6)  # depth and noise
MAX_LUTS_FOR_NOISES = 300  # a larger search is slow, and gains too little from other noises


def plan_frontier(problem: Problem, spec: LutSpec, budget: Budget) -> list[tuple[LutSpec, Budget]]:
    """A few settings at `budget.luts`, or without it a ladder of sizes. What the user has set stays as it is."""
    if budget.luts is not None:
        specs = (
            replace(spec, depth=spec.depth or depth, noise=noise if spec.noise is None else spec.noise)
            for depth, noise in SETTINGS
            if noise is None or budget.luts <= MAX_LUTS_FOR_NOISES
        )
        return [(each, budget) for each in dict.fromkeys(specs)]
    classes = len(problem.classes)
    sizes = [luts * classes // 2 for luts in LADDER]
    # More LUTs than the rows can fill only cost time.
    largest = max(sizes[MIN_RUNGS - 1], min(TOP_RUNG, len(problem.train) // ROWS_PER_LUT))
    smallest = 2 * (spec.voters or 0) * (classes if classes > 2 else 1)
    sizes = [luts for luts in sizes if smallest <= luts <= largest] or [2 * smallest]
    return [(spec, replace(budget, luts=luts)) for luts in sizes]

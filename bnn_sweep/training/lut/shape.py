"""The voters and the depth that fit a budget."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.support.errors import require
from bnn_sweep.training.lut.perturbation import row_weights
from bnn_sweep.training.lut.spec import MAX_VOTERS, Budget, LutSpec
from bnn_sweep.training.lut.vote import Vote, vote_cost

LEVEL_NS = 0.8  # a table and the wire into it, at a usual fan-out
USUAL_DEPTH = 2
COMPARATOR_LEVELS = 3
LARGEST_SEARCH = 5_000


@dataclass(frozen=True)
class Shape:
    vote: Vote
    depth: int  # most tables on a path
    levels: int  # most LUTs on a path to a vote, those of comparators included
    luts: int  # for the whole circuit


def default_luts(problem: Problem) -> int:
    return 100 if len(problem.classes) == 2 else min(LARGEST_SEARCH, 40 * len(problem.classes))


def usual_seats(answers: int, luts: int) -> int:
    seats = 0.6 * luts**0.75 if answers == 2 else 0.5 * (luts / answers) ** 0.75
    return int(min(MAX_VOTERS, seats + 1))


def shapes(problem: Problem, spec: LutSpec, budget: Budget) -> Iterator[Shape]:
    """The shapes that should fit, best first, each quicker than the last. They end with a constant answer."""
    luts, depth = min(LARGEST_SEARCH, budget.luts or default_luts(problem)), spec.depth or USUAL_DEPTH
    shares = np.bincount(problem.train.labels, row_weights(problem.train, problem.balanced))
    commonest = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()
    fewest_levels = min(depth, 2)
    for vote in _votes(len(problem.classes), commonest, spec, luts):
        cost = vote_cost(vote)
        needed = vote.voters + cost.luts
        if vote.seats == spec.voters and budget.luts is None:
            luts = max(luts, 3 * needed)
        most = depth + COMPARATOR_LEVELS
        if budget.delay_ns is not None:
            most = min(most, int((budget.delay_ns - cost.delay_ns + 0.1) / LEVEL_NS))
        for levels in range(most, fewest_levels - 1 if vote.seats > 1 else 0, -1) if needed <= luts else ():
            yield Shape(vote, min(depth, levels), levels, luts)
    require(spec.voters is None, f"lut.voters={spec.voters} does not fit the budget. Lower it, or leave it unset.")
    yield Shape(Vote(len(problem.classes), (commonest[0],), 0), 0, 0, 0)


def _votes(classes: int, commonest: list[int], spec: LutSpec, luts: int) -> Iterator[Vote]:
    """Fewer and fewer seats, then fewer and fewer answers."""
    answers = tuple(sorted(commonest))
    if len(answers) < 2:
        return
    if spec.voters is not None:
        yield Vote(classes, answers, spec.voters)
        return
    usual = usual_seats(len(answers), luts)
    for seats in range(usual | 1, 1, -2) if len(answers) == 2 else range(usual, 1, -1):
        yield Vote(classes, answers, seats)
    count = min(len(answers), luts + 1)
    while count >= 2:
        yield Vote(classes, tuple(sorted(commonest[:count])), 1)
        count -= 1 + count // 10

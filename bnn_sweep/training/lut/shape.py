"""The voters and the depth that fit a budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut.spec import MAX_VOTERS, Budget, LutSpec
from bnn_sweep.training.lut.vote import Vote, vote_cost
from bnn_sweep.training.sampling import row_weights

QUICK_LEVEL_NS, SLOW_LEVEL_NS = 0.76, 0.87  # a table and the wire into it, at a low and a high fan-out
NS_PER_DOUBLING = 1.15
USUAL_DEPTH, COMPARATOR_LEVELS = 2, 2
MAX_SEARCHED_LUTS = 5_000
MAX_VOTE_SHARE = 0.75  # of the LUTs, for many classes' voters and their argmax


@dataclass(frozen=True)
class Shape:
    vote: Vote
    depth: int  # most tables on a path
    levels: int  # most LUTs on a path to a vote, those of comparators included
    luts: int  # for the whole circuit
    delay_ns: float  # to aim under


def shapes(problem: Problem, spec: LutSpec, budget: Budget) -> Iterator[Shape]:
    """The shapes that should fit, best first: with fewer levels, then fewer voters, then fewer answers."""
    commonest, depth = _commonest_classes(problem), spec.depth or USUAL_DEPTH
    luts = min(MAX_SEARCHED_LUTS, budget.luts or 50 * len(commonest))
    for vote in _votes(len(problem.classes), commonest, spec, luts):
        cost = vote_cost(vote)
        needed = vote.voters + cost.luts
        if budget.luts is None:
            luts = max(luts, min(MAX_SEARCHED_LUTS, 3 * needed))
        if needed <= luts:
            delay_ns = budget.delay_ns or _usual_delay(vote, depth, luts)
            level_ns = QUICK_LEVEL_NS if budget.delay_ns else SLOW_LEVEL_NS
            most = min(depth + COMPARATOR_LEVELS + 1, int((delay_ns - cost.delay_ns) / level_ns + 0.05))
            # Hidden tables are worth more than further voters.
            fewest = min(depth, USUAL_DEPTH) if vote.seats > 1 and spec.voters is None else 1
            for levels in range(most, fewest - 1, -1):
                full_trees = vote.voters * sum(TABLE_INPUTS**level for level in range(levels))
                yield Shape(vote, min(depth, levels), levels, min(luts, cost.luts + full_trees), delay_ns)


def constant_shape(problem: Problem) -> Shape:
    """What is left when no table fits: always the commonest class."""
    return Shape(Vote(len(problem.classes), (_commonest_classes(problem)[0],), 0), 0, 0, 0, 0.0)


def _usual_delay(vote: Vote, depth: int, luts: int) -> float:
    """Without a limit, the delay of a two-class circuit still grows only with the logarithm of its size."""
    levels = max(depth, USUAL_DEPTH + 1) if len(vote.answers) == 2 else depth + COMPARATOR_LEVELS
    return max(NS_PER_DOUBLING * math.log2(luts) - 0.15, vote_cost(vote).delay_ns + levels * SLOW_LEVEL_NS)


def _commonest_classes(problem: Problem) -> list[int]:
    shares = np.bincount(problem.train.labels, row_weights(problem.train, problem.balanced))
    return np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()


def _votes(classes: int, commonest: list[int], spec: LutSpec, luts: int) -> Iterator[Vote]:
    answers = tuple(sorted(commonest))
    if len(answers) < 2:
        return
    if spec.voters is not None:
        yield Vote(classes, answers, spec.voters)
        return
    if len(answers) == 2:
        choices = range(min(MAX_VOTERS, int(0.6 * luts**0.78) | 1), 1, -2)
    else:
        choices = range(min(MAX_VOTERS, round(2.1 * (luts / len(answers)) ** 0.55)), 1, -1)
    for seats in choices:
        vote = Vote(classes, answers, seats)
        if len(answers) == 2 or vote.voters + vote_cost(vote).luts <= MAX_VOTE_SHARE * luts:
            yield vote
    count = min(len(answers), luts + 1)
    while count >= 2:
        yield Vote(classes, tuple(sorted(commonest[:count])), 1)
        count -= 1 + count // 10

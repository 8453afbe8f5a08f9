"""One search from start to end: its schedule, and the fit to what the compiler really counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.cost import Cost
from bnn_sweep.ir.network import Network
from bnn_sweep.training.lut.assembly import assemble
from bnn_sweep.training.lut.graph import Graph
from bnn_sweep.training.lut.lesson import Lesson
from bnn_sweep.training.lut.search import Search
from bnn_sweep.training.lut.shape import USUAL_DEPTH, Shape
from bnn_sweep.training.lut.vote import circuit_cost, vote_cost

STAGES, FINISHES = 24, 4
VISITS_PER_LUT, VISITS_LEVEL_OFF = 250, 600  # beyond this many LUTs, visits grow with the square root
LAST_BATCH, BATCH_GROWTH = 48_000, 7
REVIEWED_BATCHES = 40
# The loss's sharpness at the start and the end, over the square root of the seats. A few voters gain from a loss that
# is close to the error; many would use it to learn single rows by heart.
FEW_VOTERS, MANY_VOTERS = 15, 25
SHARP, SOFT = (4.0, 7.0), (3.4, 4.4)
GROWN_AT, DEEPENED_AT, MEASURED_FROM = 0.25, 0.3, 0.6  # shares of the stages


@dataclass(frozen=True)
class Found:
    network: Network
    cost: Cost
    error: float  # the accuracy that the teacher expects it to lose on the lesson
    errors: list[float]  # the same, before each stage


def anneal(
    lesson: Lesson, shape: Shape, effort: float, rng: np.random.Generator, end_stage: Callable[[], None]
) -> list[Found]:
    """The last few networks of a search that compile to at most `shape.luts`. There may be none."""
    graph = Graph(lesson.inputs, shape)
    search = Search(graph, lesson, rng)
    voters, luts = shape.vote.voters, float(shape.luts - vote_cost(shape.vote).luts)
    visits = effort * VISITS_PER_LUT * min(shape.luts, np.sqrt(shape.luts * VISITS_LEVEL_OFF)) / STAGES
    last_batch, errors = min(LAST_BATCH, len(lesson) // 4), []
    sharpness = [np.interp(voters, (FEW_VOTERS, MANY_VOTERS), ends) for ends in zip(SHARP, SOFT, strict=True)]

    def compiled() -> tuple[Network, Cost, float]:
        """The graph's network and cost, and the size that would just fill the budget."""
        network = assemble(graph, lesson.inputs, lesson.classes)
        cost = circuit_cost(network)
        return network, cost, max(voters, graph.luts + shape.luts - cost.luts)

    for stage, done in enumerate(np.linspace(0, 1, STAGES)):
        rows = int(last_batch * BATCH_GROWTH ** (done - 1))
        search.sharpness = np.interp(done, (0, 1), sharpness) / np.sqrt(shape.vote.seats)
        graph.max_depth = shape.levels - (max(0, shape.depth - USUAL_DEPTH) if done < DEEPENED_AT else 0)
        if done > MEASURED_FROM and stage % 3 == 0:
            *_, luts = compiled()
        errors.append(search.review(REVIEWED_BATCHES * rows))
        search.explore(visits, rows, voters + (luts - voters) * min(1, (stage + 1) / (GROWN_AT * STAGES)))
        end_stage()

    fitting: list[Found] = []
    size = np.inf
    while len(fitting) < np.clip(FINISHES * effort, 2, FINISHES):
        search.settle(2 * last_batch, luts)
        network, cost, luts = compiled()
        if cost.luts <= shape.luts:
            fitting.append(Found(network, cost, search.review(len(lesson)), errors))
        elif size == voters:
            break
        else:
            # Each miss aims lower than the last, so that the loop ends.
            size = luts = max(voters, min(luts, size - 1))
    return fitting

"""One search from start to end: the schedule, and the fit to what the compiler really counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.cost import Cost
from bnn_sweep.ir.network import Network
from bnn_sweep.training.lut.assembly import assemble
from bnn_sweep.training.lut.batch import Loss
from bnn_sweep.training.lut.graph import Graph
from bnn_sweep.training.lut.lesson import Lesson
from bnn_sweep.training.lut.search import Search
from bnn_sweep.training.lut.shape import Shape
from bnn_sweep.training.lut.vote import circuit_cost, vote_cost

Q = dict(st=24, r0=6000, r1=40000, grow=0.3, al=0.7, al1=0.9, roots=3, roots1=3, vis=300, fin=6)


@dataclass(frozen=True)
class Found:
    network: Network
    cost: Cost
    loss: float


def anneal(
    lesson: Lesson, shape: Shape, classes, effort: float, rng: np.random.Generator, report: Callable[[float], None]
) -> Found | None:
    """Return the best network seen within `shape.luts`. `report` gets the loss after each stage."""
    graph, stages = Graph(lesson.inputs, shape), Q["st"]
    sharpness = 4 / np.sqrt(shape.vote.seats)
    search = Search(graph, lesson, Loss(sharpness, 3), rng)
    voters, luts = shape.vote.voters, shape.luts - vote_cost(shape.vote).luts
    visits = int(effort * Q["vis"] * shape.luts / stages) + 1
    for stage in range(stages):
        done = stage / (stages - 1)
        rows = min(len(lesson), Q["r0"] * (Q["r1"] / Q["r0"]) ** done)
        search.loss = Loss(
            sharpness * Q["al"] * (Q["al1"] / Q["al"]) ** done, Q["roots"] if done < 0.7 else Q["roots1"]
        )
        report(search.review(int(40 * rows)))
        search.run(visits, rows, voters + (luts - voters) * min(1, (done + 0.05) / Q["grow"]), True)
    best = None
    for attempt in range(100):
        search.shrink(luts)
        search.run(2 * len(graph.order), 2 * rows, luts, False)
        network = assemble(graph, lesson.inputs, classes)
        found = Found(network, circuit_cost(network), search.review(len(lesson)))
        if found.cost.luts <= shape.luts and (best is None or found.loss < best.loss):
            best = found
        if attempt >= Q["fin"] and (best or luts == voters):
            break
        luts = max(voters, graph.luts + shape.luts - found.cost.luts)
    return best

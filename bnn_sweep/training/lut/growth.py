"""Ways to add a node to a graph that leave every answer as it was."""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.training.lut.graph import Graph

PUSH_CHANCE, TWIN_CHANCE = 0.25, 0.3


@dataclass(frozen=True)
class Birth:
    node: int
    repeats: int  # the signal whose values it has
    learner: int  # the node that now has pins to spare


def add_node(graph: Graph, rng: np.random.Generator) -> Birth | None:
    """Try one random pin of one random node. Return None where no node fits there."""
    new = graph.free_slot()
    if new is None:
        return None
    reader, pin, dice = int(rng.choice(graph.order)), rng.integers(TABLE_INPUTS), rng.random()
    source, deepest = int(graph.pins[reader, pin]), graph.max_depth - graph.heights[reader]
    is_worth_a_twin = graph.tables[source] and (graph.readers[source] > 1 or source < graph.first_node)
    if dice < PUSH_CHANCE and graph.depths[reader] < deepest:
        # The reader moves down a level, and a wire takes its place.
        graph.make_twin(new, reader)
        graph.make_wire(reader, new)
        birth = Birth(new, reader, reader)
    else:
        if dice > 1 - TWIN_CHANCE and is_worth_a_twin:
            graph.make_twin(new, source)  # of a shared table, or of a comparator that fits one
        else:
            graph.make_wire(new, source)
        if graph.depths[graph.pins[new]].max() + 2 > deepest:
            return None
        graph.pins[reader, pin] = new
        birth = Birth(new, source, new)
    graph.survey()
    return birth

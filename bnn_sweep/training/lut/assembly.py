"""A searched graph as a `Network`."""

import numpy as np

from bnn_sweep.ir.layers import (
    Comparator,
    ComparatorLayer,
    HiddenLayer,
    Table,
    TableLayer,
)
from bnn_sweep.ir.network import Label, Network
from bnn_sweep.training.lut.graph import UNUSED, Graph
from bnn_sweep.training.lut.inputs import Inputs


def assemble(graph: Graph, inputs: Inputs, classes: tuple[Label, ...]) -> Network:
    encoder, numbers = inputs.encoder, {}
    comparators: list[Comparator] = []
    for signal, source in enumerate(inputs.sources, 1):
        if not isinstance(source, Comparator):
            numbers[signal] = encoder.lsbs[source.port] + source.bit
        elif graph.readers[signal]:
            numbers[signal] = encoder.width + len(comparators)
            comparators.append(source)
    layers: list[HiddenLayer] = [ComparatorLayer(tuple(comparators))] if comparators else []
    for depth in np.unique(graph.depths[graph.order]):
        nodes = graph.order[graph.depths[graph.order] == depth].tolist()
        first = encoder.width + sum(map(len, layers))
        layers.append(TableLayer(tuple(_table(graph, node, numbers) for node in nodes)))
        numbers.update({node: first + index for index, node in enumerate(nodes)})
    voters = np.array([numbers[voter] for voter in graph.voters.ravel().tolist() if voter != UNUSED])
    return Network(encoder, tuple(layers), graph.vote.layer(voters), classes)


def _table(graph: Graph, node: int, numbers: dict[int, int]) -> Table:
    """The node on the pins that it depends on."""
    wires = graph.pins[node].tolist()
    cells = np.unpackbits(graph.tables[node : node + 1].view(np.uint8), bitorder="little").reshape((2,) * len(wires))
    cells = cells.T  # axis i is pin i
    kept: list[int] = []
    for wire in wires:
        low, high = np.moveaxis(cells, len(kept), 0)
        if wire == UNUSED or np.array_equal(low, high):
            cells = high
        else:
            kept.append(numbers[wire])
    return Table(tuple(kept), sum(1 << cell for cell in np.flatnonzero(cells.T).tolist()))

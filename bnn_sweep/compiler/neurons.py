"""Threshold neurons. Those that are constant, equal, complementary or small need no counters."""

from collections.abc import Sequence

import numpy as np

from bnn_sweep.compiler.cones import SmallCones
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.planner import Search
from bnn_sweep.compiler.sums import Matches, build_heaps, terms_of
from bnn_sweep.compiler.tables import at_least_table
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.certificate import FALSE, TRUE, Lit, Signal, Term
from bnn_sweep.ir.layers import TABLE_INPUTS, ThresholdLayer


def build_neurons(
    logic: Logic,
    cones: SmallCones,
    layer: ThresholdLayer,
    neurons: Sequence[int],
    literals: Sequence[Lit],
    search: Search,
) -> list[Signal]:
    """Build the listed neurons of a layer. `literals` are the network's signals so far."""
    matches = Matches.of(layer, neurons, literals)
    signals: dict[int, Signal] = {}
    rows: list[Integers] = []
    bounds = []
    built: dict[tuple[bytes, int], tuple[int, int]] = {}  # weights and bound → which row, and −1 for its complement
    askers: dict[int, tuple[int, int]] = {}
    for place, row in enumerate(matches.weights):
        bound = int(layer.thresholds[neurons[place]]) + 1 - int(matches.constants[place])
        if (literal := _without_counters(logic, cones, terms_of(matches.nets, row), bound)) is not None:
            signals[place] = Signal(literal)
            continue
        if (row.tobytes(), bound) not in built:
            built[row.tobytes(), bound], built[(-row).tobytes(), 1 - bound] = (len(rows), 1), (len(rows), -1)
            rows.append(row)
            bounds.append(bound)
        askers[place] = built[row.tobytes(), bound]
    heaps = build_heaps(logic, matches.nets, np.array(rows), search) if rows else []
    answers = [heap.at_least(bound, search) for heap, bound in zip(heaps, bounds, strict=True)]
    for place, (index, sign) in askers.items():
        uses = tuple((identity, sign * factor) for identity, factor in heaps[index].uses)
        signals[place] = Signal(answers[index] ^ (sign < 0), uses)
    return [signals[place] for place in range(len(neurons))]


def _without_counters(logic: Logic, cones: SmallCones, terms: list[Term], bound: int) -> Lit | None:
    weights = tuple([weight for _, weight in terms])
    if bound <= sum(weight for weight in weights if weight < 0):
        return TRUE
    if bound > sum(weight for weight in weights if weight > 0):
        return FALSE
    if (literal := cones.at_least(terms, bound)) is not None or len(terms) > TABLE_INPUTS:
        return literal
    return logic.lut([literal for literal, _ in terms], at_least_table(weights, bound))

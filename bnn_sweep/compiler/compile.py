"""`Network` → `Netlist`: the passes in their order."""

from dataclasses import dataclass

from bnn_sweep.compiler.argmax import build_argmax
from bnn_sweep.compiler.collapse import collapse
from bnn_sweep.compiler.comparators import build_comparator
from bnn_sweep.compiler.cones import SmallCones
from bnn_sweep.compiler.copies import copy_busy_luts
from bnn_sweep.compiler.effort import search_for
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.neurons import build_neurons
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.compiler.pairing import pair_luts
from bnn_sweep.ir.certificate import FALSE, Certificate, Lit, Match, Signal
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, CountingLayer, HiddenLayer, TableLayer
from bnn_sweep.ir.netlist import FIRST_INPUT, Netlist
from bnn_sweep.ir.network import Network

DEFAULT_OPTIONS = CompileOptions()


@dataclass(frozen=True)
class Compiled:
    netlist: Netlist
    certificate: Certificate


def compile_network(network: Network, options: CompileOptions = DEFAULT_OPTIONS) -> Compiled:
    """A circuit without registers that answers as the network does. Equal inputs give equal circuits."""
    width = network.encoder.width
    logic = Logic(width, options)
    signals, output, answer = _build(logic, network)
    collapsed = collapse(logic.cells, [logic.net(bit) for bit in answer], logic.lut_inputs)
    if logic.has_chains:
        netlist = pair_luts(width, collapsed.cells, collapsed.outputs)
        if options.optimize == "delay":
            netlist = copy_busy_luts(netlist, len(logic.times))
    else:
        netlist = Netlist(width, tuple(collapsed.cells), collapsed.outputs)
    lost = tuple(collapsed.absorbed), tuple(collapsed.unused)
    return Compiled(netlist, Certificate(tuple(logic.sums), signals, output, *lost))


def _build(logic: Logic, network: Network) -> tuple[dict[int, Signal], Signal | Match, list[Lit]]:
    cones, needed = SmallCones(logic, network.encoder.width), _needed_signals(network)
    literals = [2 * (FIRST_INPUT + bit) for bit in range(network.encoder.width)]
    signals: dict[int, Signal] = {}

    def build_layer(layer: HiddenLayer, members: list[int]) -> list[Signal]:
        if isinstance(layer, ComparatorLayer):
            tests = [layer.comparators[member] for member in members]
            return [Signal(build_comparator(logic, cones, network.encoder, test)) for test in tests]
        if isinstance(layer, TableLayer):
            tables = [layer.tables[member] for member in members]
            return [Signal(cones.table([literals[pin] for pin in each.inputs], each.table)) for each in tables]
        return build_neurons(logic, cones, layer, members, literals, search_for(logic, network, len(members)))

    depth = 0
    for layer, start in zip(network.layers, network.starts, strict=False):
        depth += not isinstance(layer, ComparatorLayer)
        logic.part = "encoder" if isinstance(layer, ComparatorLayer) else f"layer {depth}"
        members = [member for member in range(len(layer)) if start + member in needed]
        literals += [FALSE] * len(layer)
        for member, signal in zip(members, build_layer(layer, members) if members else (), strict=True):
            signals[start + member], literals[start + member] = signal, signal.literal
    logic.part = "output"
    if isinstance(network.output, ArgmaxLayer):
        search = search_for(logic, network, len(network.output))
        return signals, *build_argmax(logic, network.output, literals, search)
    [output] = build_layer(network.output, [0])
    return signals, output, [output.literal]


def _needed_signals(network: Network) -> set[int]:
    """The signals from which a wire or a weight other than zero leads to the answer."""
    needed = set(network.output.inputs[network.output.weights.any(axis=0)].tolist())
    for layer, start in reversed(list(zip(network.layers, network.starts, strict=False))):
        members = [member for member in range(len(layer)) if start + member in needed]
        if isinstance(layer, TableLayer):
            needed.update(pin for member in members for pin in layer.tables[member].inputs)
        elif isinstance(layer, CountingLayer):
            needed.update(layer.inputs[layer.weights[members].any(axis=0)].tolist())
    return needed

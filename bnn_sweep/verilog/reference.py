"""`Network` → `bnn_reference.v`: the same function in plain Verilog-2001, with a module for each layer."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, CountingLayer, TableLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.verilog.syntax import concatenation, hexadecimal, module, source_file, span


def reference_text(network: Network, name: str = "bnn") -> str:
    """One file whose top module is `<name>_reference(x, y)`. A layer without neurons has no module."""
    modules, body = [], []
    layers = (*network.layers, network.output)
    for index, layer in enumerate(layers):
        if not len(layer):
            continue
        if isinstance(layer, ComparatorLayer):
            reads, lines = list(range(network.encoder.width)), _comparators(layer, network.encoder)
        elif isinstance(layer, TableLayer):
            reads = sorted(network.reads(layer))
            lines = _tables(layer, reads)
        else:
            reads = layer.inputs.tolist()
            lines = _thresholds(layer) if isinstance(layer, ThresholdLayer) else _argmax(layer)
        is_last = index == len(layers) - 1
        width, result = (network.output_width, "y") if is_last else (len(layer), f"out{index}")
        layer_name = f"{name}_reference__layer{index}"
        modules.append(module(layer_name, [f"input {span(len(reads) or 1)} in", f"output {span(width)} out"], lines))
        body += [] if is_last else [f"wire {span(width)} {result};"]
        body.append(f"{layer_name} layer{index}(.in({_gather(network, reads)}), .out({result}));")
    ports = [f"input {span(network.encoder.width)} x", f"output {span(network.output_width)} y"]
    top = module(f"{name}_reference", ports, body)
    return source_file("the network as it was trained, with a module for each layer.", [*modules, top])


def counting_function(inputs: int) -> list[str]:
    """The function `ones`, which counts the set bits of a vector."""
    width = inputs.bit_length()
    addend = f"{{{width - 1}'d0, bits[i]}}" if width > 1 else "bits[i]"
    return [
        f"function {span(width)} ones;",
        f"  input {span(inputs)} bits;",
        "  integer i;",
        "  begin",
        f"    ones = {width}'d0;",
        f"    for (i = 0; i < {inputs}; i = i + 1) ones = ones + {addend};",
        "  end",
        "endfunction",
    ]


def _gather(network: Network, signals: Sequence[int]) -> str:
    """Signals as slices of `x` and of earlier layers' outputs."""
    sources = np.searchsorted(network.starts, signals, side="right").tolist()
    slices = []
    for (source, _), members in groupby(range(len(signals)), lambda at: (sources[at], signals[at] - at)):
        vector, start = (f"out{source - 1}", network.starts[source - 1]) if source else ("x", 0)
        bits = [signals[at] - start for at in members]
        slices.append(f"{vector}[{bits[-1]}:{bits[0]}]" if len(bits) > 1 else f"{vector}[{bits[0]}]")
    return concatenation(slices or ["1'b0"])


def _comparators(layer: ComparatorLayer, encoder: Encoder) -> list[str]:
    lines = []
    for index, test in enumerate(layer.comparators):
        port, lsb = encoder.ports[test.port], encoder.lsbs[test.port]
        field = f"in[{lsb + port.width - 1}:{lsb}]"
        constant = test.constant % (1 << port.width)
        if not port.lowest <= test.constant < port.highest + (test.relation == "=="):
            value = f"1'b{int(test.relation == '>' and test.constant < port.lowest)}"
        elif port.signed and test.relation == ">":
            value = f"$signed({field}) > {port.width}'sh{constant:X}"
        else:
            value = f"{field} {test.relation} {port.width}'d{constant}"
        lines.append(f"assign out[{index}] = {value};")
    return lines


def _tables(layer: TableLayer, reads: list[int]) -> list[str]:
    pins = {signal: f"in[{position}]" for position, signal in enumerate(reads)}
    lines = []
    for index, neuron in enumerate(layer.tables):
        rows = 1 << len(neuron.inputs)
        row = concatenation([pins[signal] for signal in neuron.inputs] or ["0"])
        lines.append(f"localparam {span(rows)} TABLE{index} = {hexadecimal(neuron.table, rows)};")
        lines.append(f"assign out[{index}] = TABLE{index}[{row}];")
    return lines


def _mask(chosen: np.ndarray) -> str:
    value = int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")
    return hexadecimal(value, len(chosen) or 1)


def _matches(weights: Integers) -> str:
    agree = f"in ~^ {_mask(weights > 0)}"
    return f"ones({agree})" if len(weights) and weights.all() else f"ones(({agree}) & {_mask(weights != 0)})"


def _counter(layer: CountingLayer) -> tuple[list[str], int]:
    """The layer's counting function, and the width of a count."""
    inputs = len(layer.inputs) or 1
    return counting_function(inputs), inputs.bit_length()


def _thresholds(layer: ThresholdLayer) -> list[str]:
    lines, width = _counter(layer)
    for index, (weights, threshold) in enumerate(zip(layer.weights, layer.thresholds.tolist(), strict=True)):
        can_change = 0 <= threshold < np.count_nonzero(weights)
        value = f"{_matches(weights)} > {width}'d{threshold}" if can_change else f"1'b{int(threshold < 0)}"
        lines.append(f"assign out[{index}] = {value};")
    return lines


def _argmax(layer: ArgmaxLayer) -> list[str]:
    """Scores appear as their ranks, which order the classes alike and are never negative."""
    lines, count_width = _counter(layer)
    distinct = np.unique(np.concatenate(layer.scores))
    width, index_width = len(distinct).bit_length(), (len(layer) - 1).bit_length()
    for index, (weights, scores) in enumerate(zip(layer.weights, layer.scores, strict=True)):
        ranks = np.searchsorted(distinct, scores).tolist()
        labels = [*(f"{count_width}'d{count}" for count in range(len(ranks) - 1)), "default"]
        cases = [f"    {label}: rank{index} = {width}'d{rank};" for label, rank in zip(labels, ranks, strict=True)]
        lines += [f"function {span(width)} rank{index};", f"  input {span(count_width)} count;"]
        lines += ["  case (count)", *cases, "  endcase", "endfunction"]
        lines += [f"wire {span(width)} score{index}, best{index};", f"wire {span(index_width)} winner{index};"]
        lines.append(f"assign score{index} = rank{index}({_matches(weights)});")
        for kept, offered in (("best", f"score{index}"), ("winner", f"{index_width}'d{index}")):
            choice = f"score{index} > best{index - 1} ? {offered} : {kept}{index - 1}" if index else offered
            lines.append(f"assign {kept}{index} = {choice};")
    return [*lines, f"assign out = winner{len(layer) - 1};"]

"""The checks of an export. They read the text that was written, and need no system tool."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from bnn_sweep.ir.arrays import Bits
from bnn_sweep.ir.layers import TableLayer, ThresholdLayer
from bnn_sweep.ir.netlist import Netlist, Register
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.parsing import expect
from bnn_sweep.verilog.read_circuit import read_circuit
from bnn_sweep.verilog.read_reference import ReferenceModule, read_reference
from bnn_sweep.verilog.structure import latency_of, without_registers
from bnn_sweep.verilog.vectors import RANDOM_ROWS, Vectors, deciding_neurons, steer

# Every net of the circuit holds one bit for each row of a batch.
ROWS_PER_BATCH = 4096


@contextmanager
def checking(file_name: str) -> Iterator[None]:
    """Turn the fault that a check names into a whole message."""
    try:
        yield
    except CheckError as error:
        raise CheckError(
            f"{file_name} failed its check: {str(error).rstrip('.')}. Nothing was exported. "
            "This is a fault in bnn-sweep: please report it with the network's file."
        ) from None


def check_circuit(
    text: str, network: Network, vectors: Vectors, name: str = "bnn", generic: bool = False, latency: int = 0
) -> Netlist:
    """Check structure and answers, and return what was read, without its registers, for the proof."""
    netlist = read_circuit(text, name, generic)
    _check_widths(network, netlist.input_width, len(netlist.outputs))
    if latency:
        expect((cycles := latency_of(netlist)) == latency, f"its paths pass {cycles} registers, not {latency}")
        netlist = without_registers(netlist)
    expect(not any(isinstance(cell, Register) for cell in netlist.cells), "it has registers")
    for x in _batches(vectors):
        expect((netlist.classify_bits(x) == network.classify_bits(x)).all(), "it does not answer as the network does")
    return netlist


def check_reference(text: str, network: Network, vectors: Vectors, name: str = "bnn") -> None:
    """Check structure and counts, and then every neuron's value, not only the answer."""
    top = read_reference(text, name)
    expect((top.source.name, top.result.name) == ("x", "y"), "its ports are not x and y")
    _check_widths(network, top.source.width, top.result.width)
    hidden = [index for index, layer in enumerate(network.layers) if len(layer)]
    counts = [*(len(network.layers[index]) for index in hidden), network.output_width]
    found = [part.result.width for part in top.parts]
    expect(found == counts, f"its layers have {found} outputs, not {counts}")
    for x in _batches(vectors):
        *outputs, _, y = top.evaluate(x)
        signals = network.signals(x)
        for index, output in zip(hidden, outputs, strict=True):
            _compare(index, output, signals[:, network.starts[index] : network.starts[index + 1]])
        answers = y @ (1 << np.arange(network.output_width))
        expect((answers == network.classify_bits(x)).all(), "it does not answer as the network does")
    for index, part in zip([*hidden, len(network.layers)], top.parts, strict=True):
        _check_alone(network, index, part)


def _check_alone(network: Network, index: int, part: ReferenceModule) -> None:
    """With a layer's inputs set freely, every threshold and every row of a table can be reached."""
    layer, rng = (*network.layers, network.output)[index], np.random.default_rng(index)
    if isinstance(layer, TableLayer):
        reads, rows = sorted(network.reads(layer)), 2 * RANDOM_ROWS
    elif isinstance(layer, ThresholdLayer):
        neurons = np.repeat(deciding_neurons(layer), 8)
        reads, rows = layer.inputs.tolist(), len(neurons)
    else:
        return
    if not reads or not rows:
        return
    signals = rng.integers(2, size=(rows, network.starts[index]), dtype=np.uint8)
    if isinstance(layer, ThresholdLayer):
        excess = layer.matches(signals)[np.arange(rows), neurons] - layer.thresholds[neurons]
        steer(signals, layer, neurons, excess - np.arange(rows) % 2, rng)
    _compare(index, part.evaluate(signals[:, reads])[-1], layer.evaluate(signals))


def _compare(layer: int, found: Bits, expected: Bits) -> None:
    wrong = (found != expected).any(axis=0)
    expect(not wrong.any(), f"neuron {wrong.argmax()} of layer {layer} differs from the network's")


def _check_widths(network: Network, x: int | None, y: int | None) -> None:
    widths = network.encoder.width, network.output_width
    expect((x, y) == widths, f"x and y are {x} and {y} bits wide, not {widths[0]} and {widths[1]}")


def _batches(vectors: Vectors) -> list[Bits]:
    x = np.vstack(list(vectors.kinds.values()))
    return np.array_split(x, -(-len(x) // ROWS_PER_BATCH))

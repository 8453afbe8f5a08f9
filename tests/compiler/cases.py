"""Networks and small tools that the tests of the compiler, the cost model and the proof have in common."""

from functools import cache

import numpy as np

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.counters import GENERIC_SHAPES, XILINX_SHAPES
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.compiler.planner import Search
from bnn_sweep.formats.dumps import read_dumps
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import ArgmaxLayer, Comparator, ComparatorLayer, Table, TableLayer, ThresholdLayer
from bnn_sweep.ir.netlist import FIRST_INPUT, Netlist, unpack_rows
from bnn_sweep.ir.network import Network
from bnn_sweep.verilog.proof.prove import prove
from tests import needs
from tests.networks import random_bits

EVERY_OPTION = [CompileOptions(target, goal) for target in ("xilinx7", "generic") for goal in ("area", "delay")]


def vectors(width):
    """Every input if there are few, and otherwise random rows with all densities of ones."""
    if width <= 12:
        return (np.arange(1 << width)[:, None] >> np.arange(width) & 1).astype(np.uint8)
    by_density = np.random.default_rng(0).random((512, width)) < np.linspace(0, 1, 512)[:, None]
    return np.vstack([random_bits(0, 512, width), by_density.astype(np.uint8)])


def checked(network, options=EVERY_OPTION[0]):
    """Compile, simulate and prove."""
    compiled, x = compile_network(network, options), vectors(network.encoder.width)
    assert np.array_equal(compiled.netlist.classify_bits(x), network.classify_bits(x))
    prove(compiled.netlist, network, compiled.certificate)
    return compiled.netlist


def workbench(width, options=EVERY_OPTION[0], rate=1.0):
    """An empty circuit, its inputs' literals, and settings for the planner."""
    logic = Logic(width, options)
    search = Search(XILINX_SHAPES if logic.has_chains else GENERIC_SHAPES, rate, beam=4)
    return logic, [2 * (FIRST_INPUT + bit) for bit in range(width)], search


def values_of(logic, literals, x):
    """Rows × literals."""
    nets = Netlist(x.shape[1], tuple(logic.cells), ()).evaluate(x)
    return np.array([unpack_rows(nets[each >> 1], len(x)) ^ each & 1 for each in literals], np.int64).T


@cache
def published(name, optimize):
    network = read_dumps(needs.shared(f"data/published_networks/{name}"))
    return network, compile_network(network, CompileOptions(optimize=optimize))


def threshold_network(weights, thresholds, output_weights=None):
    """One hidden layer, and an output that fires when more than half of its inputs match."""
    weights = np.array(weights, np.int8)
    neurons, inputs = weights.shape
    votes = np.array([output_weights or [1] * neurons], np.int8)
    hidden = ThresholdLayer(np.arange(inputs), weights, np.array(thresholds))
    output = ThresholdLayer(np.arange(inputs, inputs + neurons), votes, np.array([np.count_nonzero(votes) // 2]))
    return Network(Encoder.of_bits(inputs), (hidden,), output)


def vote(voters, classes=2):
    """A majority of the bits of x, or an argmax over each class's own bits."""
    if classes == 2:
        output = ThresholdLayer(np.arange(voters), np.ones((1, voters), np.int8), np.array([voters // 2]))
    else:
        weights = np.repeat(np.eye(classes, dtype=np.int8), voters, axis=1)
        output = ArgmaxLayer(np.arange(voters * classes), weights, (np.arange(voters + 1),) * classes)
    return Network(Encoder.of_bits(len(output.inputs)), (), output, tuple(range(classes)))


def awkward_network(seed):
    """All that the IR allows and training seldom gives: repeats, constants, near copies and extreme values."""
    rng = np.random.default_rng(seed)
    widths = rng.choice([1, 1, 2, 3, 5, 8, 13, 31, 63], rng.integers(1, 4)).tolist()
    ports = [Port(f"p{index}", width, bool(rng.integers(2))) for index, width in enumerate(widths)]
    layers, count = [], sum(widths)
    for kind in rng.integers(3, size=rng.integers(5)):
        size = int(rng.integers(1, 16))
        if kind == 0:
            layers.append(ComparatorLayer(tuple(_comparator(rng, ports) for _ in range(size))))
        elif kind == 1:
            layers.append(TableLayer(tuple(_table(rng, count) for _ in range(size))))
        else:
            layers.append(_thresholds(rng, count, size))
        count += size
    classes = int(rng.choice([2, 2, 3, 4, 7]))
    output = _thresholds(rng, count, 1) if classes == 2 and rng.random() < 0.8 else _argmax(rng, count, classes)
    return Network(Encoder(tuple(ports)), tuple(layers), output, tuple(range(classes)))


def _signals(rng, count, size):
    return rng.integers(max(0, count - rng.choice([4, 12, 30, 200])), count, size)


def _comparator(rng, ports):
    index = int(rng.integers(len(ports)))
    port = ports[index]
    inside = int(rng.integers(port.lowest, port.highest, endpoint=True))
    constants = [inside, inside, inside >> int(rng.integers(port.width)), port.lowest - 1, port.highest, 2**63 - 1]
    return Comparator(index, "==" if rng.random() < 0.3 else ">", constants[rng.integers(len(constants))])


def _table(rng, count):
    pins = tuple(_signals(rng, count, rng.integers(7)).tolist())
    return Table(pins, int.from_bytes(rng.bytes(8)) % (1 << (1 << len(pins))))


def _weights(rng, count, neurons):
    inputs = _signals(rng, count, rng.integers(1, 50))
    shape = neurons, len(inputs)
    alike = rng.choice([-1, 1], (neurons, 1)) * rng.choice([-1, 1], len(inputs))
    flips = np.where(rng.random(shape) < rng.choice([0, 0.05, 0.5]), -1, 1)
    return inputs, (alike * flips * (rng.random(shape) < rng.choice([0.2, 0.9, 1, 1]))).astype(np.int8)


def _thresholds(rng, count, neurons):
    inputs, weights = _weights(rng, count, neurons)
    fan_in = np.count_nonzero(weights, axis=1)
    spread = rng.choice([0, 0.05, 0.1, 0.4]) * fan_in
    return ThresholdLayer(inputs, weights, np.floor(rng.normal(fan_in / 2, spread)).astype(int))


def _argmax(rng, count, classes):
    inputs, weights = _weights(rng, count, classes)
    steps = [[1], [3], [0, 1], [0, 1, 5, 2**40]][rng.integers(4)]
    scores = [np.cumsum(rng.choice(steps, size + 1)) for size in np.count_nonzero(weights, axis=1)]
    return ArgmaxLayer(inputs, weights, tuple(each - each[len(each) // 2] + rng.integers(-2, 3) for each in scores))

"""Seeded random networks for property tests."""

from itertools import pairwise

import numpy as np

from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import ArgmaxLayer, Comparator, ComparatorLayer, Table, TableLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import network_to_text


def random_bits(seed, rows, width):
    return np.random.default_rng(seed).integers(0, 2, (rows, width), dtype=np.uint8)


def _weights(rng, neurons, inputs, density):
    return (rng.choice([-1, 1], (neurons, inputs)) * (rng.random((neurons, inputs)) < density)).astype(np.int8)


def _thresholds(rng, inputs, neurons, density):
    weights = _weights(rng, neurons, len(inputs), density)
    fan_in = np.count_nonzero(weights, axis=1)
    return ThresholdLayer(inputs, weights, np.floor(rng.normal(fan_in / 2, np.sqrt(fan_in) / 3)).astype(int))


def _output(rng, inputs, classes, density):
    if classes == 2:
        return _thresholds(rng, inputs, 1, density)
    weights = _weights(rng, classes, len(inputs), density)
    steps = rng.integers(1, 4, classes) if rng.random() < 0.5 else np.ones(classes, int)
    counts = [np.arange(count + 1) - count // 2 for count in np.count_nonzero(weights, axis=1)]
    scores = tuple(step * each + rng.integers(-1, 2) for step, each in zip(steps, counts, strict=True))
    return ArgmaxLayer(inputs, weights, scores)


def dense_network(seed, inputs=20, hidden=(8,), classes=2, density=1.0):
    rng = np.random.default_rng(seed)
    spans = [np.arange(start, end) for start, end in pairwise(np.cumsum([0, inputs, *hidden]))]
    layers = tuple(_thresholds(rng, span, count, density) for span, count in zip(spans, hidden, strict=False))
    return Network(Encoder.of_bits(inputs), layers, _output(rng, spans[-1], classes, density), tuple(range(classes)))


def mixed_network(seed, max_port_width=9):
    """Every kind of layer, each reading any earlier signal, with two to five classes."""
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, max_port_width + 1, rng.integers(2, 5)).tolist()
    ports = [Port(f"column {i}", width, bool(width > 1 and rng.integers(2))) for i, width in enumerate(widths)]
    tests = [
        Comparator(index, relation, int(rng.integers(port.lowest - 1, port.highest, endpoint=True)))
        for index, port in enumerate(ports)
        for relation in (">", ">", "==")
    ]
    layers, count = [ComparatorLayer(tuple(tests))], sum(widths) + len(tests)
    for _ in range(2):
        pins = [tuple(rng.integers(0, count, rng.integers(1, 7)).tolist()) for _ in range(4)]
        tables = [Table(each, int.from_bytes(rng.bytes(8)) % (1 << (1 << len(each)))) for each in pins]
        layers += [TableLayer(tuple(tables)), _thresholds(rng, np.arange(count + 4), 3, 0.6)]
        count += 7
    classes = int(rng.choice([2, 2, 3, 5]))
    output = _output(rng, np.arange(count - 14, count), classes, 0.8)
    return Network(Encoder(tuple(ports)), tuple(layers), output, tuple(range(classes)))


def save_network(network, path):
    path.write_text(network_to_text(network), "utf-8")

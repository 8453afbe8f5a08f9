"""A network's input features as two layers of neurons with small whole weights, for formats without comparators.

float32 cannot hold a wide port's code. So the first layer compares each digit of a code with the constant's, and the
second lets the highest digit that differs decide.
"""

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.features import Features

DIGIT_BITS = 8

Neuron = tuple[dict[int, int], int]  # weights by input, and a bias: it fires where its sum over ±1 inputs is positive


def feature_layers(features: Features) -> list[tuple[Integers, Integers]]:
    """Each layer's kernel (inputs × neurons) and biases. The second layer's outputs are the features."""
    encoder = features.encoder
    digits: list[Neuron] = [({bit: 1}, 0) for bit in features.port_bits]
    verdicts: list[Neuron] = [({index: 1}, 0) for index in range(len(digits))]
    for test in features.comparators.comparators:
        port, lsb = encoder.ports[test.port], encoder.lsbs[test.port]
        if not port.lowest <= test.constant <= port.highest:
            verdicts.append(({}, 1 if test.relation == ">" and test.constant < port.lowest else -1))
            continue
        votes: dict[int, int] = {}
        for place, low in enumerate(range(0, port.width, DIGIT_BITS)):
            # With its sign bit inverted, a code counts up from the port's lowest.
            weights = {
                lsb + bit: (-1 if port.signed and bit == port.width - 1 else 1) << bit - low
                for bit in range(low, min(low + DIGIT_BITS, port.width))
            }
            largest = (1 << len(weights)) - 1
            bias = largest - 2 * (test.constant - port.lowest >> low & largest)
            above, at_least = len(digits), len(digits) + 1
            digits += [(weights, bias - 1), (weights, bias + 1)]
            votes |= {above: 1 << place, at_least: 1 << place} if test.relation == ">" else {above: -1, at_least: 1}
        verdicts.append((votes, -1 if test.relation == ">" else 1 - len(votes)))
    digits = digits or [({}, 1)]
    return [_dense(digits, encoder.width), _dense(verdicts, len(digits))]


def _dense(neurons: list[Neuron], inputs: int) -> tuple[Integers, Integers]:
    kernel = np.zeros((inputs, len(neurons)), np.int16)
    for column, (weights, _) in enumerate(neurons):
        kernel[list(weights), column] = list(weights.values())
    return kernel, np.array([bias for _, bias in neurons])

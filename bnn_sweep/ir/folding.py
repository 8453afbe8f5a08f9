"""Folding batch normalisation, biases and scales into integers.

A neuron's sum takes few values, so nothing is solved for: its response is evaluated at every one of them, in
the source's own arithmetic. Rounding, epsilon, ties, and negative or zero scales then come out as they do there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.layers import ArgmaxLayer, HiddenLayer, ThresholdLayer
from bnn_sweep.ir.network import Label, Network
from bnn_sweep.support.errors import UserError, require


@dataclass(frozen=True, eq=False)
class DenseLayer:
    """A layer as a framework has it.

    `respond` maps float32 sums of weights times ±1 inputs (rows × neurons) to what the activation sees. A neuron
    fires where that is zero or more. In the last of several classes' layers, it is the class's score.
    """

    name: str
    weights: Integers  # neurons × inputs, each −1, 0 or +1
    respond: Callable[[Floats], Floats]


def fold_network(features: Features, dense: Sequence[DenseLayer], classes: Sequence[Label]) -> Network:
    """Chain the layers. A last layer of one neuron decides between two classes; a wider one is an argmax."""
    layers: list[HiddenLayer] = [features.comparators] if len(features.comparators) else []
    inputs, start = features.signals, features.encoder.width + len(features.comparators)
    for layer in dense[:-1]:
        layers.append(fold_thresholds(layer, inputs))
        inputs = np.arange(start, start + len(layer.weights))
        start += len(layer.weights)
    fold_output = fold_thresholds if len(dense[-1].weights) == 1 else fold_argmax
    return Network(features.encoder, tuple(layers), fold_output(dense[-1], inputs), tuple(classes))


def fold_thresholds(layer: DenseLayer, inputs: Integers) -> ThresholdLayer:
    weights, curves = _rising(layer, [curve >= 0 for curve in _responses(layer)])
    return ThresholdLayer(inputs, weights, np.array([np.count_nonzero(~fires) - 1 for fires in curves]))


def fold_argmax(layer: DenseLayer, inputs: Integers) -> ArgmaxLayer:
    """Replace every score by its rank among all scores, which keeps their order and their ties."""
    weights, curves = _rising(layer, _responses(layer))
    distinct = np.unique(np.concatenate(curves))
    return ArgmaxLayer(inputs, weights, tuple(np.searchsorted(distinct, curve) for curve in curves))


def _responses(layer: DenseLayer) -> list[np.ndarray]:
    """Each neuron's response to 0, 1, … fan_in matches."""
    fan_in = np.count_nonzero(layer.weights, axis=1)
    matches = np.minimum(np.arange(fan_in.max() + 1)[:, None], fan_in)
    responses = np.asarray(layer.respond((2 * matches - fan_in).astype(np.float32)))
    require(not np.isnan(responses).any(), f'Layer "{layer.name}" computes NaN: its training diverged.')
    return [responses[: count + 1, neuron] for neuron, count in enumerate(fan_in)]


def _rising(layer: DenseLayer, curves: list[np.ndarray]) -> tuple[Integers, list[np.ndarray]]:
    """Negate the weights of each neuron whose curve falls, so that it rises with the matches."""
    falls = np.array([curve[0] > curve[-1] for curve in curves])
    rising = [curve[::-1] if fall else curve for curve, fall in zip(curves, falls, strict=True)]
    if any((curve[1:] < curve[:-1]).any() for curve in rising):
        raise UserError(f'Layer "{layer.name}" both rises and falls with its sum, so it has no threshold.')
    return np.where(falls[:, None], -layer.weights, layer.weights).astype(np.int8), rising

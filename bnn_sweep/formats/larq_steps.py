"""What Larq's and Keras's layers compute, in NumPy, so that a model can be read without TensorFlow."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bnn_sweep.formats.chain import (
    MAX_WIDTH,
    Chain,
    Elementwise,
    Product,
    batch_norm,
    refusal,
    sigmoid,
    softmax,
    unsupported,
)
from bnn_sweep.formats.keras_file import KerasModel, KerasObject
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.support.errors import require

Config = dict[str, Any]
Function = Callable[[Floats], Floats]


def _sign(_: Config, values: Floats) -> Floats:
    return np.where(values >= 0, np.float32(1), np.float32(-1))


def _ste_tern(config: Config, values: Floats) -> Floats:
    is_adaptive = config.get("ternary_weight_networks")
    threshold = np.float32(0.7 * np.abs(values).mean() if is_adaptive else config["threshold_value"])
    return np.sign(np.sign(values + threshold) + np.sign(values - threshold))


def _dorefa(config: Config, values: Floats) -> Floats:
    levels = 2 ** min(config["k_bit"], 24) - 1
    if config.get("mode") != "weights":
        return np.round(np.clip(values, 0, 1) * levels) / levels
    limited = np.tanh(values)
    return 2 * np.round((limited / (2 * np.abs(limited).max() or 1) + np.float32(0.5)) * levels) / levels - 1


QUANTISERS: dict[str, Callable[[Config, Floats], Floats]] = {
    "SteSign": _sign,
    "ApproxSign": _sign,
    "SwishSign": _sign,
    "SteHeaviside": lambda _, values: (values > 0).astype(np.float32),
    "SteTern": _ste_tern,
    "MagnitudeAwareSign": lambda config, values: _sign(config, values) * np.abs(values).mean(axis=0),
    "DoReFa": _dorefa,
    "NoOp": lambda _, values: values,
}
ACTIVATIONS: dict[str, Function] = {
    "relu": lambda values: np.maximum(values, 0),
    "sigmoid": sigmoid,
    "tanh": lambda values: np.tanh(values.astype(np.float64)),
    "hard_tanh": lambda values: np.clip(values, -1, 1),
    "softmax": softmax,
}
BOUNDARIES = {"sigmoid": 0.5, "relu": 0.0, "SteHeaviside": 0.0, "DoReFa": 0.0}
IDLE_AT_INFERENCE = ("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise", "ActivityRegularization")
DENSE = ("QuantDense", "Dense")
OTHER_LAYERS = ("Flatten", "Reshape", "Rescaling", "BatchNormalization", "Activation", "Softmax")


def larq_chain(model: KerasModel, inverse_root: Function = lambda values: 1 / np.sqrt(values)) -> Chain:
    """`inverse_root` may be TensorFlow's, whose last bit differs from NumPy's."""
    steps: list[Product | Elementwise] = []
    shape = model.input_shape
    width = math.prod(shape) if None not in shape else 0
    require(0 < width <= MAX_WIDTH, f"its input has the shape {shape}. It needs from 1 to {MAX_WIDTH:,} values.")
    for layer in model.layers:
        if layer.kind not in (*DENSE, *OTHER_LAYERS, *IDLE_AT_INFERENCE, *QUANTISERS):
            raise unsupported(layer.name, layer.kind)
        if layer.config.get("dtype", "float32") != "float32":
            raise refusal(layer.name, "it does not compute in float32", "Save it with the float32 policy")
        shape = _shape_after(layer, shape)
        steps += _steps(layer, inverse_root)
    is_softmax = [step.apply is softmax for step in steps]
    if any(is_softmax[:-1]) or (any(is_softmax) and shape == (1,)):
        cause = "its softmax is not the last step over two classes or more"
        raise refusal(steps[is_softmax.index(True)].layer, cause, "Take the softmax out")
    return Chain(width, steps[:-1], softmax) if any(is_softmax) else Chain(width, steps)


def _shape_after(layer: KerasObject, shape: tuple[int, ...]) -> tuple[int, ...]:
    if layer.kind in (*DENSE, "BatchNormalization", "Softmax") and len(shape) != 1:
        raise refusal(layer.name, "its input has more than one axis", "Put a Flatten before it")
    if layer.kind == "Flatten" and layer.config.get("data_format") == "channels_first" and len(shape) > 1:
        raise refusal(layer.name, "it reorders the channels", "Use data_format=channels_last")
    if layer.kind in ("Flatten", "Reshape"):
        return np.empty(shape, bool).reshape(layer.config.get("target_shape", -1)).shape
    return layer.weights[0].shape[1:] if layer.kind in DENSE else shape


def _steps(layer: KerasObject, inverse_root: Function) -> Iterator[Product | Elementwise]:
    name, config = layer.name, layer.config
    if layer.kind in DENSE:
        kernel, quantiser = layer.weights[0], layer.part("kernel_quantizer")
        if not np.isfinite(kernel).all():
            raise refusal(name, "its weights are not finite", "Its training diverged")
        yield from _activation(name, layer.part("input_quantizer"))
        yield Product(name, _function(name, quantiser)(kernel) if quantiser else kernel)
        if config["use_bias"]:
            yield Elementwise(name, partial(np.add, layer.weights[1]))
    elif layer.kind == "BatchNormalization":
        *learnt, mean, variance = layer.weights
        scale = learnt[0] if config["scale"] else np.ones_like(mean)
        shift = learnt[-1] if config["center"] else np.zeros_like(mean)
        if config.get("renorm"):
            raise unsupported(name, "batch renormalisation")
        yield Elementwise(name, batch_norm(inverse_root(variance + np.float32(config["epsilon"])), scale, shift, mean))
    elif layer.kind == "Rescaling":
        factor, offset = np.float32(float(config["scale"])), np.float32(float(config["offset"]))
        yield Elementwise(name, lambda values: values * factor + offset)
    elif layer.kind == "Softmax":
        yield Elementwise(name, softmax)
    yield from _activation(name, layer if layer.kind in QUANTISERS else layer.part("activation"))


def _activation(name: str, part: KerasObject | None) -> Iterator[Elementwise]:
    if part is None:
        return
    config = part.config
    if part.kind == "MagnitudeAwareSign" or config.get("ternary_weight_networks") or config.get("mode") == "weights":
        raise refusal(name, "its activation depends on the other rows of the batch", "Use ste_sign")
    multibit = part.kind == "SteTern" or config.get("k_bit", config.get("precision", 1)) > 1
    yield Elementwise(name, _function(name, part), multibit, BOUNDARIES.get(part.kind))


def _function(name: str, part: KerasObject) -> Function:
    if part.kind in QUANTISERS:
        return partial(QUANTISERS[part.kind], part.config)
    if part.kind in ACTIVATIONS:
        return ACTIVATIONS[part.kind]
    raise unsupported(name, part.kind)

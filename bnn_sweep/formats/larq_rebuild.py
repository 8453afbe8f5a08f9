"""A Keras file's model built anew from real Larq layers, to check an import against.

Only the classes that `larq_chain` has accepted are made, and only from numbers and plain words.
"""

from collections.abc import Callable
from typing import Any

from bnn_sweep.formats.keras_file import KerasModel, KerasObject
from bnn_sweep.formats.larq_steps import QUANTISERS
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.support.larq_import import import_larq

tf, larq = import_larq()

PLAIN_SETTINGS = ("mode", "data_format", "axis", "target_shape")


def inverse_root(values: Floats) -> Floats:
    return tf.math.rsqrt(values).numpy()


def rebuild(model: KerasModel) -> Callable[[Floats], Floats]:
    """The model's function of flat rows."""
    layers = [_build(layer) for layer in model.layers]
    keras = tf.keras.Sequential([tf.keras.Input(model.input_shape), *layers])
    for built, layer in zip(layers, model.layers, strict=True):
        built.set_weights(layer.weights)
    return lambda rows: keras(rows.reshape(-1, *model.input_shape), training=False).numpy().reshape(len(rows), -1)


def _build(source: KerasObject) -> Any:
    if not source.config:
        return larq.activations.hard_tanh if source.kind == "hard_tanh" else getattr(tf.keras.activations, source.kind)
    settings = {
        key: value for key, value in source.config.items() if isinstance(value, int | float) or key in PLAIN_SETTINGS
    }
    for key in ("activation", "input_quantizer", "kernel_quantizer"):
        if key in source.config:
            settings[key] = (part := source.part(key)) and _build(part)
    if source.kind == "QuantDense":
        return larq.layers.QuantDense(**settings, kernel_constraint="weight_clip")  # Larq warns without one
    return getattr(larq.quantizers if source.kind in QUANTISERS else tf.keras.layers, source.kind)(**settings)

"""A binary multilayer perceptron of Larq's layers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from bnn_sweep.ir.arrays import Floats
from bnn_sweep.ir.folding import DenseLayer
from bnn_sweep.support.larq_import import import_larq
from bnn_sweep.training.dense.plan import NORM_EPSILON, NORM_MOMENTUM

tf, larq = import_larq()


class LarqPerceptron:
    def __init__(self, latent_weights: Sequence[Floats]) -> None:
        self.dense = [
            larq.layers.QuantDense(
                latent.shape[1],
                use_bias=False,
                input_quantizer="ste_sign" if index else None,
                kernel_quantizer="ste_sign",
                kernel_constraint="weight_clip",
                kernel_initializer=tf.constant_initializer(latent),
            )
            for index, latent in enumerate(latent_weights)
        ]
        self.norms = [
            tf.keras.layers.BatchNormalization(momentum=1 - NORM_MOMENTUM, epsilon=NORM_EPSILON) for _ in self.dense
        ]
        layers = [layer for pair in zip(self.dense, self.norms, strict=True) for layer in pair]
        self.keras = tf.keras.Sequential([tf.keras.Input(latent_weights[0].shape[:1]), *layers])

    def scores(self, signs: Floats) -> Floats:
        return _infer(self.keras, signs)

    def snapshot(self) -> list[Floats]:
        return self.keras.get_weights()

    def restore(self, snapshot: Sequence[Floats]) -> None:
        self.keras.set_weights(snapshot)

    def dense_layers(self) -> list[DenseLayer]:
        with larq.context.quantized_scope(True):
            weights = [layer.get_weights()[0].T.astype(np.int8) for layer in self.dense]
        return [
            DenseLayer(f"layer {index + 1}", weights[index], partial(_infer, norm))
            for index, norm in enumerate(self.norms)
        ]


def _infer(layer: Any, values: Floats) -> Floats:
    """Run eagerly: a compiled graph may round a fused multiply and add differently from one shape to the next."""
    return layer(tf.constant(values), training=False).numpy()

"""Keras's `fit` with a whole epoch for each call, batches gathered by `tf.data`, and one call to validate."""

import os
from itertools import pairwise

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import larq
import tensorflow as tf

from benchmarks.baselines import BATCH, FIRST_RATE, NORM_EPSILON, Split, rate_decay, weight_limit

keras = tf.keras


def build(widths: list[int]) -> keras.Model:
    model = keras.Sequential([keras.Input(widths[:1])])
    for index, (inputs, neurons) in enumerate(pairwise(widths)):
        limit = weight_limit(inputs, neurons)
        dense = larq.layers.QuantDense(
            neurons,
            use_bias=False,
            input_quantizer="ste_sign" if index else None,
            kernel_quantizer="ste_sign",
            kernel_initializer=keras.initializers.RandomUniform(-limit, limit),
            kernel_constraint=larq.constraints.WeightClip(limit),
        )
        model.add(dense)
        model.add(keras.layers.BatchNormalization(momentum=0.9, epsilon=NORM_EPSILON))
    return model


class KeepBest(keras.callbacks.Callback):
    def __init__(self, model: keras.Model, valid: Split) -> None:
        super().__init__()
        self.valid, self.best_accuracy = [tf.constant(part) for part in valid], -1.0
        self.accuracy = tf.function(lambda x, y: tf.reduce_mean(tf.cast((model(x) >= 0) == (y > 0), tf.float32)))

    def on_epoch_end(self, *_: object) -> None:
        if (accuracy := float(self.accuracy(*self.valid))) >= self.best_accuracy:
            self.best_accuracy, self.best_weights = accuracy, self.model.get_weights()


def run(widths: list[int], epochs: int, train: Split, valid: Split, test: Split, xla: bool) -> float:
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    inputs, targets, steps = tf.constant(train.inputs), tf.constant(train.targets), len(train.inputs) // BATCH
    orders = tf.data.Dataset.range(epochs).map(lambda _: tf.random.shuffle(tf.range(len(train.inputs))))
    rows = orders.map(lambda order: tf.reshape(order[: steps * BATCH], [steps, BATCH])).unbatch()
    batches = rows.map(lambda batch: (tf.gather(inputs, batch), tf.gather(targets, batch))).prefetch(16)
    rate = keras.optimizers.schedules.ExponentialDecay(FIRST_RATE, steps, rate_decay(epochs), staircase=True)
    model = build(widths)
    model.compile(
        keras.optimizers.Adam(rate, epsilon=1e-8),
        lambda targets, scores: tf.square(tf.nn.relu(1 - targets * scores)),
        steps_per_execution=steps,
        jit_compile=xla,
    )
    best = KeepBest(model, valid)
    model.fit(batches, epochs=epochs, steps_per_epoch=steps, callbacks=[best], verbose=0)
    model.set_weights(best.best_weights)
    return float(best.accuracy(*test))

"""A block of training steps as one compiled TensorFlow function."""

from typing import Any

import numpy as np

from bnn_sweep.support.larq_import import import_larq
from bnn_sweep.training.dense.plan import ADAM_BETAS, ADAM_EPSILON, Block, Plan
from bnn_sweep.training.dense.rows import SIGNS_OF_BYTE
from bnn_sweep.training.larq.model import LarqPerceptron

tf, larq = import_larq()


def cross_entropy(scores: Any, labels: Any) -> Any:
    if scores.shape[1] == 1:
        scores = tf.pad(scores, [[0, 0], [1, 0]])  # a lone output is class 1's, against zero
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(tf.one_hot(labels, scores.shape[1]), scores))


def squared_hinge(scores: Any, labels: Any) -> Any:
    outputs = scores.shape[1]
    targets = tf.one_hot(labels, max(2, outputs), 1.0, -1.0)[:, -outputs:]
    return tf.reduce_mean(tf.square(tf.nn.relu(1 - targets * scores)))


LOSSES = {"cross_entropy": cross_entropy, "squared_hinge": squared_hinge}


class CompiledSteps:
    def __init__(self, model: LarqPerceptron, plan: Plan) -> None:
        self._model, self._plan = model, plan
        norms = [variable for norm in model.norms for variable in norm.trainable_variables]
        self._groups = [*(layer.trainable_variables for layer in model.dense), norms]
        self._rate_scales = [*plan.rate_scales(), 1.0]
        decays = [*[plan.recipe.weight_decay] * len(model.dense), 0.0]
        self._optimisers = [
            tf.keras.optimizers.AdamW(0.0, decay, *ADAM_BETAS, ADAM_EPSILON, jit_compile=False) for decay in decays
        ]
        for optimiser, variables in zip(self._optimisers, self._groups, strict=True):
            optimiser.build(variables)
        self._compiled = tf.function(self._run, autograph=False)

    def __call__(self, block: Block) -> float:
        """Train on each batch in turn, and return the sum of their losses."""
        return float(self._compiled(block.bits, block.labels, block.rates.astype(np.float32)))

    def _run(self, bits: Any, labels: Any, rates: Any) -> Any:
        def next_step(index: Any, total: Any) -> tuple[Any, Any]:
            return index + 1, total + self._step(bits[index], labels[index], rates[index])

        return tf.while_loop(lambda index, _: index < tf.size(rates), next_step, (0, 0.0), parallel_iterations=1)[1]

    def _step(self, bits: Any, labels: Any, rate: Any) -> Any:
        signs = tf.reshape(tf.gather(SIGNS_OF_BYTE, tf.cast(bits, tf.int32)), [bits.shape[0], -1])
        with tf.GradientTape() as tape:
            scores = self._model.keras(signs[:, : self._plan.train.width], training=True)
            loss = LOSSES[self._plan.recipe.loss](scores, labels)
        gradients = tape.gradient(loss, self._groups)
        for index, optimiser in enumerate(self._optimisers):
            optimiser.learning_rate.assign(rate * self._rate_scales[index])
            optimiser.apply_gradients(zip(gradients[index], self._groups[index], strict=True))
        return loss

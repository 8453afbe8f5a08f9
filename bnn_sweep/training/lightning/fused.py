"""A training step without autograd, whose bookkeeping would cost more than these small layers' arithmetic.

It works in place on the torch module's own memory, and its tests hold it to autograd and torch's AdamW.
"""

import math

import numpy as np
import torch

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.training.dense.plan import ADAM_BETAS, ADAM_EPSILON, NORM_EPSILON, NORM_MOMENTUM, Plan
from bnn_sweep.training.lightning import kernels
from bnn_sweep.training.lightning.model import BinaryLayer, BinaryPerceptron, ste_sign

LOSSES = {"cross_entropy": kernels.cross_entropy, "squared_hinge": kernels.squared_hinge}


class Optimised:
    """An array with its gradient, its signs and Adam's moments."""

    def __init__(self, values: Floats, rate_scale: float, decay: float, limit: float) -> None:
        self.values, self.gradient = values, np.zeros_like(values)
        self.signs = ste_sign(torch.from_numpy(values)).numpy()
        self._flat = values.ravel(), self.gradient.ravel(), np.zeros((2, values.size), np.float32)
        self._rate_scale, self._rest = rate_scale, (float(decay), limit, self.signs.ravel())

    def update(self, settings: Floats, rate: float) -> None:
        kernels.adamw(*self._flat, settings, rate * self._rate_scale, *self._rest)


class FusedLayer:
    def __init__(self, layer: BinaryLayer, plan: Plan, rate_scale: float, binarise: bool) -> None:
        self.weights = Optimised(layer.latent.detach().numpy(), rate_scale, plan.recipe.weight_decay, 1.0)
        self.norm = Optimised(_joined(layer.norm.weight, layer.norm.bias), 1.0, 0.0, math.inf)
        self._running = _joined(layer.norm.running_mean, layer.norm.running_var)
        neurons = layer.norm.num_features
        self._sums, self.outputs, self.errors = np.empty((3, plan.recipe.batch_size, neurons), np.float32)
        self._gain, self._binarise = np.empty(neurons, np.float32), binarise

    def forward(self, inputs: Floats) -> Floats:
        self._inputs = inputs[:, : len(self.weights.signs)]
        kernels.binary_product(inputs, self.weights.signs, self._sums)
        kernels.normalise(
            self._sums,
            self.norm.values,
            self._running,
            NORM_EPSILON,
            NORM_MOMENTUM,
            self._gain,
            self.outputs,
            self._binarise,
        )
        return self.outputs

    def backward(self, input_errors: Floats | None) -> None:
        """From the gradient of the outputs in `errors`, find those of the parameters and the inputs."""
        kernels.normalise_backward(
            self.errors, self._sums, self.norm.values, self._gain, self.norm.gradient, self._binarise
        )
        np.matmul(self._inputs.T, self.errors, out=self.weights.gradient)
        if input_errors is not None:
            np.dot(self.errors, self.weights.signs.T, out=input_errors)


class FusedStep:
    def __init__(self, model: BinaryPerceptron, plan: Plan) -> None:
        self.layers = [
            FusedLayer(layer, plan, scale, binarise=layer is not model.layers[-1])
            for layer, scale in zip(model.layers, plan.rate_scales(), strict=True)
        ]
        self._loss, self._steps = LOSSES[plan.recipe.loss], 0

    def __call__(self, signs: Floats, labels: Integers, rate: float) -> float:
        """Train on one batch, whose rows may end in padding, and return its loss."""
        for layer in self.layers:
            signs = layer.forward(signs)
        loss = self._loss(signs, labels, self.layers[-1].errors)
        self._steps += 1
        corrections = (1 - beta**self._steps for beta in ADAM_BETAS)
        settings = np.array([*ADAM_BETAS, ADAM_EPSILON, *corrections], np.float32)
        for index, layer in reversed(list(enumerate(self.layers))):
            layer.backward(self.layers[index - 1].errors if index else None)
            layer.weights.update(settings, rate)
            layer.norm.update(settings, rate)
        return loss


def _joined(*tensors: torch.Tensor) -> Floats:
    """Move the tensors into the rows of one array, which they go on sharing."""
    joined = torch.stack(tensors).detach()
    for tensor, row in zip(tensors, joined, strict=True):
        tensor.data = row
    return joined.numpy()

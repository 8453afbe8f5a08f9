"""A binary multilayer perceptron as a torch module."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from bnn_sweep.ir.arrays import Floats
from bnn_sweep.ir.folding import DenseLayer
from bnn_sweep.training.dense.plan import NORM_EPSILON, NORM_MOMENTUM


def ste_sign(values: Tensor) -> Tensor:
    """+1 from zero up and −1 below, with the gradient passed straight through between −1 and +1."""
    signs = torch.ge(values, 0, out=torch.empty_like(values)).mul_(2).sub_(1)
    if not (values.requires_grad and torch.is_grad_enabled()):
        return signs
    return signs + (values - values.detach()) * (values.abs() <= 1)


class BinaryLayer(nn.Module):
    """Sums of binarised weights times inputs, then batch normalisation."""

    def __init__(self, latent: Floats) -> None:
        super().__init__()
        self.latent = nn.Parameter(torch.tensor(latent))  # inputs × neurons
        self.norm = nn.BatchNorm1d(latent.shape[1], NORM_EPSILON, NORM_MOMENTUM, dtype=self.latent.dtype)

    def forward(self, signs: Tensor) -> Tensor:
        return self.norm(signs @ ste_sign(self.latent))


class BinaryPerceptron(nn.Module):
    def __init__(self, latent_weights: Sequence[Floats]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(map(BinaryLayer, latent_weights))

    def forward(self, signs: Tensor) -> Tensor:
        *hidden, output = self.layers
        for layer in hidden:
            signs = ste_sign(layer(signs))
        return output(signs)

    def scores(self, signs: Floats) -> Floats:
        return _infer(self, signs)

    def snapshot(self) -> list[Floats]:
        return [values.numpy().copy() for values in self.state_dict().values()]

    def restore(self, snapshot: Sequence[Floats]) -> None:
        self.load_state_dict(dict(zip(self.state_dict(), map(torch.from_numpy, snapshot), strict=True)))

    def dense_layers(self) -> list[DenseLayer]:
        return [
            DenseLayer(
                f"layer {number}",
                ste_sign(layer.latent.detach()).numpy().T.astype(np.int8),
                partial(_infer, layer.norm),
            )
            for number, layer in enumerate(self.layers, 1)
        ]


@torch.no_grad()
def _infer(module: nn.Module, values: Floats) -> Floats:
    if module.training:
        module.eval()
    return module(torch.from_numpy(values)).numpy()

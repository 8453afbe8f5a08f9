"""Autograd and one Lightning step for each batch of a `DataLoader`, without logger, checkpoints or progress bar."""

import copy
from itertools import pairwise

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.baselines import BATCH, FIRST_RATE, NORM_EPSILON, Split, rate_decay, weight_limit


def binarise(values: Tensor) -> Tensor:
    clipped = values.clamp(-1, 1)
    return torch.where(values >= 0, 1.0, -1.0) + (clipped - clipped.detach())


class Perceptron(pl.LightningModule):
    def __init__(self, widths: list[int], epochs: int) -> None:
        super().__init__()
        self.limits = [weight_limit(*shape) for shape in pairwise(widths)]
        self.weights = nn.ParameterList(
            torch.empty(shape).uniform_(-limit, limit)
            for shape, limit in zip(pairwise(widths), self.limits, strict=True)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width, NORM_EPSILON) for width in widths[1:])
        self.epochs, self.best_accuracy = epochs, -1.0

    def forward(self, values: Tensor) -> Tensor:
        for index, (weights, norm) in enumerate(zip(self.weights, self.norms, strict=True)):
            values = norm((binarise(values) if index else values) @ binarise(weights))
        return values

    def accuracy(self, inputs: Tensor, targets: Tensor) -> float:
        return ((self(inputs) >= 0) == (targets > 0)).float().mean().item()

    def training_step(self, batch: list[Tensor]) -> Tensor:
        return (1 - batch[1] * self(batch[0])).relu().square().mean()

    def on_train_batch_end(self, *_: object) -> None:
        for weights, limit in zip(self.weights, self.limits, strict=True):
            weights.data.clamp_(-limit, limit)

    def validation_step(self, batch: list[Tensor]) -> None:
        if (accuracy := self.accuracy(*batch)) >= self.best_accuracy:
            self.best_accuracy, self.best_state = accuracy, copy.deepcopy(self.state_dict())

    def configure_optimizers(self) -> tuple[list, list]:
        adam = torch.optim.Adam(self.parameters(), FIRST_RATE)
        return [adam], [torch.optim.lr_scheduler.ExponentialLR(adam, rate_decay(self.epochs))]


def run(widths: list[int], epochs: int, *splits: Split) -> float:
    torch.manual_seed(0)
    train, valid, test = ([torch.from_numpy(part) for part in split] for split in splits)
    model = Perceptron(widths, epochs)
    batches = DataLoader(TensorDataset(*train), BATCH, shuffle=True, drop_last=True)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=epochs, barebones=True)
    trainer.fit(model, batches, DataLoader([valid], batch_size=None))
    model.load_state_dict(model.best_state)
    return model.eval().accuracy(*test)

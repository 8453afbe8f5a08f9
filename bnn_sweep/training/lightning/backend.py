"""`backend=lightning`."""

from collections.abc import Iterator
from typing import Any

import pytorch_lightning as pl

from bnn_sweep.data.dataset import Problem
from bnn_sweep.support.progress import Advance
from bnn_sweep.training.dense.history import History
from bnn_sweep.training.dense.plan import Block, Plan
from bnn_sweep.training.dense.rows import to_signs
from bnn_sweep.training.lightning.fused import FusedStep
from bnn_sweep.training.lightning.model import BinaryPerceptron
from bnn_sweep.training.lightning.trainer import fit, one_thread
from bnn_sweep.training.result import Trained
from bnn_sweep.training.spec import ModelSpec, Recipe


def train(problem: Problem, model: ModelSpec, recipe: Recipe, seed: int, advance: Advance) -> Trained:
    """Return the epoch that does best on the validation rows. The fractions given to `advance` add up to 1."""
    with one_thread():
        trial = Trial(Plan(problem, model, recipe, seed), advance)
        fit(trial, recipe.epochs)
        return trial.history.finish(problem)


class Trial(pl.LightningModule):
    """Each of Lightning's batches is a block of ours."""

    def __init__(self, plan: Plan, advance: Advance) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.plan, self.advance = plan, advance
        self.perceptron = BinaryPerceptron(plan.initial_weights())
        self.history = History(plan, self.perceptron)
        self.step = FusedStep(self.perceptron, plan)

    def configure_optimizers(self) -> None:
        """The fused step holds its own AdamW."""

    def train_dataloader(self) -> "EpochBlocks":
        return EpochBlocks(self)

    def transfer_batch_to_device(self, batch: Block, *_: Any) -> Block:
        return batch

    def on_train_epoch_start(self) -> None:
        self.epoch_loss = 0.0

    def training_step(self, block: Block) -> None:
        for bits, labels, rate in zip(block.bits, block.labels, block.rates.tolist(), strict=True):
            self.epoch_loss += self.step(to_signs(bits), labels, rate)
        self.advance(len(block.rates) / self.plan.steps)

    def on_train_epoch_end(self) -> None:
        self.history.end_epoch(self.epoch_loss / self.plan.steps_per_epoch)


class EpochBlocks:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def __len__(self) -> int:
        return self._trial.plan.blocks_per_epoch

    def __iter__(self) -> Iterator[Block]:
        yield from self._trial.plan.blocks(self._trial.current_epoch)

"""What a trial trains on, step by step. Both backends follow the same plan."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.training.dense.rows import Packed, packed_rows
from bnn_sweep.training.sampling import draw
from bnn_sweep.training.spec import ModelSpec, Recipe

NORM_EPSILON = 1e-4
NORM_MOMENTUM = 0.1  # the newest batch's share of the running statistics
ADAM_BETAS = 0.9, 0.999
ADAM_EPSILON = 1e-8
WARM_UP_SHARE = 0.1
CELLS_PER_BLOCK = 1 << 23
TOLERATED_LEAD = 0.03  # of accuracy on training rows over that on validation rows
NOISE_PER_LEAD = 2.0


@dataclass(eq=False)
class Block:
    """Consecutive batches, which a framework takes in one call so as to pay its overhead once."""

    bits: Packed  # steps × rows × bytes
    labels: Integers  # steps × rows
    rates: Floats  # each step's learning rate


class Plan:
    """All of a trial's randomness comes from its seed, and none from a global generator."""

    def __init__(self, problem: Problem, model: ModelSpec, recipe: Recipe, seed: int) -> None:
        self.recipe, self._seed = recipe, seed
        self.train, self.valid = packed_rows(problem)
        self.input_noise = 0.0
        outputs = len(problem.classes) if len(problem.classes) > 2 else 1
        self.shapes = list(pairwise([self.train.width, *[model.neurons] * model.layers, outputs]))
        self.steps_per_epoch = max(
            math.ceil(min(len(self.train), recipe.max_epoch_rows) / recipe.batch_size),
            math.ceil(recipe.min_steps / recipe.epochs),
        )
        self.steps = self.steps_per_epoch * recipe.epochs
        self._block_steps = max(1, CELLS_PER_BLOCK // (recipe.batch_size * self.train.width))
        self.blocks_per_epoch = math.ceil(self.steps_per_epoch / self._block_steps)

    def initial_weights(self) -> list[Floats]:
        """Each layer's latent weights, inputs × neurons."""
        rng, limit = np.random.default_rng([self._seed, 0]), self.recipe.initial_weights
        return [rng.uniform(-limit, limit, shape).astype(np.float32) for shape in self.shapes]

    def rate_scales(self) -> list[float]:
        """What the learning rate is multiplied by for each layer's weights."""
        return [math.sqrt(sum(shape) / 1.5) if self.recipe.glorot_rates else 1.0 for shape in self.shapes]

    def rates(self, epoch: int) -> Floats:
        """The learning rate at each step of an epoch."""
        highest, final = self.recipe.learning_rate, self.recipe.final_learning_rate
        if self.recipe.schedule == "exponential":
            return np.full(self.steps_per_epoch, highest * (final / highest) ** (epoch / self.recipe.epochs))
        done = (epoch * self.steps_per_epoch + np.arange(self.steps_per_epoch) + 0.5) / self.steps
        falling = (1 + np.cos(np.pi * (done - WARM_UP_SHARE) / (1 - WARM_UP_SHARE))) / 2
        return final + (highest - final) * np.where(done < WARM_UP_SHARE, done / WARM_UP_SHARE, falling)

    def counter_overfitting(self, lead: float) -> None:
        """Raise the input noise while training accuracy leads validation accuracy by too much, and else lower it."""
        noise = self.input_noise + NOISE_PER_LEAD * (lead - TOLERATED_LEAD)
        self.input_noise = min(max(noise, 0.0), self.recipe.max_input_noise)

    def blocks(self, epoch: int) -> Iterator[Block]:
        rng = np.random.default_rng([self._seed, 1 + epoch])
        order = draw_rows(rng, len(self.train), self.train.weights, self.steps_per_epoch * self.recipe.batch_size)
        batches, rates = order.reshape(self.steps_per_epoch, -1), self.rates(epoch)
        for start in range(0, self.steps_per_epoch, self._block_steps):
            steps = slice(start, start + self._block_steps)
            bits = self.train.bits.take(batches[steps], axis=0)
            yield Block(swap_bits(rng, bits, self.input_noise), self.train.labels[batches[steps]], rates[steps])


def draw_rows(rng: np.random.Generator, rows: int, weights: Floats | None, count: int) -> Integers:
    """`count` row numbers in random order, each as often as its share of the weights asks, to within one.

    Drawing by weight, unlike weighting the loss, puts a rare class in every batch and in its statistics.
    """
    order = rng.permutation(rows)
    if weights is None:
        return order[:count] if count <= rows else rng.permutation(np.resize(order, count))
    return order[draw(weights[order], count, rng)]


def swap_bits(rng: np.random.Generator, bits: Packed, share: float) -> Packed:
    """Replace a random share of the bits by those of the row before, which keeps each feature's mean."""
    if not share:
        return bits
    # Drawing every bit would cost more than the training step, so rows pick their masks from a pool.
    pool = np.packbits(rng.random((256, bits.shape[-1] * 8), np.float32) < share, axis=1)
    masks = pool.take(rng.integers(len(pool), size=bits.shape[:-1]), axis=0)
    return bits ^ (masks & (bits ^ np.roll(bits, 1, axis=1)))

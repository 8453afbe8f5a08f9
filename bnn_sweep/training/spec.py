"""The `model.*` and `recipe.*` options of the dense backends."""

import math
from dataclasses import dataclass
from typing import Literal

from bnn_sweep.support.errors import require

MAX_LAYERS = 16
MAX_NEURONS = 4096
MAX_BATCH_SIZE = 65536


@dataclass(frozen=True)
class ModelSpec:
    """A multilayer perceptron whose hidden layers are equally wide."""

    layers: int = 1
    neurons: int = 100

    def __post_init__(self) -> None:
        require(1 <= self.layers <= MAX_LAYERS, f"model.layers must be from 1 to {MAX_LAYERS}, not {self.layers}.")
        require(
            1 <= self.neurons <= MAX_NEURONS,
            f"model.neurons must be from 1 to {MAX_NEURONS}, not {self.neurons}.",
        )


@dataclass(frozen=True)
class Recipe:
    """How a dense network is trained. The defaults are the fast recipe."""

    name: str = "fast"
    epochs: int = 20
    batch_size: int = 256
    min_steps: int = 2000  # a small table's epochs go through its rows as often as this many steps need
    max_epoch_rows: int = 1_000_000  # a larger table's rows are spread over several epochs
    learning_rate: float = 0.01  # the highest
    final_learning_rate: float = 1e-5
    schedule: Literal["one_cycle", "exponential"] = "one_cycle"
    glorot_rates: bool = False  # multiply the weights' rate by sqrt((inputs + neurons) / 1.5)
    initial_weights: float = 0.1  # latent weights start evenly spread between minus and plus this
    weight_decay: float = 0.0
    max_input_noise: float = 0.3  # the largest share of a row's bits that are swapped, against overfitting
    loss: Literal["cross_entropy", "squared_hinge"] = "cross_entropy"

    def __post_init__(self) -> None:
        require(
            2 <= self.batch_size <= MAX_BATCH_SIZE,
            f"recipe.batch_size must be from 2 to {MAX_BATCH_SIZE}, not {self.batch_size}.",
        )
        least = {"epochs": 1, "min_steps": 0, "max_epoch_rows": 1}
        for key, lowest in least.items():
            value = getattr(self, key)
            require(value >= lowest, f"recipe.{key} must be at least {lowest}, not {value}.")
        require(
            0 < self.initial_weights <= 1,
            f"recipe.initial_weights must be above 0 and at most 1, not {self.initial_weights}.",
        )
        for key in ("learning_rate", "final_learning_rate"):
            value = getattr(self, key)
            require(0 < value < math.inf, f"recipe.{key} must be above 0, not {value}.")
        require(
            0 <= self.weight_decay < math.inf,
            f"recipe.weight_decay must be at least 0, not {self.weight_decay}.",
        )
        require(
            0 <= self.max_input_noise < 1,
            f"recipe.max_input_noise must be from 0 to below 1, not {self.max_input_noise}.",
        )

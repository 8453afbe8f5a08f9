"""The paper's recipe as a careful user of Lightning or Larq would write it, for `benchmarks.training`."""

import math
from typing import NamedTuple

import numpy as np

BATCH, FIRST_RATE, LAST_RATE, NORM_EPSILON = 100, 3e-3, 3e-7, 1e-4


class Split(NamedTuple):
    inputs: np.ndarray  # float32 ±1
    targets: np.ndarray  # a column of float32 ±1


def rate_decay(epochs: int) -> float:
    return (LAST_RATE / FIRST_RATE) ** (1 / epochs)


def weight_limit(inputs: int, neurons: int) -> float:
    """Under Adam, clipping at this is the same as clipping at ±1 with Glorot's scaling of the rate."""
    return math.sqrt(1.5 / (inputs + neurons))

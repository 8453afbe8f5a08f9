"""Another framework's model as a chain of steps on float32 rows, which is all that its reader has to supply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.support.errors import UserError

Levels = tuple[float, ...]  # the model's inputs for a bit of 0 and a bit of 1

MAX_WIDTH = 1 << 16
MAX_LAYER_WEIGHTS = 1 << 26


@dataclass(frozen=True, eq=False)
class Product:
    layer: str
    kernel: Floats  # inputs × neurons, already quantised

    def apply(self, values: Floats) -> Floats:
        return values @ self.kernel


@dataclass(frozen=True, eq=False)
class Elementwise:
    """A step in which each column of the result depends on the same column alone."""

    layer: str
    apply: Callable[[Floats], Floats]
    multibit: bool = False  # a quantiser with more than two levels
    boundary: float | None = None  # never negative, so as the lone output it means class 1 above this


@dataclass(frozen=True, eq=False)
class Chain:
    input_width: int
    steps: Sequence[Product | Elementwise]
    # A softmax or the like, which follows the steps and keeps the order of the classes.
    finish: Callable[[Floats], Floats] = field(default=np.asarray)
    declared_levels: Levels | None = None

    def run(self, values: Floats) -> Floats:
        return self.finish(run_steps(self.steps, values))

    def is_class_one(self, outputs: Floats) -> np.ndarray:
        last = self.steps[-1]
        boundary = last.boundary if isinstance(last, Elementwise) else None
        return outputs >= 0 if boundary is None else outputs > boundary

    def classes(self, outputs: Floats) -> Integers:
        return self.is_class_one(outputs[:, 0]).astype(np.int64) if outputs.shape[1] == 1 else outputs.argmax(axis=1)


def run_steps(steps: Sequence[Product | Elementwise], values: Floats) -> Floats:
    for step in steps:
        values = np.asarray(step.apply(values), np.float32)
    return values


def refusal(layer: str, cause: str, advice: str) -> UserError:
    return UserError(f"layer {layer[:200]!r} cannot be converted exactly: {cause}. {advice}.")


def unsupported(layer: str, kind: str) -> UserError:
    advice = "Only a chain of dense layers with binary or ternary weights and binary activations can"
    return refusal(layer, f"it is or uses a {kind[:200]!r}", advice)


def batch_norm(inverse_spread: Floats, scale: Floats, shift: Floats, mean: Floats) -> Callable[[Floats], Floats]:
    """In the order in which both TensorFlow and ONNX Runtime round it."""
    gain = inverse_spread * scale
    return lambda values: values * gain + (shift - mean * gain)


def sigmoid(values: Floats) -> Floats:
    return 1 / (1 + np.exp(-values.astype(np.float64)))


def log_softmax(values: Floats) -> Floats:
    shifted = values - values.max(axis=1, keepdims=True).astype(np.float64)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def softmax(values: Floats) -> Floats:
    return np.exp(log_softmax(values))

"""From a `Chain` to the `Network` that computes the same, or a refusal that names the layer in the way.

No quantiser is recognised by name. A signal is binary if it takes at most two values over all the sums that
its neuron can reach, and weights are ternary if a neuron's non-zero ones all have one size.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bnn_sweep.formats.chain import MAX_LAYER_WEIGHTS, Chain, Elementwise, Levels, Product, refusal, run_steps
from bnn_sweep.ir.arrays import Bits, Floats, Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.folding import DenseLayer, fold_network
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import require

USUAL_LEVELS = (0.0, 1.0), (-1.0, 1.0), (0.0, 255.0)
LEVELS_ADVICE = "If its inputs take only two values, name them, as in input_levels=[0,1]"


@dataclass(frozen=True, eq=False)
class Stage:
    """A product and the steps up to the next one, as a function of Σ weights × ±1 inputs."""

    layer: str
    weights: Integers  # neurons × inputs
    scale: Floats
    offset: Floats
    steps: Sequence[Elementwise]

    def values(self, sums: Floats) -> Floats:
        return run_steps(self.steps, (sums * self.scale + self.offset).astype(np.float32))

    def folded(self, respond: Callable[[Floats], Floats]) -> DenseLayer:
        return DenseLayer(self.layer, self.weights, lambda sums: respond(self.values(sums)))

    def levels(self) -> Floats:
        """Each neuron's lower and higher value."""
        fan_in = np.count_nonzero(self.weights, axis=1)
        values = self.values(2.0 * np.minimum(np.arange(fan_in.max() + 1)[:, None], fan_in) - fan_in)
        if not np.isfinite(values).all():
            raise refusal(self.layer, "its outputs are not finite", "Its training diverged")
        low, high = values.min(axis=0), values.max(axis=0)
        if not ((values == low) | (values == high)).all():
            cause = "its outputs reach the next layer with more than two values"
            raise refusal(self.layer, cause, "Follow it with a 1-bit quantiser, and train again")
        return np.array([low, high])


@dataclass(frozen=True, eq=False)
class Converted:
    network: Network
    levels: Levels
    stages: Sequence[Stage]

    def inputs(self, x: Bits) -> Floats:
        """What the source model is given for these bits."""
        return np.array(self.levels, np.float32)[x]

    def outputs(self, x: Bits) -> Floats:
        """The source's last step's values, worked out from the network's own last hidden layer."""
        signs = self.network.signals(x)[:, self.network.output.inputs].astype(np.float32) * 2 - 1
        return self.stages[-1].values(np.asarray(signs @ self.stages[-1].weights.T, np.float32))


def convert(chain: Chain, levels: Levels | None = None, features: Features | None = None) -> Converted:
    """The chain's inputs are the `features`, or else the bits of `x`."""
    preprocessing: list[Elementwise] = []
    groups: list[tuple[Product, list[Elementwise]]] = []
    for step in chain.steps:
        if isinstance(step, Product):
            groups.append((step, []))
        else:
            (groups[-1][1] if groups else preprocessing).append(step)
    require(groups, "it has no dense layer. Give a trained binary network.")
    levels = levels or chain.declared_levels or _usual_levels(preprocessing, chain.input_width)
    signal_levels = _preprocessed(preprocessing, levels, chain.input_width)
    if (signal_levels[0] == signal_levels[1]).all():
        cause = f"it gives the same for inputs of {levels[0]:g} and {levels[1]:g}"
        raise refusal(preprocessing[-1].layer, cause, LEVELS_ADVICE)
    stages, dense = [], []
    for group in groups[:-1]:
        stages.append(_stage(*group, signal_levels))
        signal_levels = stages[-1].levels()
        dense.append(stages[-1].folded(lambda values, low=signal_levels[0]: np.where(values > low, 1.0, -1.0)))  # type: ignore[misc]
    stages.append(_stage(*groups[-1], signal_levels))
    outputs = len(stages[-1].weights)
    dense.append(stages[-1].folded(np.asarray if outputs > 1 else lambda values: chain.is_class_one(values) - 0.5))
    features = features or Features.plain(Encoder.of_bits(chain.input_width))
    network = fold_network(features, dense, range(max(2, outputs)))
    return Converted(network, levels, stages)


def _preprocessed(steps: Sequence[Elementwise], levels: Levels, width: int) -> Floats:
    return run_steps(steps, np.repeat(np.array(levels, np.float32)[:, None], width, axis=1))


def _usual_levels(steps: Sequence[Elementwise], width: int) -> Levels:
    """The usual pair that the model's own first steps make ±1 or 0 and 1 of, or else the first they tell apart."""
    for step in steps:
        if step.multibit:
            raise refusal(step.layer, "it reads inputs of more than one bit", LEVELS_ADVICE)
    images = {levels: _preprocessed(steps, levels, width) for levels in USUAL_LEVELS}
    for wanted, (levels, image) in itertools.product(((-1, 1), (0, 1)), images.items()):
        if np.allclose(image.T, wanted, atol=1e-6):
            return levels
    for levels in sorted(images):
        if (images[levels][0] != images[levels][1]).all():
            return levels
    raise refusal(steps[-1].layer, "it does not say what values its inputs take", LEVELS_ADVICE)


def _stage(product: Product, steps: Sequence[Elementwise], input_levels: Floats) -> Stage:
    kernel, (low, high) = product.kernel.astype(np.float64), input_levels.astype(np.float64)
    if kernel.size > MAX_LAYER_WEIGHTS:
        raise refusal(product.layer, f"it has more than {MAX_LAYER_WEIGHTS:,} weights", "No FPGA would hold it")
    if not np.isfinite(kernel).all():
        raise refusal(product.layer, "its weights are not finite", "Its training diverged")
    if not _is_ternary(kernel):
        cause = "its weights are neither binary nor ternary"
        raise refusal(product.layer, cause, "Give it a binary or ternary weight quantiser, and train again")
    swings = kernel * ((high - low) / 2)[:, None]
    if not _is_ternary(swings):
        cause = "each of its inputs has a scale of its own"
        raise refusal(product.layer, cause, "Quantise them to 1 bit with one scale, and train again")
    weights = np.sign(swings).T.astype(np.int8)
    return Stage(product.layer, weights, np.abs(swings).max(axis=0), (high + low) / 2 @ kernel, steps)


def _is_ternary(kernel: Floats) -> bool:
    sizes = np.abs(kernel)
    return bool(((sizes == 0) | (sizes == sizes.max(axis=0))).all())

"""The hand-written step against autograd, torch's losses and torch's AdamW."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from bnn_sweep.training.dense.plan import Plan
from bnn_sweep.training.dense.rows import to_signs
from bnn_sweep.training.lightning.fused import FusedStep
from bnn_sweep.training.lightning.kernels import binary_product
from bnn_sweep.training.lightning.model import BinaryPerceptron, ste_sign
from bnn_sweep.training.spec import ModelSpec, Recipe
from tests.training.problems import prototypes


def torch_loss(name, scores, labels):
    is_lone = scores.shape[1] == 1
    targets = labels[:, None].float() if is_lone else functional.one_hot(labels, scores.shape[1]).float()
    if name == "squared_hinge":
        return functional.relu(1 - (2 * targets - 1) * scores).square().mean()
    return (functional.binary_cross_entropy_with_logits if is_lone else functional.cross_entropy)(scores, targets)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("loss", ["cross_entropy", "squared_hinge"])
def test_steps_match_autograd_and_adamw(classes, loss):
    recipe = Recipe(batch_size=50, loss=loss, weight_decay=0.3, glorot_rates=True, initial_weights=1.0)
    plan, rate = Plan(prototypes(classes), ModelSpec(2, 19), recipe, 0), 0.02
    model = BinaryPerceptron(plan.initial_weights())
    for layer in model.layers:
        for values in layer.norm.parameters():
            values.data.normal_(generator=torch.Generator().manual_seed(len(values)))
    twin, step = copy.deepcopy(model), FusedStep(model, plan)
    groups = [
        {"params": [layer.latent], "lr": rate * scale, "weight_decay": 0.3}
        for layer, scale in zip(twin.layers, plan.rate_scales(), strict=True)
    ]
    norms = [values for layer in twin.layers for values in layer.norm.parameters()]
    optimiser, block = torch.optim.AdamW([*groups, {"params": norms}], rate, weight_decay=0), next(plan.blocks(0))
    for bits, labels in zip(block.bits[:5], block.labels, strict=False):
        optimiser.zero_grad()
        expected = torch_loss(loss, twin(torch.from_numpy(to_signs(bits)[:, :37])), torch.from_numpy(labels).long())
        expected.backward()
        assert step(to_signs(bits), labels, rate) == pytest.approx(expected.item(), rel=1e-5)
        for ours, theirs in zip(step.layers, twin.layers, strict=True):
            gradients = ours.weights.gradient, *ours.norm.gradient
            for gradient, values in zip(gradients, theirs.parameters(), strict=True):
                np.testing.assert_allclose(gradient, values.grad, atol=1e-6, rtol=1e-4)
                values.grad = torch.tensor(gradient)  # Adam would magnify the rounding of a gradient near zero
        optimiser.step()
        for layer in twin.layers:
            layer.latent.data.clamp_(-1, 1)
        for name, values in twin.state_dict().items():
            if values.is_floating_point():
                torch.testing.assert_close(model.state_dict()[name], values, atol=1e-5, rtol=1e-5)


@given(st.integers(1, 130), st.integers(1, 70), st.integers(0, 7))
def test_the_binary_product_is_exact(fan_in, neurons, padding):
    rng, signs = np.random.default_rng(fan_in), np.float32([-1, 1])
    inputs, weights = rng.choice(signs, (5, fan_in + padding)), rng.choice(signs, (fan_in, neurons))
    binary_product(inputs, weights, sums := np.empty((5, neurons), np.float32))
    assert (sums == inputs[:, :fan_in] @ weights).all()


def test_the_sign_of_zero_is_plus_one():
    assert ste_sign(torch.tensor([-1e-30, -0.0, 0.0, 2.0])).tolist() == [-1, 1, 1, 1]

"""A training step's arithmetic, but for the gradients' matrix products, in compiled passes.

Matrices are rows × neurons, and the inner loops run along the neurons, where they vectorise.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from bnn_sweep.ir.arrays import Floats, Integers

# Numba's cache notices changes to this file only, so other modules' constants arrive as arguments.
kernel = numba.njit(cache=True, error_model="numpy", fastmath={"contract"})

ZERO, ONE = np.float32(0), np.float32(1)
NEGLIGIBLE = np.float32(1e-30)  # keeps decaying moments from going subnormal, which is slow


@intrinsic
def _popcount(_typing_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@kernel
def binary_product(inputs: Floats, weights: Floats, sums: Floats) -> None:
    """`inputs @ weights` for matrices of ±1, exactly, by counting mismatches 32 at a time.

    Columns of `inputs` past the rows of `weights` are padding.
    """
    fan_in, neurons = weights.shape
    lanes = neurons if neurons < 8 else (neurons + 15) // 16 * 16  # whole vectors leave no slow remainder
    words, mismatches = np.zeros(((fan_in + 31) // 32, lanes), np.uint32), np.empty(lanes, np.uint32)
    for i in range(fan_in):
        bit = np.uint32(1 << (i & 31))
        for j in range(neurons):
            words[i >> 5, j] |= bit if weights[i, j] > 0 else np.uint32(0)
    for row in range(len(inputs)):
        mismatches[:] = 0
        for k in range(len(words)):
            word, signs = np.uint32(0), inputs[row, 32 * k : min(32 * k + 32, fan_in)]
            for i in range(len(signs)):
                word |= np.uint32(signs[i] > 0) << np.uint32(i)
            for j in range(lanes):
                mismatches[j] += _popcount(np.uint32(word ^ words[k, j]))
        for j in range(neurons):
            sums[row, j] = np.int32(fan_in - 2 * np.int32(mismatches[j]))


@kernel
def normalise(
    sums: Floats,
    norm: Floats,
    running: Floats,
    epsilon: float,
    momentum: float,
    gain: Floats,
    outputs: Floats,
    binarise: bool,
) -> None:
    """Batch normalisation and the sign. `sums` become standard scores, and `gain` is d output / d sum.

    `norm` holds the scales and the shifts, and `running` the running means and variances.
    """
    rows, neurons = sums.shape
    mean, spread = np.zeros(neurons, np.float32), np.zeros(neurons, np.float32)
    for row in range(rows):
        for j in range(neurons):
            mean[j] += sums[row, j]
    for j in range(neurons):
        mean[j] /= rows
    for row in range(rows):
        for j in range(neurons):
            sums[row, j] -= mean[j]
            spread[j] += sums[row, j] * sums[row, j]
    for j in range(neurons):
        running[0, j] += momentum * (mean[j] - running[0, j])
        running[1, j] += momentum * (spread[j] / (rows - 1) - running[1, j])
        spread[j] = 1 / np.sqrt(spread[j] / rows + epsilon)
        gain[j] = norm[0, j] * spread[j]
    for row in range(rows):
        for j in range(neurons):
            sums[row, j] *= spread[j]
            value = sums[row, j] * norm[0, j] + norm[1, j]
            outputs[row, j] = (ONE if value >= 0 else -ONE) if binarise else value


@kernel
def normalise_backward(
    errors: Floats, standard: Floats, norm: Floats, gain: Floats, norm_gradient: Floats, binarise: bool
) -> None:
    """Turn `errors` from the gradient of `normalise`'s outputs into that of its sums."""
    rows, neurons = errors.shape
    by_scale, by_shift = np.zeros(neurons, np.float32), np.zeros(neurons, np.float32)
    window = ONE if binarise else np.float32(np.inf)
    for row in range(rows):
        for j in range(neurons):
            error = errors[row, j]
            error = error if abs(standard[row, j] * norm[0, j] + norm[1, j]) <= window else ZERO
            errors[row, j] = error
            by_scale[j] += error * standard[row, j]
            by_shift[j] += error
    for j in range(neurons):
        norm_gradient[0, j], norm_gradient[1, j] = by_scale[j], by_shift[j]
    share = ONE / np.float32(rows)
    for row in range(rows):
        for j in range(neurons):
            errors[row, j] = gain[j] * (errors[row, j] - share * (by_shift[j] + standard[row, j] * by_scale[j]))


@kernel
def squared_hinge(scores: Floats, labels: Integers, errors: Floats) -> float:
    """The mean loss over rows and outputs; its gradient goes to `errors`. A lone output stands for class 1."""
    rows, outputs = scores.shape
    total = 0.0
    for row in range(rows):
        for j in range(outputs):
            target = 1.0 if labels[row] == j + (outputs == 1) else -1.0
            shortfall = max(0.0, 1 - target * scores[row, j])
            total += shortfall * shortfall
            errors[row, j] = -2 * target * shortfall / scores.size
    return total / scores.size


@kernel
def cross_entropy(scores: Floats, labels: Integers, errors: Floats) -> float:
    """The mean loss over rows; its gradient goes to `errors`. A lone output is class 1's, against zero."""
    rows, outputs = scores.shape
    total = 0.0
    for row in range(rows):
        top = ZERO if outputs == 1 else scores[row, 0]
        for j in range(outputs):
            top = max(top, scores[row, j])
        mass = np.exp(-top) if outputs == 1 else ZERO
        for j in range(outputs):
            errors[row, j] = np.exp(scores[row, j] - top)
            mass += errors[row, j]
        total += np.log(mass) + top
        for j in range(outputs):
            is_label = labels[row] == j + (outputs == 1)
            total -= scores[row, j] * is_label
            errors[row, j] = (errors[row, j] / mass - is_label) / rows
    return total / rows


@kernel
def adamw(
    values: Floats,
    gradient: Floats,
    moments: Floats,
    settings: Floats,
    rate: float,
    decay: float,
    limit: float,
    signs: Floats,
) -> None:
    """Update flat `values`, clip them to ±limit, and write their signs.

    `settings` are the two betas, epsilon, and the two bias corrections of this step.
    """
    beta1, beta2, epsilon = settings[0], settings[1], settings[2]
    stride, unbias = np.float32(rate / settings[3]), ONE / settings[4]
    kept, bound = np.float32(1 - rate * decay), np.float32(limit)
    for i in range(len(values)):
        first = beta1 * moments[0, i] + (ONE - beta1) * gradient[i]
        second = beta2 * moments[1, i] + (ONE - beta2) * gradient[i] * gradient[i]
        moments[0, i], moments[1, i] = ZERO if abs(first) < NEGLIGIBLE else first, second + NEGLIGIBLE
        value = kept * values[i] - stride * first / (np.sqrt(second * unbias) + epsilon)
        value = bound if value > bound else -bound if value < -bound else value
        values[i], signs[i] = value, ONE if value >= 0 else -ONE

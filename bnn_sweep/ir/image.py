"""How an image's grey levels become the values on its ports."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.support.errors import require

MAX_SIDE = 32
WHITE = 255
# Weights are whole multiples of 1 / UNIT, so doubles hold every sum exactly: no machine or batch size changes a bit.
UNIT = 1 << 17

Levels = Literal["above_mean", "above_half", "grey"]


@dataclass(frozen=True)
class ImageTransform:
    """Resize a square image (antialiased bicubic), then keep one bit of each pixel or its grey level."""

    side: int
    resized_side: int
    levels: Levels
    column_major: bool = False  # the order of the ports; raw pixels always come row by row

    def __post_init__(self) -> None:
        whole = type(self.side) is type(self.resized_side) is int
        fits = whole and 1 <= self.resized_side <= self.side <= MAX_SIDE
        require(fits, f"an image's side must be 1 to {MAX_SIDE} pixels, and cannot grow")
        require(self.levels in get_args(Levels), f"an image's levels must be {', '.join(get_args(Levels))}")
        require(isinstance(self.column_major, bool), "an image's column_major must be true or false")

    @property
    def pixels(self) -> int:
        return self.side**2

    @property
    def weights(self) -> Floats:
        """Resized side × side, in units of 1 / UNIT. The resized image is `weights @ image @ weights.T`."""
        return _bicubic_weights(self.side, self.resized_side)

    def apply(self, pixels: np.ndarray) -> Integers:
        """Rows × ports from rows × pixels, each a whole number from 0 to 255."""
        require(pixels.shape[1:] == (self.pixels,), f"An image must have {self.pixels} pixels.")
        is_grey = pixels.dtype == np.uint8 or np.array_equal(pixels, np.rint(pixels).clip(0, WHITE))
        require(is_grey, f"Pixels must be whole numbers from 0 to {WHITE}, with none missing. Rescale the images.")
        # Small batches stay in the processor's cache.
        return np.concatenate([self._batch(pixels[rows]) for rows in row_batches(len(pixels), 64 * self.pixels)])

    def _batch(self, pixels: np.ndarray) -> Integers:
        images, one = pixels.reshape(-1, self.side, self.side), 1
        if self.resized_side != self.side:
            weights, one = self.weights, UNIT**2
            images = weights @ images.astype(np.float64) @ weights.T
        flat = (images.swapaxes(1, 2) if self.column_major else images).reshape(-1, self.resized_side**2)
        if self.levels == "grey":
            return np.rint(flat / one).clip(0, WHITE).astype(np.uint8)
        if self.levels == "above_half":
            return (flat > WHITE // 2 * one).astype(np.uint8)
        return (flat * float(flat.shape[1]) > flat.sum(axis=1, keepdims=True)).astype(np.uint8)


def _bicubic_weights(side: int, resized_side: int) -> Floats:
    """Keys's cubic kernel (a = −0.5), stretched by the shrink factor. Each row sums to exactly UNIT."""
    shrink = side / resized_side
    distance = np.abs((np.arange(side) + 0.5) / shrink - (np.arange(resized_side)[:, None] + 0.5))
    near = (1.5 * distance - 2.5) * distance * distance + 1
    far = ((2.5 - 0.5 * distance) * distance - 4) * distance + 2
    running = np.cumsum(np.select([distance < 1, distance < 2], [near, far]), axis=1)
    return np.diff(np.rint(running / running[:, -1:] * UNIT), prepend=0)

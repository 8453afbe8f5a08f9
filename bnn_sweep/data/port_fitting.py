"""Choosing each column's port from its training rows."""

from dataclasses import replace
from math import frexp
from sys import float_info

import numpy as np

from bnn_sweep.data.columns import factorize, is_text, is_whole, present
from bnn_sweep.data.limits import MAX_CATEGORIES
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.ir.port import MAX_PORT_WIDTH, Port

MAX_REAL_WIDTH = 31
PROBES = 128
SAMPLE_ROWS = 50_000


def fit_port(name: str, values: np.ndarray, match_case: bool = False) -> Port:
    known = present(values)
    has_missing = len(known) < len(values)
    if is_text(values):
        return _category_port(name, known, has_missing, match_case)
    finite = known if np.isfinite(known).all() else known[np.isfinite(known)]
    sample = finite[:: len(finite) // SAMPLE_ROWS + 1].astype(np.float64)
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    if is_whole(finite) and _width(int(low), int(high), has_missing) <= MAX_PORT_WIDTH:
        # An infinity saturates, and gets a code beyond every finite value's.
        low, high = int(low) - bool((known == -np.inf).any()), int(high) + bool((known == np.inf).any())
        port = spanning_port(name, low, high, has_missing, MAX_PORT_WIDTH)
        port = replace(port, kind="boolean") if (low, high) in ((0, 1), (0, 0), (1, 1)) else port
    else:
        scale, reach = _fixed_point(sample)
        low, high = (round(float(np.clip(float(end), -reach, reach)) * scale) for end in (low, high))
        port = replace(spanning_port(name, low, high, has_missing, MAX_REAL_WIDTH), kind="real", scale=scale)
    return port if has_missing else with_median_as_missing(port, sample)


def with_median_as_missing(port: Port, numbers: np.ndarray) -> Port:
    """Where training saw no missing value, the most ordinary value stands in for one."""
    middle = np.sort(numbers)[len(numbers) // 2 :][:1]
    return replace(port, missing=int(port.encode(middle)[0])) if len(middle) else port


def _width(low: int, high: int, has_missing: bool) -> int:
    if low < 0:
        return max(max(high, 0).bit_length(), (-low - 1 + has_missing).bit_length()) + 1
    return max(1, (high + has_missing).bit_length())


def spanning_port(name: str, low: int, high: int, has_missing: bool, widest: int) -> Port:
    port = Port(name, min(widest, _width(low, high, has_missing)), signed=low < 0)
    if has_missing:
        return replace(port, missing=port.lowest if port.signed else port.highest, missing_is_reserved=True)
    return port


def _fixed_point(sample: Floats) -> tuple[float, float]:
    """A power of two to scale by, and the magnitude beyond which values may saturate.

    The scale is twice the coarsest that still tells the column's quantiles apart, so it follows where the values
    crowd and not how far the largest lies. Quantiles of the distinct values stand up for a sparse column's tail.
    """
    shares = (np.arange(PROBES) + 0.5) / PROBES
    probes = [np.unique(np.quantile(each, shares, method="inverted_cdf")) for each in (sample, np.unique(sample))]
    magnitudes = np.abs(np.concatenate(probes))
    largest = float(magnitudes.max()) or 1.0
    smallest = float(magnitudes[magnitudes > 0].min(initial=largest))
    first, last = (min(1000, max(-1000, bits)) for bits in (-frexp(largest)[1], MAX_REAL_WIDTH - frexp(smallest)[1]))
    scales, limit = 2.0 ** np.arange(first, last + 1), 2.0 ** (MAX_REAL_WIDTH - 1)
    with np.errstate(over="ignore"):
        codes = [np.rint(scales[:, None] * each).clip(-limit, limit) for each in probes]
    told_apart = sum(np.count_nonzero(np.diff(each), axis=1) for each in codes)
    is_enough = told_apart >= 0.95 * np.max(told_apart)
    # Rounding may part two values by luck at one scale and join them at the next, so two in a row must do.
    twice = is_enough[1:] & is_enough[:-1]
    scale = float(scales[twice.argmax() + 1 if twice.any() else is_enough.argmax()])
    return scale, min(8 * largest, limit / scale, float_info.max)


def _category_port(name: str, known: np.ndarray, has_missing: bool, match_case: bool) -> Port:
    """Unseen text gets the first free code, and the commonest category's where the width leaves none."""
    words, indices = factorize(known, match_case)
    counts = np.bincount(indices, minlength=len(words))
    kept = np.sort(np.argsort(-counts, kind="stable")[: MAX_CATEGORIES - has_missing])
    categories, commonest = tuple(words[index] for index in kept), int(counts[kept].argmax())
    port = spanning_port(name, 0, len(kept) - (len(kept) == len(words)), has_missing, MAX_PORT_WIDTH)
    unseen = len(kept) if len(kept) <= port.maximum else commonest
    missing = port.missing if has_missing else unseen
    return replace(port, kind="category", categories=categories, missing=missing, unseen=unseen)

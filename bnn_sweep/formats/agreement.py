"""Checking a `Network` against the model that it was read from or written to."""

from collections.abc import Callable

import numpy as np

from bnn_sweep.formats.chain import Chain, refusal
from bnn_sweep.formats.conversion import Converted
from bnn_sweep.ir.arrays import Bits, Floats, row_batches
from bnn_sweep.ir.layers import ComparatorLayer, CountingLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError

CHECK_ROWS = 4096


def probe_rows(network: Network) -> Bits:
    """Seeded rows. Half are noise of every density, and half lean, more or less, towards or against the weights
    of a first-layer neuron, so that it is seen on both sides of its threshold however far out that lies.
    Where the first layer is comparators, that half lies on and beside their constants instead."""
    rng, width, half = np.random.default_rng(0), network.encoder.width, CHECK_ROWS // 2
    pulls = np.ones((CHECK_ROWS, width), np.int8)
    first = (*network.layers, network.output)[0]
    if isinstance(first, CountingLayer):
        pulls[half:, first.inputs] = first.weights[np.arange(half) % len(first)]
    leans = rng.triangular(-0.5, 0, 0.5, (CHECK_ROWS, 1)).astype(np.float32)
    x = (rng.random(pulls.shape, np.float32) < 0.5 + leans * pulls).astype(np.uint8)
    if isinstance(first, ComparatorLayer):
        edges: list[list[int]] = [[port.lowest, port.highest] for port in network.encoder.ports]
        for test in first.comparators:
            lowest, highest = edges[test.port][:2]
            edges[test.port] += [min(max(test.constant + step, lowest), highest) for step in (-1, 0, 1)]
        x[half:] = network.encoder.to_bits(np.column_stack([rng.choice(codes, half) for codes in edges]))
    return x


def check_conversion(chain: Chain, converted: Converted, run_source: Callable[[Floats], Floats], judge: str) -> None:
    """The class must be the source's on every row. So must the outputs, but for rounding: they also show a
    wrong hidden neuron that happens not to change the class."""
    probes, wrong = probe_rows(converted.network), 0
    for rows in row_batches(len(probes), converted.network.starts[-1]):
        x = probes[rows]
        theirs, ours = run_source(converted.inputs(x)), chain.finish(converted.outputs(x))
        is_close = np.isclose(ours, theirs, rtol=1e-3, atol=1e-4 * np.abs(theirs).max()).all(axis=1)
        wrong += np.count_nonzero(~is_close | (chain.classes(theirs) != converted.network.classify_bits(x)))
    if not wrong:
        return
    finding = f"differs from {judge} on {wrong:,} of {len(probes):,} rows"
    if rounding := [stage for stage in converted.stages if not np.isin(np.frexp(stage.scale)[0], (0, 0.5)).all()]:
        stage = next((each for each in rounding if not each.steps), rounding[-1])
        cause = f"its scale is no power of two, so rounding decides its ties, and the network {finding}"
        raise CheckError(*refusal(stage.layer, cause, "Give it a bias, or a scale that is a power of two").args)
    raise CheckError(f"the converted network {finding}. This is a fault in bnn-sweep: please report it.")

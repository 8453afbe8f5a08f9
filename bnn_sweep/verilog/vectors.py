"""Rows of `x` on which a circuit is most likely to go wrong."""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers, row_batches
from bnn_sweep.ir.layers import ArgmaxLayer, Comparator, ComparatorLayer, CountingLayer, ThresholdLayer
from bnn_sweep.ir.network import Network

MAX_REAL_ROWS = 4096
RANDOM_ROWS = 1024
SEARCH_ROUNDS, PATIENCE = 60, 8


@dataclass(frozen=True, eq=False)
class Vectors:
    """`neurons` counts those whose threshold lies within their sum's range; `reached` have a row on each side."""

    real: Bits
    random: Bits
    on_thresholds: Bits
    on_constants: Bits
    neurons: int
    reached: int

    @property
    def kinds(self) -> dict[str, Bits]:
        return {kind: getattr(self, kind) for kind in ("real", "random", "on_thresholds", "on_constants")}

    def sample(self, count: int) -> Bits:
        """At most `count` rows, spread evenly over each kind and shuffled, so that neighbours differ."""
        rows = np.vstack(list(self.kinds.values()))
        rng = np.random.default_rng(0)
        turn = np.concatenate([rng.permutation(len(kind)) for kind in self.kinds.values()])
        return rows[np.argsort(turn, kind="stable")[:count]]


def make_vectors(network: Network, rows: Integers | None = None) -> Vectors:
    """The same vectors every time. `rows` are real port codes, of which a sample is taken."""
    rng, encoder = np.random.default_rng(0), network.encoder
    codes = np.empty((0, len(encoder.ports)), np.int64) if rows is None else rows
    real = encoder.to_bits(codes[rng.permutation(len(codes))[:MAX_REAL_ROWS]])
    tests = [test for layer in network.layers if isinstance(layer, ComparatorLayer) for test in layer.comparators]
    random = _random_rows(network, tests, rng)

    on_constants = random[rng.integers(len(random), size=3 * len(tests))]
    for index, test in enumerate(tests):
        _set_port(network, on_constants[3 * index : 3 * index + 3], test.port, _around(network, test))

    pool = np.vstack([random, real[:RANDOM_ROWS]])
    found, neurons, reached = [random[:0]], 0, 0
    for layer in (*network.layers, network.output):
        if isinstance(layer, ThresholdLayer | ArgmaxLayer) and len(targets := deciding_neurons(layer)):
            x, hit = _search(network, layer, targets, pool, rng)
            found.append(x)
            neurons, reached = neurons + len(targets), reached + int(hit.reshape(-1, 2).all(axis=1).sum())
    return Vectors(real, random, np.vstack(found), on_constants, neurons, reached)


def deciding_neurons(layer: ThresholdLayer | ArgmaxLayer) -> Integers:
    if isinstance(layer, ArgmaxLayer):
        return np.flatnonzero(layer.fan_in)
    return np.flatnonzero((layer.thresholds >= 0) & (layer.thresholds < layer.fan_in))


def steer(bits: Bits, layer: CountingLayer, neurons: Integers, surplus: Integers, rng: np.random.Generator) -> None:
    """In each row, flip inputs of that row's neuron until its `surplus` of matches is gone, or its inputs are.

    `bits` are the first signals; the neuron's other inputs are left alone.
    """
    free = layer.inputs < bits.shape[1]
    inputs = layer.inputs[free]
    for row, neuron, extra in zip(bits, neurons.tolist(), surplus.tolist(), strict=True):
        agreement = layer.weights[neuron, free] * (2 * row[inputs].astype(int) - 1)
        row[rng.permutation(inputs[agreement * extra > 0])[: abs(extra)]] ^= 1


def _around(network: Network, test: Comparator) -> list[int]:
    port = network.encoder.ports[test.port]
    return [min(max(test.constant + step, port.lowest), port.highest) for step in (-1, 0, 1)]


def _set_port(network: Network, x: Bits, port: int, codes: list[int]) -> None:
    lsb, width = network.encoder.lsbs[port], network.encoder.ports[port].width
    x[:, lsb : lsb + width] = np.array(codes, np.int64)[:, None] >> np.arange(width) & 1


def _random_rows(network: Network, tests: list[Comparator], rng: np.random.Generator) -> Bits:
    """Half are even coin tosses. The rest lean to 0 or 1, with compared ports near their constants."""
    half = RANDOM_ROWS // 2
    lean = np.concatenate([np.full(half, 0.5), np.linspace(0, 1, half)])
    x = (rng.random((RANDOM_ROWS, network.encoder.width), np.float32) < lean[:, None]).astype(np.uint8)
    near: dict[int, list[int]] = {}
    for test in tests:
        near.setdefault(test.port, []).extend(_around(network, test))
    for port, codes in near.items():
        _set_port(network, x[half + 1 : -1], port, rng.choice(codes, half - 2).tolist())
    return x


def _excess(network: Network, layer: ThresholdLayer | ArgmaxLayer, x: Bits) -> Integers:
    """Rows × neurons: by how many matches a neuron passes the most that it can have without firing, or winning."""
    matches = np.vstack([layer.matches(network.signals(x[rows])) for rows in row_batches(len(x), network.starts[-1])])
    if isinstance(layer, ThresholdLayer):
        return matches - layer.thresholds
    scores = np.array([scores[counts] for scores, counts in zip(layer.scores, matches.T, strict=True)])
    for index, own in enumerate(layer.scores):
        to_win = np.vstack([scores[:index] + 1, scores[index + 1 :]]).max(axis=0)
        matches[:, index] = matches[:, index] + 1 - np.searchsorted(own, to_win)
    return matches


def _search(
    network: Network, layer: ThresholdLayer | ArgmaxLayer, targets: Integers, pool: Bits, rng: np.random.Generator
) -> tuple[Bits, Integers]:
    """Climb from the pool's nearest rows to an excess of 0 and of 1 for each neuron. Also say which got there."""
    neurons, goals = np.repeat(targets, 2), np.tile([0, 1], len(targets))
    gaps = _excess(network, layer, pool)[:, neurons] - goals
    nearest = np.argmin(np.abs(gaps) + rng.random(gaps.shape, np.float32) / 2, axis=0)
    x, gap = pool[nearest], gaps[nearest, np.arange(len(neurons))]
    idle_rounds = 0
    for round_index in range(SEARCH_ROUNDS):
        missing = np.flatnonzero(gap)
        if not len(missing) or idle_rounds == PATIENCE:
            break
        tries = 1 if round_index == 0 else max(1, RANDOM_ROWS // len(missing))
        owners = np.repeat(missing, tries)
        offers = x[owners]
        if round_index == 0:
            steer(offers, layer, neurons[owners], gap[owners], rng)
        else:
            _mutate(network, offers, pool, rng)
        new_gaps = _excess(network, layer, offers)[np.arange(len(owners)), neurons[owners]] - goals[owners]
        best = np.abs(new_gaps).reshape(-1, tries).argmin(axis=1) + tries * np.arange(len(missing))
        gain = np.abs(gap[missing]) - np.abs(new_gaps[best])
        idle_rounds = 0 if (gain > 0).any() else idle_rounds + 1
        x[missing[gain >= 0]], gap[missing[gain >= 0]] = offers[best[gain >= 0]], new_gaps[best[gain >= 0]]
    return x, (gap == 0).astype(np.int64)


def _mutate(network: Network, x: Bits, pool: Bits, rng: np.random.Generator) -> None:
    """Give each row some ports of another row, and flip about one bit."""
    encoder = network.encoder
    share = np.exp(rng.uniform(-np.log(len(encoder.ports) + 2), np.log(0.4), (len(x), 1)))
    taken = (rng.random((len(x), len(encoder.ports)), np.float32) < share)[:, encoder.port_of_bit]
    np.copyto(x, pool[rng.integers(len(pool), size=len(x))], where=taken)
    x[np.arange(len(x)), rng.integers(encoder.width, size=len(x))] ^= rng.integers(2, size=len(x), dtype=np.uint8)

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir import arrays
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, TableLayer
from bnn_sweep.ir.network import Network
from tests.networks import mixed_network


def answer_by_hand(network, codes):
    """The documented meaning of each layer, one row at a time and in plain integers."""
    signals = [
        code >> bit & 1 for code, port in zip(codes, network.encoder.ports, strict=True) for bit in range(port.width)
    ]

    def matches(layer):
        return [
            sum(w == 2 * signals[i] - 1 for w, i in zip(row, layer.inputs, strict=True))
            for row in layer.weights.tolist()
        ]

    for layer in (*network.layers, network.output):
        if isinstance(layer, ComparatorLayer):
            tests = layer.comparators
            signals += [
                int(codes[t.port] > t.constant if t.relation == ">" else codes[t.port] == t.constant) for t in tests
            ]
        elif isinstance(layer, TableLayer):
            signals += [t.table >> sum(signals[s] << pin for pin, s in enumerate(t.inputs)) & 1 for t in layer.tables]
        elif isinstance(layer, ArgmaxLayer):
            scores = [int(each[count]) for each, count in zip(layer.scores, matches(layer), strict=True)]
            return scores.index(max(scores))
        else:
            signals += [int(count > limit) for count, limit in zip(matches(layer), layer.thresholds, strict=True)]
    return signals[-1]


def random_codes(network, rows):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.integers(p.lowest, p.highest, rows, endpoint=True) for p in network.encoder.ports])


@given(st.integers(0, 10_000), st.sampled_from([4, 62]))
def test_every_kind_of_layer_means_what_is_documented(seed, width):
    network = mixed_network(seed, width)
    codes = random_codes(network, 40)
    assert network.classify(codes).tolist() == [answer_by_hand(network, row) for row in codes.tolist()]


def test_batches_do_not_change_answers(monkeypatch):
    network = mixed_network(1)
    codes = random_codes(network, 301)
    whole = network.classify(codes)
    monkeypatch.setattr(arrays, "CELLS_PER_BATCH", 500)
    assert (network.classify(codes) == whole).all()
    assert network.classify(codes[:0]).shape == (0,)


def test_a_tie_goes_to_the_lowest_class():
    output = ArgmaxLayer(np.arange(1), np.ones((3, 1), np.int8), (np.array([0, 1]), np.array([0, 2]), np.array([0, 2])))
    network = Network(Encoder.of_bits(1), (), output, ("a", "b", "c"))
    assert network.classify(np.array([[0], [1]])).tolist() == [0, 1]

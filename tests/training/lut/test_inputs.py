import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import Comparator, ComparatorLayer, TableLayer
from bnn_sweep.training.lut.inputs import PortBit, bits_read, choose_inputs
from bnn_sweep.training.lut.perturbation import Perturber
from bnn_sweep.training.lut.scaler import Scaler

ports = st.tuples(st.sampled_from([1, 2, 5, 6, 7, 8, 16, 33, 63]), st.sampled_from(["signed", "unsigned", "category"]))
tables = st.tuples(st.lists(ports, min_size=1, max_size=4), st.integers(0, 1000))


def random_table(fields, seed, rows=200):
    rng = np.random.default_rng(seed)
    encoder = Encoder(
        tuple(
            Port(f"c{index}", 2, kind="category", categories=("a", "b", "c"), unseen=3)
            if kind == "category"
            else Port(f"c{index}", width, kind == "signed" and width > 1)
            for index, (width, kind) in enumerate(fields)
        )
    )
    columns = [rng.integers(port.lowest, port.highest, rows, endpoint=True) for port in encoder.ports]
    return encoder, np.column_stack(columns).astype(encoder.dtype)


def unpacked(inputs, codes):
    return np.unpackbits(inputs.pack(codes).view(np.uint8), axis=1, bitorder="little")


@given(tables)
def test_packed_signals_are_those_of_the_network(table):
    encoder, codes = random_table(*table)
    inputs, x = choose_inputs(encoder, codes), encoder.to_bits(codes)
    signals = unpacked(inputs, codes)
    assert signals[:, 0].all()
    for signal, source in enumerate(inputs.sources, 1):
        if isinstance(source, PortBit):
            expected = x[:, encoder.lsbs[source.port] + source.bit]
        else:
            expected = ComparatorLayer((source,)).evaluate(x, encoder)[:, 0]
        assert np.array_equal(signals[:, signal], expected)
        assert 0 < expected.mean() < 1


@given(tables)
def test_a_comparator_equals_its_table(table):
    encoder, codes = random_table(*table)
    inputs = choose_inputs(encoder, codes)
    signals, twins = unpacked(inputs, codes), inputs.as_tables()
    assert np.array_equal(TableLayer(tuple(twins.values())).evaluate(signals), signals[:, list(twins)])


@pytest.mark.parametrize("signed", [False, True])
def test_bits_read_are_those_that_a_comparator_depends_on(signed):
    port = Port("c", 5, signed)
    codes = np.arange(port.lowest, port.highest + 1)
    for constant in codes[:-1].tolist():
        outcomes = dict(zip((codes % 32).tolist(), codes > constant, strict=True))
        needed = [bit for bit in range(5) if any(outcomes[code] != outcomes[code ^ 1 << bit] for code in outcomes)]
        assert list(bits_read(Comparator(0, ">", constant), port)) == needed


def test_comparators_on_a_wide_port_read_few_bits():
    inputs = choose_inputs(*random_table([(63, "signed")], 0, rows=5000))
    assert inputs.costs.max() <= 2 and np.count_nonzero(inputs.costs) >= 25


@given(tables)
def test_perturbed_codes_stay_inside_their_columns(table):
    encoder, codes = random_table(*table)
    rng = np.random.default_rng(0)
    perturber = Perturber(encoder, codes, Scaler(encoder, codes), rng)
    rows = np.arange(len(codes)).repeat(3)
    assert np.array_equal(perturber.perturb(rows, 0, rng), codes[rows])
    moved = perturber.perturb(rows, 3, rng)
    assert moved.dtype == codes.dtype
    assert (codes.min(axis=0) <= moved).all() and (moved <= codes.max(axis=0)).all()

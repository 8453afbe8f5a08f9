import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.pipeline import pipeline_for_clock, pipeline_in_stages
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.netlist import ONE, Carry4, Lut, Netlist, Register
from bnn_sweep.support.errors import UserError
from bnn_sweep.verilog.structure import in_order, latency_of
from tests.circuits import random_netlist
from tests.networks import dense_network, random_bits


@pytest.fixture(scope="module")
def compiled():
    return compile_network(dense_network(0, inputs=100, hidden=(20, 10), classes=3)).netlist


def assert_is_pipeline_of(pipelined, netlist, latency):
    x = random_bits(0, 200, netlist.input_width)
    assert (pipelined.classify_bits(x) == netlist.classify_bits(x)).all()
    assert in_order(pipelined) == pipelined
    assert latency_of(pipelined) == latency
    registered = {cell.output for cell in pipelined.cells if isinstance(cell, Register)}
    assert registered >= set(pipelined.outputs)
    assert not any(cell.chained and cell.carry_in in registered for cell in pipelined.cells if isinstance(cell, Carry4))


@given(st.integers(0, 10_000), st.integers(1, 12))
def test_any_netlist_gets_exactly_its_stages(seed, stages):
    netlist = random_netlist(seed)
    assert_is_pipeline_of(pipeline_in_stages(netlist, stages), netlist, stages)


@given(st.integers(0, 10_000), st.integers(20, 400))
def test_a_clock_is_closed_or_a_reachable_one_is_named(seed, clock_mhz):
    netlist = random_netlist(seed)
    try:
        pipelined, latency = pipeline_for_clock(netlist, clock_mhz)
    except UserError as error:
        offered = int(re.search(r"Ask for (\d+)", str(error))[1])
        assert offered < clock_mhz
        pipelined, latency = pipeline_for_clock(netlist, clock_mhz := offered)
    assert measure(pipelined).delay_ns <= round(1000 / clock_mhz, 2)
    assert_is_pipeline_of(pipelined, netlist, latency)


@pytest.mark.parametrize("clock_mhz", [100, 200, 250])
def test_a_compiled_circuit_closes_with_hardly_more_luts(compiled, clock_mhz):
    pipelined, latency = pipeline_for_clock(compiled, clock_mhz)
    assert_is_pipeline_of(pipelined, compiled, latency)
    assert measure(pipelined).delay_ns <= 1000 / clock_mhz
    assert measure(pipelined).luts <= 1.03 * measure(compiled).luts


def test_a_net_with_thousands_of_loads_is_copied():
    luts = tuple(Lut((2, 3), 0x6, net) for net in range(4, 3004))
    netlist = Netlist(2, luts, (4, 3003))
    assert measure(netlist).delay_ns > 7
    pipelined, latency = pipeline_for_clock(netlist, 300)
    assert measure(pipelined).delay_ns <= 1000 / 300
    assert_is_pipeline_of(pipelined, netlist, latency)


def test_more_stages_are_quicker(compiled):
    delays = [measure(pipeline_in_stages(compiled, stages)).delay_ns for stages in (1, 2, 4, 8)]
    assert delays == sorted(set(delays), reverse=True)
    assert delays[2] < 0.4 * delays[0]


def test_a_constant_circuit_keeps_its_clock():
    constant = Netlist(2, (), (ONE,))
    assert_is_pipeline_of(pipeline_in_stages(constant, 3), constant, 3)


def test_a_clock_out_of_reach_is_refused(compiled):
    message = (
        r"^pipeline.clock_mhz=2000 is out of reach: by the delay model, a single step of this circuit takes longer "
        r"than a cycle\. Ask for \d{3} or less\.$"
    )
    with pytest.raises(UserError, match=message):
        pipeline_for_clock(compiled, 2000)

"""The cocotb side of test_axis.py. It runs inside the simulator."""

import os
import random
from itertools import count
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from bnn_sweep.ir.network_file import read_network_file

NETWORK = read_network_file(Path(os.environ["EXPORT_FOLDER"]) / "network.json")
LATENCY = int(os.environ["LATENCY"])


async def start(dut):
    dut.aresetn.value = 0
    Clock(dut.aclk, 10, "ns").start(start_high=False)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.aclk, dut.aresetn, False)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.aclk, dut.aresetn, False)
    await reset(dut)
    return source, sink


async def reset(dut):
    dut.aresetn.value = 0
    await RisingEdge(dut.aclk)
    assert (dut.m_axis_tvalid.value, dut.s_axis_tready.value) == (0, 0)
    dut.aresetn.value = 1


def send(source, seed, lengths):
    """Queue a packet of each length, and return the packets that must come back."""
    rng, expected = np.random.default_rng(seed), []
    for length in lengths:
        data = rng.integers(256, size=(length, source.byte_lanes), dtype=np.uint8)
        source.send_nowait(data.tobytes())
        x = np.unpackbits(data, axis=1, bitorder="little")[:, : NETWORK.encoder.width]
        expected.append(NETWORK.classify_bits(x).tolist())
    return expected


async def expect_only(dut, sink, expected):
    assert [list((await sink.recv()).tdata) for _ in expected] == expected
    sink.clear_pause_generator()
    sink.pause = False
    await ClockCycles(dut.aclk, LATENCY + 10)
    assert sink.empty()
    assert not sink.active


def stalls(seed, share):
    rng = random.Random(seed)
    return (rng.random() < share for _ in count())


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(shares=[(0.5, 0.5), (0.0, 0.85), (0.8, 0.1)])
async def no_answer_is_lost_repeated_or_reordered(dut, shares):
    source, sink = await start(dut)
    source.set_pause_generator(stalls(1, shares[0]))
    sink.set_pause_generator(stalls(2, shares[1]))
    await expect_only(dut, sink, send(source, 0, [1, 40, 2, 1, 1, 75, 7]))


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def without_stalls_a_row_passes_in_every_cycle(dut):
    source, sink = await start(dut)
    expected, taken, given = send(source, 1, [100]), [], []
    for cycle in range(LATENCY + 110):
        await RisingEdge(dut.aclk)
        taken += [cycle] * int(dut.s_axis_tvalid.value & dut.s_axis_tready.value)
        given += [cycle] * int(dut.m_axis_tvalid.value & dut.m_axis_tready.value)
    assert taken == list(range(taken[0], taken[0] + 100))
    assert given == [cycle + LATENCY + 2 for cycle in taken]
    await expect_only(dut, sink, expected)


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(cycles=[4, 60])
async def a_reset_drops_the_rows_inside(dut, cycles):
    source, sink = await start(dut)
    sink.pause = True
    send(source, 2, [100])
    await ClockCycles(dut.aclk, cycles)
    await reset(dut)
    sink.pause = False
    await expect_only(dut, sink, send(source, 3, [9]))

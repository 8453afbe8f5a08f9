import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.netlist import Carry4, Lut, Netlist, Register
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog import writer
from bnn_sweep.verilog.read_circuit import read_circuit
from bnn_sweep.verilog.structure import latency_of, without_registers
from bnn_sweep.verilog.writer import circuit_text
from tests.circuits import random_netlist
from tests.networks import random_bits

SMALL = Netlist(
    3,
    (
        Lut((2, 3), 0x8, 5),
        Lut((5, 4), 0x6, 6),
        Carry4(1, False, (5, 6, 0, 0), (2, 3, 0, 0), (7, 8, 9, 10), (11, 12, 13, 14)),
        Lut((8, 12), 0xE, 15),
    ),
    (15,),
)
PIPELINED = Netlist(2, (Register(2, 4), Register(3, 5), Lut((4, 5), 0x6, 6), Register(6, 7)), (7,))


def split_text(netlist, cells_per_module, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "CELLS_PER_MODULE", cells_per_module)
        return circuit_text(netlist, **options)


def fault_in(text, old, new, **options):
    assert old in text
    with pytest.raises(CheckError) as error:
        read_circuit(text.replace(old, new, 1), **options)
    return re.sub(r"line:? ?\d+", "line N", str(error.value))


@given(st.integers(0, 10_000), st.sampled_from([4, 1000]))
def test_the_cells_come_back_with_their_net_numbers(seed, cells_per_module):
    netlist = random_netlist(seed)
    assert read_circuit(split_text(netlist, cells_per_module, name="net"), "net") == netlist


@given(st.integers(0, 10_000), st.sampled_from([4, 1000]))
def test_generic_text_gives_every_net_the_same_value(seed, cells_per_module):
    netlist, x = random_netlist(seed, cells=15), random_bits(seed, 300, 9)
    text = split_text(netlist, cells_per_module, generic=True)
    assert not re.search("LUT|CARRY", text)
    assert read_circuit(text, generic=True).evaluate(x) == netlist.evaluate(x)


UNKNOWN = "line N holds a {} that the read-back does not understand"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (".O(n6)", ".O(n5)", "n5 has two drivers"),
        ("  LUT2 #(.INIT(4'h8)) c5(.I0(x[0]), .I1(x[1]), .O(n5));\n", "", "n5 has no driver"),
        (".I1(x[1])", ".I1(n15)", "it has a loop"),
        (".I1(x[1])", ".I1(x[3])", "line N uses a bit of x that is not declared"),
        (".I1(x[1])", ".I1(n99)", "line N uses a bit of n99 that is not declared"),
        (".I1(x[1])", ".I1(x[1+:1])", UNKNOWN.format("Plus")),
        (".I1(x[1])", ".I1(~x[1])", UNKNOWN.format("Unot")),
        (".I1(x[1])", ".I1(1'bx)", UNKNOWN.format("IntConst")),
        (".I1(x[1])", ".I1()", "c5 does not connect each pin of a LUT2 once"),
        (".I1(x[1])", ".I1(x[1]), .I1(x[2])", "c5 does not connect each pin of a LUT2 once"),
        (".O(n5)", ".O(x[2])", "a cell drives an input or a constant"),
        ("4'h8", "8'h8", "c5 has a table of the wrong width"),
        ("4'h8", "4'h18", UNKNOWN.format("IntConst")),
        ("LUT2 #", "LUT7 #", UNKNOWN.format("Instance")),
        ("c6(", "c5(", "module bnn uses one name twice"),
        (".CI(1'b0)", ".CI(n5)", "c7 has two carry inputs"),
        ("{1'b0, 1'b0, n6, n5}", "{1'b0, n6, n5}", "line N has 3 bits where 4 belong"),
        ("wire n5,", "wire n2, n5,", "n2 is the name of two nets"),
        ("wire n5,", "wire n5, n5,", "n5 is declared twice"),
        ("wire n5,", "wire [1:0] n5,", "n5 is not a numbered net of one bit"),
        ("wire n5,", "reg n5,", "n5 mixes up wire and reg"),
        ("wire n5,", "supply0 n5,", UNKNOWN.format("Decl")),
        ("assign y = n15;", "", "y does not have exactly one driver"),
        ("assign y = n15;", "assign y = n15; assign y = n5;", "y does not have exactly one driver"),
        ("assign y = n15;", "assign #5 y = n15;", UNKNOWN.format("Assign")),
        ("assign y = n15;", "assign y = n15; initial $finish;", UNKNOWN.format("Initial")),
        ("assign y = n15;", "assign y = ;", 'it does not parse (line N: before: ";")'),
        ("  assign y", "`ifdef A\n`endif\n  assign y", "it holds a directive or a comment that tools may obey"),
        (
            "  assign y",
            "// synthesis translate_off\n assign y",
            "it holds a directive or a comment that tools may obey",
        ),
        ("[0:0] y", "[0:0] z", "its ports are not x and y"),
        ("[2:0] x", "[0:2] x", UNKNOWN.format("Width")),
        ("(input", "(input clk, input", "it has a clock but no registers"),
        ("module bnn(", "module other(", "module other is not named after bnn"),
    ],
)
def test_damaged_text_fails(old, new, fault):
    assert fault_in(circuit_text(SMALL), old, new) == fault


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("block0(x[0], x[1]", "block0(x[1], x[0]", "block0 joins a port to a net of another name"),
        ("wire n7,", "wire n4, n7,", "n4 is the name of two nets"),
        ("output n5, n6", "input n5, n6", "a cell drives an input or a constant"),
        ("input n2, n3, n4", "output n2, n3, n4", "n2 has no driver"),
        ("wire n5, n6", "reg n5, n6", "block0 drives a reg"),
        ("module bnn(", "module bnn__spare();\nendmodule\nmodule bnn(", "module bnn__spare is never used"),
        ("module bnn__block1(", "module bnn__block0(", "module bnn__block0 is defined twice"),
    ],
)
def test_damage_between_modules_fails(old, new, fault):
    assert fault_in(split_text(SMALL, 2), old, new) == fault


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("posedge", "negedge", UNKNOWN.format("Always")),
        ("posedge clk", "posedge n6", "line N has a clock other than clk"),
        ("n4 <= ", "n4 = ", UNKNOWN.format("BlockingSubstitution")),
        ("n4 <= x[0]", "n4 <= clk", "the clock is used as data"),
        ("n4 <= x[0]", "n4 <= n7", "it has a loop"),
    ],
)
def test_damaged_registers_fail(old, new, fault):
    assert fault_in(circuit_text(PIPELINED), old, new) == fault


def test_generic_text_may_hold_no_vendor_cell():
    assert fault_in(circuit_text(SMALL), "", "", generic=True) == "line N uses the vendor's cell LUT2"


def test_a_pipeline_has_one_latency():
    parsed = read_circuit(split_text(PIPELINED, 2))
    assert latency_of(parsed) == 2
    assert without_registers(parsed) == Netlist(2, (Lut((2, 3), 0x6, 6),), (6,))


@pytest.mark.parametrize(
    "cells",
    [
        (Register(2, 4), Lut((4, 3), 0x6, 6), Register(6, 7)),
        (Register(1, 4), Lut((4, 3), 0x6, 6), Register(6, 7)),  # the constant is not there yet for the first row
    ],
)
def test_a_path_that_skips_a_register_fails(cells):
    with pytest.raises(CheckError, match=r"^two of its paths pass different numbers of registers$"):
        latency_of(replace(PIPELINED, cells=cells))

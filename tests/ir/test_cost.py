import os
import runpy

import pytest

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.ir.cost import Cost, measure
from bnn_sweep.ir.netlist import ONE, ZERO, Carry4, Lut, Netlist, Register
from bnn_sweep.verilog.writer import circuit_text
from tests import needs
from tests.compiler.cases import EVERY_OPTION, awkward_network, vote
from tests.networks import dense_network, mixed_network


def measured_by_the_ruler(netlists, folder):
    """Synthesise the circuits side by side, since starting Yosys is the slow part, and measure each by itself."""
    ruler = runpy.run_path(str(needs.shared("benchmark/measure_circuit.py")))
    needs.program(os.environ.get("YOSYS", "yosys"))
    ports = [
        f"input [{n.input_width - 1}:0] x{i}, output [{len(n.outputs) - 1}:0] y{i}" for i, n in enumerate(netlists)
    ]
    instances = "".join(f"m{i} u{i}(x{i}, y{i});\n" for i in range(len(netlists)))
    modules = "".join(circuit_text(netlist, f"m{i}") for i, netlist in enumerate(netlists))
    (folder / "all.v").write_text(f"{modules}module top({', '.join(ports)});\n{instances}endmodule\n")
    module = ruler["synthesize"]("top", [str(folder / "all.v")], "-abc9")
    whole = ruler["Netlist"](module)
    for index in range(len(netlists)):
        port, cells = module["ports"][f"y{index}"], {}
        bits = list(port["bits"])
        for bit in bits:
            if bit in whole.driver and (name := whole.driver[bit][0]) not in cells:
                cells[name] = module["cells"][name]
                bits += whole.inputs(name)
        yield ruler["measure"]({"cells": cells, "ports": {"y": port}})


def test_the_count_is_never_below_the_rulers_and_mostly_equals_it(tmp_path):
    networks = [*map(awkward_network, range(24)), *map(mixed_network, range(8)), *map(vote, range(3, 40, 4))]
    networks += [vote(7, 10), vote(15, 4), dense_network(0, 50, (12, 8)), dense_network(1, 40, (10,), 3, 0.5)]
    netlists = [compile_network(each, EVERY_OPTION[index % 2]).netlist for index, each in enumerate(networks)]
    pairs = list(zip(map(measure, netlists), measured_by_the_ruler(netlists, tmp_path), strict=True))
    for ours, theirs in pairs:
        assert theirs["luts"] <= ours.luts <= theirs["luts"] * 1.03 + 1
        assert ours.delay_ns == pytest.approx(theirs["delay_ns"], abs=0.011)
        assert ours.carry4 == theirs["carry4"]
        assert sum(ours.luts_by_part.values()) == ours.luts
    assert sum(ours.luts == theirs["luts"] for ours, theirs in pairs) >= 0.8 * len(pairs)


def chain(carry_in, selects, data):
    return Carry4(carry_in, False, selects, data, (20, 21, 22, 23), (24, 25, 26, 27), "adder")


@pytest.mark.parametrize(
    ("cells", "outputs", "luts"),
    [
        ([chain(ZERO, (2, 3, ZERO, ONE), (4, 5, ZERO, ZERO))], (22,), 2),
        ([Lut((2, 3), 6, 10), chain(ZERO, (10, 10, ZERO, ZERO), (4, 5, ZERO, ZERO))], (22,), 2),
        ([Lut((2, 3), 6, 10), chain(ZERO, (10, ZERO, ZERO, ZERO), (4, ZERO, ZERO, ZERO))], (20, 24), 2),
        ([Lut((2, 3, 4, 5, 6, 7), 6, 10), chain(8, (10, ZERO, ZERO, ZERO), (7, ZERO, ZERO, ZERO))], (21,), 2),
    ],
    ids=["wires as selects", "one LUT for two selects", "a sum and its carry", "a carry-in takes the bypass pin"],
)
def test_a_slices_limits_cost_sites(cells, outputs, luts):
    assert measure(Netlist(7, tuple(cells), outputs)).luts == luts


def test_luts_in_a_row_of_mates_count_as_the_worst_packer_would_pair_them():
    cells = tuple(Lut((2 * index + 2, 2 * index + 3, 2 * index + 4), 0xE8, 20 + index) for index in range(4))
    netlist = Netlist(9, cells, (20, 21, 22, 23))
    assert (measure(netlist).luts, measure(netlist, pair_all=True).luts) == (3, 2)


def test_with_registers_the_delay_is_that_of_the_longest_stage():
    cells = Lut((2,), 1, 3, "a"), Register(3, 4), Lut((4,), 1, 5, "b")
    assert measure(Netlist(1, cells, (5,))) == Cost(2, 0, 1, 1.8, {"a": 1, "b": 1})

import json
import runpy

import numpy as np
import pytest

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.ir.cost import measure
from bnn_sweep.support.errors import UserError
from bnn_sweep.synthesis.job import Design, read_job, run_job, write_job
from bnn_sweep.synthesis.spec import SynthSpec
from bnn_sweep.synthesis.yosys_netlist import to_netlist
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.writer import circuit_text
from tests import needs
from tests.networks import dense_network, mixed_network, random_bits


def synthesised(design, folder):
    write_job(design, SynthSpec(), folder)
    run_job(folder)
    return read_job(folder)


def design_of(network, verilog, top="bnn", **more):
    return Design(verilog, top, network.encoder.width, network.output_width, **more)


def assert_measured_netlist_answers_as(network, folder, top):
    netlist = to_netlist(json.loads((folder / "netlist.json").read_text())["modules"][top])
    x = random_bits(0, 500, network.encoder.width)
    assert len(np.unique(network.classify_bits(x))) > 1
    np.testing.assert_array_equal(netlist.classify_bits(x), network.classify_bits(x))


def test_our_circuit_measures_as_in_its_own_report(tmp_path):
    network = dense_network(1, inputs=48, hidden=(12,), classes=3)
    netlist = compile_network(network).netlist
    folder = tmp_path / "a b $c [d] é"
    result = synthesised(design_of(network, circuit_text(netlist), run_id="abc"), folder)
    cost = measure(netlist)
    assert result.metrics() == {
        "yosys_luts": pytest.approx(cost.luts, rel=0.02),
        "yosys_registers": 0,
        "yosys_delay_ns": pytest.approx(cost.delay_ns, rel=0.02),
    }
    assert (result.run_id, result.power_w) == ("abc", None)
    assert "estimate" in result.source
    assert_measured_netlist_answers_as(network, folder, "bnn")


def test_plain_verilog_is_mapped_and_agrees_with_the_independent_ruler(tmp_path):
    network = mixed_network(3)
    result = synthesised(design_of(network, reference_text(network), "bnn_reference", style="reference"), tmp_path)
    assert_measured_netlist_answers_as(network, tmp_path, "bnn_reference")

    ruler = runpy.run_path(str(needs.shared("benchmark/measure_circuit.py")))["measure"]
    ruled = ruler(json.loads((tmp_path / "netlist.json").read_text())["modules"]["bnn_reference"])
    assert result.metrics()["yosys_reference_luts"] == pytest.approx(ruled["luts"], rel=0.03)
    assert result.delay_ns == pytest.approx(ruled["delay_ns"], rel=0.03)


def test_registers_are_counted_and_cut_the_path(tmp_path):
    verilog = """module bnn(input clk, input [35:0] x, output reg y);
        reg [5:0] part; integer i;
        always @(posedge clk) begin
            for (i = 0; i < 6; i = i + 1) part[i] <= ^x[6*i +: 6];
            y <= ^part;
        end
    endmodule"""
    result = synthesised(Design(verilog, "bnn", 36, 1, clocked=True), tmp_path)
    assert (result.luts, result.registers) == (7, 7)
    assert result.delay_ns < 2


def test_logic_that_could_be_a_set_pin_is_still_measured(tmp_path):
    verilog = """module bnn(input clk, input [5:0] x, output reg [1:0] y);
        always @(posedge clk) y <= {1'b0, x[0] ? 1'b1 : ^x[5:1]};
    endmodule"""
    result = synthesised(Design(verilog, "bnn", 6, 2, clocked=True), tmp_path)
    assert (result.luts, result.registers) == (1, 1)


def test_a_constant_circuit_costs_nothing(tmp_path):
    result = synthesised(Design("module bnn(input [2:0] x, output y); assign y = 1; endmodule", "bnn", 3, 1), tmp_path)
    assert (result.luts, result.delay_ns) == (0, 0)


def test_an_error_names_its_line_and_leaves_no_netlist(tmp_path):
    with pytest.raises(UserError, match=r"^yosys failed: circuit.v:2: ERROR: syntax error.* \(see .*yosys.log\)$"):
        synthesised(Design("module bnn(input x, output y);\nassign y = ;\nendmodule", "bnn", 1, 1), tmp_path)
    assert not (tmp_path / "netlist.json").exists()

"""The exported text in real simulators, which share nothing with the read-back."""

import json
import subprocess

import numpy as np
import pytest

from bnn_sweep.support.errors import CheckError, UserError
from bnn_sweep.support.resources import resource_folder
from bnn_sweep.verilog import writer
from bnn_sweep.verilog.simulation import run_testbench, simulate
from bnn_sweep.workflows.export import export_network
from bnn_sweep.workflows.export_options import ExportOptions, PipelineOptions
from tests import needs
from tests.circuits import awkward_network, random_netlist
from tests.networks import dense_network, mixed_network, random_bits

PIPELINED = PipelineOptions(stages=3)


@pytest.fixture(autouse=True)
def icarus_and_small_modules(monkeypatch):
    needs.program("iverilog")
    monkeypatch.setattr(writer, "CELLS_PER_MODULE", 25)


@pytest.mark.parametrize("target", ["xilinx7", "generic"])
@pytest.mark.parametrize("seed", range(6))
def test_icarus_agrees_with_the_network(tmp_path, seed, target):
    network = mixed_network(seed, 63 if seed % 3 == 0 else 9) if seed else awkward_network()
    export_network(network, tmp_path, ExportOptions(target, pipeline=PipelineOptions(stages=seed % 4)))
    x = random_bits(seed, 100, network.encoder.width)
    assert (simulate(tmp_path, x) == network.classify_bits(x)).all()
    assert (simulate(tmp_path, x, reference=True) == network.classify_bits(x)).all()
    assert run_testbench(tmp_path) == 512


@pytest.mark.parametrize("target", ["xilinx7", "generic"])
@pytest.mark.parametrize("seed", range(3))
def test_icarus_agrees_with_any_netlist(tmp_path, seed, target):
    netlist, x = random_netlist(seed, cells=60, outputs=30), random_bits(seed, 100, 9)
    (tmp_path / "bnn.v").write_text(writer.circuit_text(netlist, generic=target == "generic"))
    (tmp_path / "cells_xc7.v").write_text((resource_folder("hdl") / "cells_xc7.v").read_text())
    report = {"name": "bnn", "target": target, "input_bits": 9, "output_bits": 30, "latency_cycles": 0, "luts": 60}
    (tmp_path / "report.json").write_text(json.dumps(report))
    assert (simulate(tmp_path, x) == netlist.classify_bits(x)).all()


def test_verilator_agrees_with_the_network(tmp_path):
    needs.program("verilator")
    network, x = dense_network(0, inputs=70, classes=3), random_bits(0, 300, 70)
    export_network(network, tmp_path / "a b", ExportOptions(pipeline=PIPELINED))
    assert (simulate(tmp_path / "a b", x, "verilator") == network.classify_bits(x)).all()


@pytest.mark.parametrize(("target", "stages"), [("xilinx7", 0), ("xilinx7", 3), ("generic", 0), ("generic", 3)])
def test_verilator_finds_no_lint(tmp_path, target, stages):
    options = ExportOptions(target, name="net", interface="axis", pipeline=PipelineOptions(stages=stages))
    export_network(mixed_network(3 + stages), tmp_path, options)
    circuit = ["bnn.v", *(["cells_xc7.v"] if target == "xilinx7" else [])]
    plain_2001 = ["--default-language", "1364-2001"]
    for arguments in (
        [*plain_2001, *circuit],
        [*plain_2001, "bnn_reference.v"],
        [*plain_2001, "bnn_axis.v", *circuit],
        ["--timing", "bnn_testbench.v", *circuit],
    ):
        command = [needs.program("verilator"), "--lint-only", "-Wall", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")


def test_two_networks_live_in_one_design(tmp_path):
    sources = [tmp_path / "first" / "cells_xc7.v"]
    for seed, name in enumerate(["first", "second"]):
        export_network(dense_network(seed), tmp_path / name, ExportOptions(name=name, interface="axis"))
        sources += (tmp_path / name).glob("bnn*.v")
    build = ["iverilog", "-g2001", "-Wall", "-o", tmp_path / "both", *sources]
    assert subprocess.run(build, capture_output=True, text=True, check=True).stderr == ""


def test_the_readme_says_how_to_run_the_testbench(tmp_path):
    export_network(dense_network(0), tmp_path)
    command = (tmp_path / "README.md").read_text("utf-8").split("```sh\n")[1].split("\n```")[0]
    assert "PASS: 512 rows" in subprocess.check_output(command, shell=True, cwd=tmp_path, text=True)
    (tmp_path / "vectors.hex").unlink()
    assert subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).returncode != 0


@pytest.mark.parametrize(
    ("file", "damage", "verdict"),
    [
        ("bnn.v", lambda text: text.replace("assign y = ", "assign y = ~"), "512 of 512 answers are wrong"),
        ("bnn.v", lambda text: text.replace("assign y = ", "wire open = "), "512 of 512 answers are wrong"),
        ("vectors.hex", lambda text: text[:2] + "10"[int(text[2])] + text[3:], "1 of 512 answers are wrong"),
        ("vectors.hex", lambda text: "".join(text.splitlines(True)[:-1]), "vectors.hex has no row 511"),
    ],
)
def test_the_testbench_fails_on_damage(tmp_path, file, damage, verdict):
    export_network(dense_network(0), tmp_path, ExportOptions(pipeline=PIPELINED))
    (tmp_path / file).write_text(damage((tmp_path / file).read_text()))
    with pytest.raises(CheckError) as error:
        run_testbench(tmp_path)
    assert str(error.value) == f"The simulation of {tmp_path} failed: {verdict}."


def test_bad_calls_are_refused(tmp_path):
    with pytest.raises(UserError) as error:
        run_testbench(tmp_path)
    assert str(error.value) == f"{tmp_path} has no report.json, so it is not a whole export. Export it again."
    export_network(dense_network(0), tmp_path)
    with pytest.raises(UserError) as error:
        simulate(tmp_path, np.zeros((1, 19), np.uint8))
    assert str(error.value) == f"The circuit in {tmp_path} takes rows of 20 bits."

import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import psutil
import pytest

from bnn_sweep.support.errors import UserError
from bnn_sweep.synthesis.job import Design, how_to_run_elsewhere, is_installed, read_job, run_job, write_job
from bnn_sweep.synthesis.manifest import read_manifest
from bnn_sweep.synthesis.spec import SynthSpec
from tests import needs
from tests.synthesis import stand_in_vivado

VIVADO = SynthSpec(tool="vivado")
PARITY = Design("module bnn(input [4:0] x, output [0:0] y); assign y = ^x; endmodule\n", "bnn", 5, 1, run_id="12345e67")
AWKWARD = "a b $HOME [exit] {x données"


@pytest.fixture
def job(tmp_path):
    write_job(PARITY, VIVADO, tmp_path / AWKWARD)
    return tmp_path / AWKWARD


@pytest.fixture
def install(tmp_path, monkeypatch):
    return lambda **faults: stand_in_vivado.install(tmp_path / "Xilinx $2024 [bin]", monkeypatch, **faults)


def failure(step, *arguments):
    with pytest.raises(UserError) as error:
        step(*arguments)
    return str(error.value)


def test_a_job_logs_every_figure_without_the_wrappers_registers(job, install):
    install()
    assert is_installed(VIVADO)
    run_job(job)
    result = read_job(job)
    figures = stand_in_vivado.FIGURES | {"clock_mhz": 50}
    assert result.metrics() == {f"vivado_{name}": value for name, value in figures.items()}
    assert (result.version, result.part, result.run_id) == ("2024.2", "xc7z020clg484-1", "12345e67")
    assert [path.name for path in result.reports] == ["utilization.rpt", "timing.rpt", "power.rpt"]
    assert "clock-to-Q" in result.source


def test_the_tcl_calls_the_whole_flow_in_order(job, install):
    install()
    write_job(PARITY, SynthSpec(tool="vivado", part="xc7a35tcpg236-1", clock_mhz=125), job)
    run_job(job)
    assert (job / "vivado.log").read_text().splitlines() == [
        "read_verilog circuit.v",
        "read_verilog wrapper.v",
        "read_xdc -mode out_of_context clock.xdc",
        f"synth_design -top {read_manifest(job).wrapper} -part xc7a35tcpg236-1 -mode out_of_context",
        "get_ports clk",
        "create_clock -name clk -period 8.000 clk",
        "opt_design ",
        "report_utilization -return_string",
        "place_design ",
        "phys_opt_design ",
        "route_design ",
        "get_cells circuit",
        "report_utilization -cells circuit -file utilization.rpt",
        "report_timing_summary -max_paths 10 -file timing.rpt",
        "report_power -file power.rpt",
    ]


def test_a_moved_job_runs_by_its_instructions_from_any_folder(job, install, tmp_path, monkeypatch):
    monkeypatch.setenv("VIVADO", str(tmp_path / "absent"))
    assert not is_installed(VIVADO)
    assert failure(run_job, job) == (
        "vivado was not found. Source the settings64 script of your Vivado installation, or set VIVADO to its path."
    )
    vivado, collect = (shlex.split(line) for line in how_to_run_elsewhere(job).splitlines() if line.startswith("  "))
    assert collect == ["bnn-sweep", "collect", f"job={job}"]
    assert shlex.join(vivado) in (job / "README.md").read_text()

    moved = job.rename(tmp_path / f"{AWKWARD} moved")
    arguments = [moved / word if word == "run.tcl" else word for word in vivado[1:]]
    subprocess.run([install(), *arguments], cwd=tmp_path, check=True, capture_output=True)
    (moved / "power.rpt").unlink()
    result = read_job(moved)
    assert (result.luts, result.power_w, result.run_id) == (1234, None, "12345e67")


@pytest.mark.parametrize(
    ("style", "variant", "name"),
    [("reference", "", "vivado_reference_luts"), ("optimised", "delay", "vivado_delay_luts")],
)
def test_other_circuits_of_a_run_have_metrics_of_their_own(job, install, style, variant, name):
    install()
    write_job(replace(PARITY, style=style, variant=variant), VIVADO, job)
    run_job(job)
    assert read_job(job).metrics()[name] == 1234
    assert "vivado_luts" not in read_job(job).metrics()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("error", f"vivado failed: {stand_in_vivado.FIRST_ERROR} (see JOB/vivado.log)"),
        ("crash", "vivado ended with status 139: Abnormal program termination (11) (see JOB/vivado.log)"),
        ("no_reports", "Vivado wrote no utilization.rpt. See its log in JOB."),
    ],
)
def test_a_failed_job_says_why_and_leaves_no_stale_report(job, install, fault, message):
    install()
    run_job(job)
    (job / "report.json").write_text("{}")
    install(fault=fault)
    assert failure(run_job, job) == message.replace("JOB", str(job))
    assert "holds none of" in failure(read_job, job)
    assert not (job / "report.json").exists()

    install(fault=fault, only_for="another run")
    run_job(job)  # and the old log's error is not held against the next try


def test_rewriting_keeps_reports_only_while_they_are_this_jobs(job, install):
    install()
    run_job(job)
    write_job(PARITY, VIVADO, job)
    assert read_job(job).luts == 1234
    write_job(PARITY, replace(VIVADO, clock_mhz=100), job)
    assert "holds none of" in failure(read_job, job)


def test_the_tcl_itself_deletes_stale_reports(job, install):
    install()
    run_job(job)
    by_hand = [install(fault="error"), "-mode", "batch", "-source", "run.tcl", "-log", "by_hand.log"]
    assert subprocess.run(by_hand, cwd=job, capture_output=True).returncode == 1
    assert not list(job.glob("*.rpt"))


def test_the_time_limit_ends_vivado_and_its_children(job, install):
    install(fault="hang")
    write_job(PARITY, replace(VIVADO, time_limit_s=1.5), job)
    assert failure(run_job, job) == (
        f"vivado was stopped in {job} at the time limit of 1.5 s. "
        "Raise synth.time_limit_s, or choose a smaller network."
    )
    child = int(re.search(r"process (\d+)", (job / "vivado.log").read_text())[1])
    for process in (each for each in psutil.process_iter() if each.pid == child):
        _, alive = psutil.wait_procs([process], timeout=2)
        assert not alive or process.status() == psutil.STATUS_ZOMBIE


def test_a_design_too_big_is_refused_before_anything_is_written(tmp_path):
    assert failure(write_job, replace(PARITY, estimated_luts=53_201), VIVADO, tmp_path / "job") == (
        "The circuit needs about 53,201 LUTs or more, but xc7z020clg484-1 has 53,200. "
        "Choose a larger synth.part or a smaller network."
    )
    assert not (tmp_path / "job").exists()
    write_job(replace(PARITY, estimated_luts=53_200), VIVADO, tmp_path / "job")
    write_job(replace(PARITY, estimated_luts=10**6), SynthSpec(tool="yosys"), tmp_path / "job")


def test_a_design_that_turns_out_too_big_is_not_placed(job, install):
    install(luts=100_000)
    assert "ERROR: the circuit needs 100000 LUTs, but xc7z020clg484-1 has 53200." in failure(run_job, job)
    assert "place_design" not in (job / "vivado.log").read_text()


def test_the_size_check_reads_real_reports(job):
    """The Tcl's own parser, on each layout of the table, with more LUTs used than any of these parts has."""
    procedure = re.search(r"^proc .*?^}", (job / "run.tcl").read_text(), re.MULTILINE | re.DOTALL)[0]
    (job / "check.tcl").write_text(f"proc report_utilization args {{read stdin}}\n{procedure}\nstop_if_too_big part")
    for name, available in [("7series_2017_synth_crlf", 20800), ("ultrascale_2021_placed_prohibited", 1303680)]:
        fitting = needs.shared(f"vivado/reports/utilization_{name}.rpt").read_text()
        too_big = re.sub(r"(LUTs\*? *\| *)\d+", r"\g<1>2000000", fitting, count=1)
        tclsh = [needs.program("tclsh"), "check.tcl"]
        said = [
            subprocess.run(tclsh, cwd=job, input=text, text=True, capture_output=True) for text in (fitting, too_big)
        ]
        assert (said[0].returncode, said[1].returncode) == (0, 1)
        assert said[1].stdout.startswith(f"ERROR: the circuit needs 2000000 LUTs, but part has {available}.")


def test_another_jobs_report_is_refused(job, install, tmp_path):
    install()
    other = tmp_path / "other"
    write_job(replace(PARITY, verilog=PARITY.verilog.replace("^", "&")), VIVADO, other)
    run_job(other)
    shutil.copy(other / "timing.rpt", job)
    assert failure(read_job, job) == (
        f"{job / 'timing.rpt'} comes from another job: its design is {read_manifest(other).wrapper}, "
        f"not {read_manifest(job).wrapper}. Copy this job's report in its place."
    )


@pytest.mark.parametrize("clocked", [False, True])
def test_the_wrapper_is_valid_verilog_that_delays_the_answer_by_two_edges(tmp_path, clocked):
    pipelined = "module bnn(input clk, input [4:0] x, output reg y); always @(posedge clk) y <= ^x; endmodule"
    write_job(replace(PARITY, verilog=pipelined, clocked=True) if clocked else PARITY, VIVADO, tmp_path)
    (tmp_path / "bench.v").write_text(f"""
        module BUFG(input I, output O); assign O = I; endmodule
        module bench;
            reg clk = 0; wire y;
            {read_manifest(tmp_path).wrapper} wrapper(clk, 5'b10110, y);
            initial repeat (4) begin #1 clk = 1; #1 clk = 0; $write("%b", y); end
        endmodule""")
    subprocess.run([needs.program("iverilog"), "-g2001", "bench.v", "wrapper.v", "circuit.v"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["vvp", "a.out"], cwd=tmp_path, text=True) == ("xx11" if clocked else "x111")

import json

import pytest

from bnn_sweep.support.errors import UserError
from bnn_sweep.synthesis.job import FLOWS, Design, read_job, run_job, wants_generic, write_job
from bnn_sweep.synthesis.parts import LUTS, lut_capacity
from bnn_sweep.synthesis.spec import SynthSpec

WIRE = Design("module bnn(input [0:0] x, output [0:0] y); assign y = x; endmodule\n", "bnn", 1, 1, run_id="abc")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("tool", FLOWS)
def test_a_job_is_the_same_wherever_it_is_written(tmp_path, tool):
    for name in ("here", "there"):
        write_job(WIRE, SynthSpec(tool=tool), tmp_path / name)
    files = contents(tmp_path / "here")
    assert files == contents(tmp_path / "there")
    assert set(files) == {"job.json", "README.md", "circuit.v", *FLOWS[tool].scripts}
    assert json.loads(files["job.json"]).items() >= {"tool": tool, "run_id": "abc"}.items()


@pytest.mark.parametrize("tool", FLOWS)
def test_rewriting_removes_stale_reports_and_keeps_the_users_files(tmp_path, tool):
    write_job(WIRE, SynthSpec(tool="vivado"), tmp_path)
    for name in ("timing.rpt", "report.json", "vivado.log", "notes.txt"):
        (tmp_path / name).write_text("old")
    write_job(WIRE, SynthSpec(tool=tool), tmp_path)
    assert [name for name, text in contents(tmp_path).items() if text == "old"] == ["notes.txt"]


@pytest.mark.parametrize("name", ["README.md", "run.tcl", "timing.rpt", "report.json", "job.json"])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(UserError) as error:
        write_job(WIRE, SynthSpec(tool="vivado"), tmp_path)
    assert str(error.value) == f"{tmp_path / name} " + (
        "is damaged, or was not written by bnn-sweep. Restore it, or move it away."
        if name == "job.json"
        else "is not part of a bnn-sweep job, and this one would overwrite it. Move it, or choose another folder."
    )
    assert contents(tmp_path) == {name: '{"mine": 1}'}


def test_a_file_in_the_folders_place(tmp_path):
    (tmp_path / "job").write_text("mine")
    with pytest.raises(UserError) as error:
        write_job(WIRE, SynthSpec(), tmp_path / "job")
    assert str(error.value) == f"{tmp_path / 'job'} cannot hold the job: File exists. Choose another folder."


@pytest.mark.parametrize("key", ["format", "tool", "part", "clock_mhz", "time_limit_s", "top", "style", "run_id"])
def test_a_damaged_manifest_is_one_error(tmp_path, key):
    write_job(WIRE, SynthSpec(), tmp_path)
    path = tmp_path / "job.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: ["x"]}))
    for step in (run_job, read_job):
        with pytest.raises(UserError, match="is damaged, or was not written by bnn-sweep"):
            step(tmp_path)


@pytest.mark.parametrize(("tool", "name"), [("yosys", "netlist.json"), ("nextpnr", "routed.json")])
def test_an_unfinished_or_cut_off_job_is_one_error(tmp_path, tool, name):
    write_job(WIRE, SynthSpec(tool=tool), tmp_path)
    with pytest.raises(UserError) as error:
        read_job(tmp_path)
    assert str(error.value) == f"{tmp_path / name} is missing, so the job has not finished. Run it."
    (tmp_path / name).write_text('{"modules": {')
    with pytest.raises(UserError) as error:
        read_job(tmp_path)
    assert str(error.value) == f"{tmp_path / name} is cut off or damaged. Run the job again."


def test_only_7_series_parts_take_vendor_cells():
    specs = SynthSpec(), SynthSpec("vivado"), SynthSpec("vivado", "xczu3eg-sbva484-1-e"), SynthSpec("nextpnr")
    assert [wants_generic(spec) for spec in specs] == [False, False, True, True]


def test_capacities_are_found_by_the_start_of_the_name():
    assert [lut_capacity(part) for part in ("XC7A35TCPG236-1", "LFE5U-25F-7", "xcvu13p")] == [20_800, 24_288, None]
    assert all(lut_capacity(device) == luts for device, luts in LUTS.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "synth.jobs is 0. Give 1 or more."),
        ({"clock_mhz": 0}, "synth.clock_mhz is 0. Give 1 to 1000."),
        ({"clock_mhz": float("nan")}, "synth.clock_mhz is nan. Give 1 to 1000."),
        ({"time_limit_s": float("inf")}, "synth.time_limit_s is inf. Give more than 0 and at most 1209600 (14 days)."),
        (
            {"tool": "vivado", "part": "xc7} [exit]"},
            'synth.part "xc7} [exit]" is not the name of an AMD part. Give one such as xc7z020clg484-1.',
        ),
        (
            {"part": "xcvu9p"},
            'synth.part "xcvu9p" is not a 7-series part, and synth=yosys measures no other. Use synth=vivado.',
        ),
        (
            {"tool": "nextpnr", "part": "xc7z020"},
            'synth.part "xc7z020" is not an ECP5. Give LFE5U-12F, -25F, -45F or -85F, '
            "with -6, -7 or -8 after it for the speed grade.",
        ),
    ],
)
def test_bad_options_name_their_key(options, message):
    with pytest.raises(UserError) as error:
        SynthSpec(**options)
    assert str(error.value) == message


def test_an_edited_job_is_not_written_over(tmp_path):
    write_job(WIRE, SynthSpec(tool="vivado"), tmp_path)
    (tmp_path / "run.tcl").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UserError, match=r"run\.tcl has changed since bnn-sweep wrote it, so it is left as it is"):
        write_job(WIRE, SynthSpec(tool="vivado", clock_mhz=80), tmp_path)
    assert contents(tmp_path) == before

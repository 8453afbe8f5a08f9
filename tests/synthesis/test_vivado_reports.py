import json
import shutil

import pytest

from bnn_sweep.support.errors import UserError
from bnn_sweep.synthesis.job import read_job
from bnn_sweep.synthesis.vivado_reports import read_report
from tests import needs

FIELDS = {"vivado": "version", "wns_ns": "slack_ns", "data_path_delay_ns": "delay_ns", "total_power_w": "power_w"}
UTILIZATION = "utilization_7series_2018_placed.rpt"
TIMING = "timing_summary_2020_negative_wns.rpt"
POWER = "power_2020_clocked.rpt"


@pytest.fixture
def reports():
    return needs.shared("vivado/reports")


def kind_of(name):
    return name.partition("_")[0]


def collect(reports, folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        shutil.copyfile(reports / name, folder / f"{kind_of(name)}.rpt")
    return read_job(folder)


def test_all_16_real_reports_give_their_expected_values(reports, tmp_path):
    expected = json.loads((reports / "expected.json").read_text())
    assert len(expected) == 16
    for name, values in expected.items():
        result = collect(reports, tmp_path / name, name)
        del values["kind"]
        assert {key: getattr(result, FIELDS.get(key, key)) for key in values} == values, name


def test_a_cut_off_report_is_refused_or_still_right(reports, tmp_path):
    for whole in sorted(reports.glob("*.rpt")):
        kind, content = kind_of(whole.name), whole.read_bytes()
        right = read_report(whole, kind).figures
        paragraph_ends = [at for at in range(len(content)) if content[at - 2 : at] == b"\n\n"]
        refused = 0
        for end in [*paragraph_ends, *range(0, len(content), len(content) // 60)]:
            (tmp_path / "cut.rpt").write_bytes(content[:end])
            try:
                assert read_report(tmp_path / "cut.rpt", kind).figures == right, (whole.name, end)
            except UserError:
                refused += 1
        assert refused > 30, whole.name


def test_three_reports_without_a_job_make_one_result(reports, tmp_path):
    result = collect(reports, tmp_path, UTILIZATION, TIMING, POWER)
    assert result.metrics() == {
        "vivado_luts": 5544,
        "vivado_registers": 8333,
        "vivado_delay_ns": 10.278,
        "vivado_slack_ns": -2.319,
        "vivado_power_w": 0.118,
        "vivado_dynamic_power_w": 0.012,
        "vivado_static_power_w": 0.106,
    }
    assert result.run_id is None
    assert result.source == (
        "Vivado 2018.2, 2020.1, as reported for the design design_1_wrapper, wrap_adder, outside bnn-sweep's wrapper; "
        "some figures are from before routing."
    )


def test_what_is_not_reported_is_null_and_not_logged(reports, tmp_path):
    result = collect(reports, tmp_path, "timing_2024_clocked.rpt")
    saved = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert (saved["luts"], saved["power_w"], saved["reports"]) == (None, None, ["timing.rpt"])
    assert result.metrics() == {"vivado_delay_ns": 29.239, "vivado_slack_ns": 70.059}


def test_power_without_a_clock_says_so(reports, tmp_path):
    assert "without a clock" not in collect(reports, tmp_path, POWER).source
    assert collect(reports, tmp_path, "power_2023_junction_temp_exceeded.rpt").source.endswith(
        "; the junction temperature is exceeded; power was estimated without a clock, so it means little."
    )


def test_windows_line_ends_change_nothing(reports, tmp_path):
    for name in (TIMING, POWER, "timing_2023_unconstrained.rpt"):
        (tmp_path / name).write_bytes((reports / name).read_bytes().replace(b"\n", b"\r\n"))
        assert read_report(tmp_path / name, kind_of(name)).figures == read_report(reports / name, kind_of(name)).figures


def test_a_cut_inside_a_number_names_the_row(reports, tmp_path):
    content = (reports / UTILIZATION).read_bytes()
    (tmp_path / "utilization.rpt").write_bytes(content[: content.index(b"5544") + 2])
    with pytest.raises(UserError) as error:
        read_job(tmp_path)
    assert str(error.value) == (
        f'{tmp_path / "utilization.rpt"} is cut off or damaged: it lacks the row "Slice LUTs". Copy it again.'
    )


@pytest.mark.parametrize("content", [b"", bytes(range(256)), b"Timing Report\nby another tool\n", POWER])
def test_a_foreign_report_is_refused(reports, tmp_path, content):
    (tmp_path / "timing.rpt").write_bytes((reports / content).read_bytes() if content == POWER else content)
    with pytest.raises(UserError) as error:
        read_job(tmp_path)
    assert str(error.value) == (
        f"{tmp_path / 'timing.rpt'} is not a Vivado timing report. Put the output of report_timing there."
    )


def test_no_report_and_no_folder(tmp_path):
    with pytest.raises(UserError) as error:
        read_job(tmp_path)
    assert str(error.value) == (
        f"{tmp_path} holds none of utilization.rpt, timing.rpt, power.rpt. "
        "Run the job in Vivado, and copy its reports there."
    )
    with pytest.raises(UserError) as error:
        read_job(tmp_path / "gone")
    assert str(error.value) == f"{tmp_path / 'gone'} is not a folder. Give the folder that holds the job's reports."

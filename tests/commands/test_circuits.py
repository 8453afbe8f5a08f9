"""From stored runs to circuits, predictions and synthesis figures."""

import gzip
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bnn_sweep
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.verilog.simulation import simulate
from tests import needs
from tests.cli import fail, stored_runs, succeed
from tests.networks import dense_network, save_network
from tests.synthesis import stand_in_vivado

TABLE = "données $1$.csv"


def report(folder):
    return json.loads(Path(folder, "report.json").read_text())


def stored(run_id):
    return next(run for run in stored_runs() if run.id == run_id)


def simulated(folder, rows):
    needs.program("iverilog")
    return simulate(Path(folder), bnn_sweep.load(folder).encoder.to_bits(rows.codes))


@pytest.fixture
def dataset(stocked):
    return load_dataset(DataSpec(path=Path(TABLE), label="état"))


@pytest.mark.parametrize("backend", ["lightning", "lut"])
def test_the_simulated_circuit_scores_what_its_run_logged(dataset, backend):
    assert "Chose run" in succeed("export", "run=best", "+app=table", f"backend={backend}", "out=out put")
    run = stored(report("out put")["run"])
    assert run.backend == backend
    assert np.mean(simulated("out put", dataset.test) == dataset.test.labels) == run.metrics["test_accuracy"]


def test_a_moved_folder_reads_its_own_files(stocked, monkeypatch):
    succeed("runs")
    monkeypatch.chdir(stocked.rename(stocked.with_name("moved")))
    assert all(bnn_sweep.load(run=run.id).classes for run in stored_runs())


def test_a_damaged_run_is_not_exported(stocked):
    first, second = stored_runs("digits")[:2]
    files = "mlruns/artifacts/digits/{}/artifacts/network.json"
    shutil.copy(files.format(second.id), files.format(first.id))
    assert fail("export", f"run={first.id}").startswith(f"The files of run {first.short_id} disagree")
    assert not Path("circuit").exists()


def test_a_budget_is_never_exceeded(stocked):
    succeed("export", "run=best", "+app=table", "budget.luts=3", "out=small")
    assert report("small")["luts"] <= 3
    assert fail("export", "run=best", "+app=digits", "budget.luts=3").startswith("No run fits the budget: the smallest")
    assert "budget.luts" in fail("export", f"run={stored_runs('digits')[0].id}", "budget.luts=3")
    assert "cannot be promised" in fail("export", "run=best", "+app=table", "budget.luts=3", "target=generic")
    assert not Path("circuit").exists()


def test_a_false_positive_rate_moves_the_circuit_and_predict_alike(dataset):
    choice = "run=best", "+app=table", "backend=lightning", "false_positive_rate=0"
    succeed("export", *choice, "out=strict")
    facts, valid, test = report("strict"), dataset.problem.valid, dataset.test
    assert not (simulated("strict", valid) == dataset.positive)[valid.labels != dataset.positive].any()
    flagged, is_positive = simulated("strict", test) == dataset.positive, test.labels == dataset.positive
    assert facts["test_false_positive_rate"] == flagged[~is_positive].mean()
    assert facts["test_true_positive_rate"] == flagged[is_positive].mean()

    succeed("predict", *choice, f"data.path={TABLE}", "out=a.csv")
    succeed("predict", "network=strict", f"data.path={TABLE}", "out=b.csv")
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


def test_predict_writes_labels_and_spares_other_files(stocked):
    table = pd.read_csv(TABLE)
    table[table.columns[::-1]].to_csv("new.csv", sep=";", index=False)
    succeed("predict", "run=best", "+app=table", "data.path=new.csv", "out=answers.csv")
    assert np.mean(pd.read_csv("answers.csv")["prediction"] == table["état"]) > 0.9
    error = fail("predict", "run=best", "+app=table", "data.path=new.csv", "out=new.csv")
    assert error == "new.csv exists, and is not a file of earlier predictions. Give out= another name."


def test_yosys_logs_under_its_own_name(stocked):
    run = next(run for run in stored_runs("table") if run.name == "lut-30-s0")
    succeed("synth", f"run={run.short_id}", "out=job")
    metrics = stored(run.id).metrics
    assert metrics["yosys_luts"] == report("job")["luts"] == metrics["compiled_luts"]
    assert metrics["yosys_delay_ns"] > 0


def test_one_failed_vivado_job_does_not_stop_the_others(stocked, monkeypatch):
    bad, good = stored_runs("table")[:2]
    stand_in_vivado.install(stocked, monkeypatch, fault="error", only_for=bad.id)
    error = fail("synth", f"run=[{bad.id},{good.id}]", "synth=vivado", "style=reference")
    assert error.startswith(f"1 of 2 jobs failed.\njobs/{bad.short_id}-vivado-reference: ")
    assert "ERROR:" in error
    assert stored(good.id).metrics["vivado_reference_luts"] == stand_in_vivado.FIGURES["luts"]
    assert not any(key.startswith("vivado") for key in stored(bad.id).metrics)


def test_a_job_is_left_for_another_machine_and_collected(stocked, monkeypatch):
    monkeypatch.setenv("VIVADO", "/nowhere")
    run = stored_runs("table")[0]
    assert "bnn-sweep collect job=job" in succeed("synth", f"run={run.id}", "synth=vivado", "out=job")
    shutil.copy(needs.shared("vivado/reports/power_2020_clocked.rpt"), "job/power.rpt")
    succeed("collect", "job=job")
    assert (report("job")["luts"], report("job")["power_w"]) == (None, 0.118)
    assert stored(run.id).metrics["vivado_power_w"] == 0.118
    succeed("export", f"run={run.id}")
    assert (report("circuit")["power_w"], "Vivado 2020.1" in report("circuit")["power_source"]) == (0.118, True)


def test_an_imported_network_is_a_run_but_no_trial(workspace):
    save_network(dense_network(0), Path("mine.json"))
    succeed("import", "network=mine.json")
    succeed("import", "network=mine.json")
    [run] = stored_runs("imported")
    assert sorted(run.metrics) == ["compiled_delay_ns", "compiled_luts"]
    assert run.short_id in succeed("runs", "+app=imported")
    succeed("export", f"run={run.id}", "format=qonnx", "out=model.onnx")
    assert bnn_sweep.load("model.onnx").encoder.width == 20


def test_a_runs_config_names_the_same_trial(stocked):
    run = next(run for run in stored_runs("table") if run.backend == "lightning")
    shown = succeed(f"+experiment=mlruns/artifacts/table/{run.id}/artifacts/config.yaml")
    assert "0 trained, 1 already done" in shown
    assert f"export run={run.short_id}" in shown


def test_the_best_run_is_never_of_another_label_than_was_typed(stocked):
    words = "predict", "run=best", "+app=table", f"data.path={TABLE}"
    assert "Chose run" in succeed(*words, "data.label=ÉTAT")
    assert fail(*words, "data.label=module") == (
        "There are no finished runs with +app=table data.label=module. `bnn-sweep runs` lists the others."
    )


def test_the_published_imaging_network_reads_mnists_own_file(workspace):
    images, labels = (needs.shared(f"data/mnist/t10k-{name}-ubyte.gz") for name in ("images-idx3", "labels-idx1"))
    network = needs.shared("data/published_networks/imaging")
    succeed("predict", f"network={network}", "+app=imaging", f"data.path={images}")
    truth = np.frombuffer(gzip.decompress(labels.read_bytes())[8:], np.uint8) > 4
    assert np.mean(pd.read_csv("predictions.csv")["prediction"] == truth) == 0.9672


def test_a_budget_holds_for_a_named_run_or_file_too(stocked):
    run = stored_runs("table")[-1]
    save_network(bnn_sweep.load(run=run.id), Path("mine.json"))
    for origin in (f"run={run.id}", "network=mine.json"):
        for words in (["synth"], ["predict", f"data.path={TABLE}"], ["export", "format=qonnx"]):
            assert "LUTs, more than budget.luts=1. Raise" in fail(*words, origin, "budget.luts=1")
    with pytest.raises(bnn_sweep.UserError, match=r"more than budget\.delay_ns=0\.1"):
        bnn_sweep.load("mine.json", budget_delay_ns=0.1)
    error = fail("export", f"run={run.id}", "format=qonnx", "pipeline.stages=2")
    assert error == "format=qonnx writes no circuit, so omit pipeline.stages."


def test_collect_spares_a_report_that_is_not_a_jobs(workspace):
    shutil.copy(needs.shared("vivado/reports/power_2020_clocked.rpt"), "power.rpt")
    Path("report.json").write_text('{"mine": 1}')
    assert fail("collect", "job=.") == "report.json exists, and is not a job's summary. Move it away."
    Path("report.json").unlink()
    assert succeed("collect", "job=.") == succeed("collect", "job=.")


def test_jobs_and_figures_of_other_parts_clocks_and_files_stay_apart(stocked, monkeypatch):
    stand_in_vivado.install(stocked, monkeypatch)
    run = stored_runs("table")[0]
    succeed("synth", f"run={run.id}", "synth=vivado", "synth.part=xczu3eg-sbva484-1-e", "synth.clock_mhz=80")
    assert [key for key in stored(run.id).metrics if re.fullmatch("vivado.*luts", key)] == [
        "vivado_xczu3eg_sbva484_1_e_luts"
    ]
    assert Path(f"jobs/{run.short_id}-vivado-xczu3eg_sbva484_1_e-at80mhz").is_dir()
    monkeypatch.setenv("VIVADO", "/nowhere")
    for seed in (0, 1):
        save_network(dense_network(seed), Path("mine.json"))
        succeed("synth", "network=mine.json", "synth=vivado")
    assert len(list(Path("jobs").glob("mine-*-vivado"))) == 2

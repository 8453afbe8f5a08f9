import os
import signal
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
import yaml
from mlflow import MlflowClient
from sklearn import metrics

from benchmarks.kills import damage_in, interrupt
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.run_files import read_network
from tests.cli import QUICK, fail, start, stored_runs, succeed


def named(name, app="digits"):
    return next(run for run in stored_runs(app) if run.name == name)


def test_a_run_holds_what_its_network_really_scores(stocked):
    run, store, dataset = named("2x12-s1"), Store.open(), load_dataset(DataSpec("digits"))
    network, labels = read_network(store, run), dataset.test.labels
    answers = network.classify(dataset.test.codes)
    expected = {
        "test_accuracy": metrics.accuracy_score(labels, answers),
        "test_balanced_accuracy": metrics.balanced_accuracy_score(labels, answers),
        "test_precision": metrics.precision_score(labels, answers),
        "test_recall": metrics.recall_score(labels, answers),
        "test_f1": metrics.f1_score(labels, answers),
        "test_roc_auc": metrics.roc_auc_score(labels, network.output_matches(dataset.test.codes)[:, 0]),
        "val_accuracy": np.mean(network.classify(dataset.problem.valid.codes) == dataset.problem.valid.labels),
    }
    assert {key: run.metrics[key] for key in expected} == pytest.approx(expected)
    assert {"model.layers": "2", "recipe": "fast", "seed": "1", "rows.total": "1797"}.items() <= run.params.items()
    assert (run.data, run.tags["sweep"].split()[0]) == (dataset.fingerprint, "grid")
    with store.file(run, "config.yaml") as path:
        assert yaml.safe_load(path.read_text())["model"] == {"layers": 2, "neurons": 12}
    # As a bare `mlflow ui` opens the store.
    assert len(MlflowClient(f"sqlite:///{quote(str(stocked))}/mlflow.db").get_metric_history(run.id, "train_loss")) == 3


def test_the_default_store_reads_as_mlflow_itself_reads_it(stocked):
    store = Store.open()
    client, through_mlflow, runs = MlflowClient(store.uri), Store(store.uri), store.runs()
    client.create_run(store.prepare("digits"))  # not one of ours
    client.delete_run(runs[-1].id)
    for app in (None, "table", "absent"):
        assert store.runs(app) == through_mlflow.runs(app)
    assert store.runs() == runs[:-1]
    with store.file(runs[0], "config.yaml") as ours, through_mlflow.file(runs[0], "config.yaml") as theirs:
        assert ours.read_bytes() == theirs.read_bytes()
    with store.file(runs[0], "absent") as ours, through_mlflow.file(runs[0], "absent") as theirs:
        assert ours is theirs is None
    client.log_metric(runs[0].id, "odd", float("nan"))
    assert np.isnan(store.runs()[0].metrics["odd"])
    client.delete_experiment(store.prepare("table"))
    assert {run.app for run in store.runs()} == {"digits"}


def test_only_what_is_missing_is_trained_and_workers_change_nothing(stocked):
    sweep = "+app=digits", "model.layers=2", "model.neurons=12", *QUICK
    assert "Trials: 0 trained, 2 already done" in succeed(*sweep, "seed=0,1")
    before = named("2x12-s1")
    assert "Trials: 2 trained." in succeed(*sweep, "seed=0,1", "rerun=true", "launcher.workers=1")
    after, store = named("2x12-s1"), Store.open()
    assert after.id != before.id
    assert network_to_text(read_network(store, after)) == network_to_text(read_network(store, before))


def test_a_diverging_trial_fails_alone(workspace):
    error = fail("+app=digits", "model.neurons=6", "recipe.learning_rate=0.01,1e38", *QUICK)
    assert error.startswith("1 of 2 trials failed.\ndigits 1x6-s0: ")
    assert "diverged" in error
    runs = {run.status: run for run in stored_runs()}
    assert sorted(runs) == ["FAILED", "FINISHED"]
    assert "val_accuracy" not in runs["FAILED"].metrics
    assert fail("export", f"run={runs['FAILED'].id}").startswith(f"Run {runs['FAILED'].id} did not finish: ")


def test_two_sweeps_in_a_new_folder_both_finish_quietly(workspace):
    sweeps = [start("+app=digits", "model.neurons=6", f"seed={seed}", *QUICK) for seed in (0, 1)]
    assert [(sweep.communicate()[1], sweep.returncode) for sweep in sweeps] == [("", 0)] * 2
    assert sorted(run.name for run in stored_runs() if run.is_whole) == ["1x6-s0", "1x6-s1"]
    assert sorted(path.name for path in Path().iterdir()) == ["mlflow.db", "mlruns"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_kills_lose_nothing_and_leave_no_worker(workspace):
    sweep = ("+app=digits", "model.neurons=6", "seed=range(30)", *QUICK)
    rng = np.random.default_rng(0)
    for kind, after_runs in ((signal.SIGKILL, 0), (signal.SIGINT, 2), (signal.SIGKILL, 2)):
        outcome = interrupt(sweep, workspace, kind, after_runs, rng.uniform(0, 0.05))
        assert (outcome.was_stopped, outcome.survivors) == (True, 0)
        assert "Traceback" not in outcome.errors
        assert damage_in(workspace) == []
    succeed(*sweep)
    assert sorted(int(run.params["seed"]) for run in stored_runs() if run.is_whole) == list(range(30))

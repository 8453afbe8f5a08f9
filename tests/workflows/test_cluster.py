"""These use submitit's local executor, or with --slurm (see scripts/test-slurm) a real cluster."""

import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from bnn_sweep.tracking.store import Store
from tests.cli import QUICK, fail, start, stored_runs, succeed
from tests.servers import mlflow_server
from tests.synthesis import stand_in_vivado


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with mlflow_server("server", tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def launcher(request, server, workspace, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    return "launcher=" + ("slurm" if request.config.getoption("--slurm") else "submitit_local")


def cancel_one_job(launcher, sweep):
    while sweep.poll() is None:
        if launcher == "launcher=slurm":
            listing = subprocess.check_output(
                ["squeue", "--noheader", "--array", "--states=R", "--format=%i"], text=True
            )
            if listing:
                return subprocess.check_call(["scancel", listing.split()[0]])
        else:
            for job in psutil.Process(sweep.pid).children(recursive=True):
                if "submitit.core._submit" in job.cmdline():
                    return os.kill(job.pid, signal.SIGKILL)
        time.sleep(0.05)
    pytest.fail(f"no job started: {sweep.stderr.read()}")


def test_a_cancelled_job_is_made_up_and_vivado_jobs_follow(launcher, workspace, monkeypatch):
    Path("mine.csv").write_text(
        "a,b,y\n" + "".join(f"{i % 17},{i * 7 % 23},{i % 17 > i * 7 % 23}\n" for i in range(300))
    )
    words = "+app=table", "data.path=mine.csv", "data.label=y", "model.neurons=6", "seed=0,1", launcher, *QUICK
    sweep = start(*words)
    cancel_one_job(launcher, sweep)
    errors = sweep.communicate()[1]
    assert sweep.returncode == 1
    assert errors.startswith("error: 1 of 2 trials failed.")
    assert "was cancelled or died" in errors

    assert "Trials: 1 trained, 1 already done" in succeed(*words)
    stand_in_vivado.install(workspace, monkeypatch)
    succeed("synth", "run=all", "synth=vivado", "synth.jobs=2", launcher)
    runs = [run for run in stored_runs("table") if run.is_whole]
    assert [run.metrics["vivado_luts"] for run in runs] == [stand_in_vivado.FIGURES["luts"]] * 2

    succeed("export", "run=best", "out=circuit")
    with Store.open().file(runs[0], "rows.npz") as rows:
        assert rows is None, "a user's rows must not reach a server"
    assert not Path("mlruns/mlflow.db").exists()


def test_slurm_refuses_sqlite(workspace):
    assert "SQLite on a shared disk is not safe" in fail("+app=digits", "launcher=slurm")
    assert list(workspace.iterdir()) == []

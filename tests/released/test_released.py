"""What a released version stored still opens, whole, and answers as it did.

Each archive is a working folder as that format's release left it, with runs and network files of a made-up table.
`answers.csv` holds the table's rows, and each run's predictions under the run's ID. Never rewrite an archive.
"""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import bnn_sweep
from bnn_sweep.ir.network_file import FORMAT_VERSION
from bnn_sweep.tracking.store import RUN_FORMAT
from tests.cli import stored_runs, succeed

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def answers(request, workspace):
    with tarfile.open(request.param) as archive:
        archive.extractall(workspace, filter="data")
    return pd.read_csv("answers.csv")


def test_the_present_formats_have_an_archive():
    assert {f"format-{version}.tar.xz" for version in (FORMAT_VERSION, RUN_FORMAT)} <= {each.name for each in ARCHIVES}


def test_network_files_answer_as_they_did(answers):
    files = list(Path("networks").iterdir())
    assert len(files) == 4
    for file in files:
        assert bnn_sweep.predict(bnn_sweep.load(file), answers).tolist() == answers[file.stem].tolist()


def test_runs_are_listed_exported_and_reported(answers):
    runs = stored_runs()
    assert len(runs) == 4
    for run in runs:
        assert run.short_id in succeed("runs", f"+app={run.app}")
        succeed("export", f"run={run.id}")
        assert json.loads(Path("circuit/report.json").read_text())["test_accuracy"] == run.metrics["test_accuracy"]
        assert bnn_sweep.predict(bnn_sweep.load("circuit"), answers).tolist() == answers[run.id].tolist()
    assert "report.html" in succeed("report")

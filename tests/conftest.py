import contextlib
import os
import shutil

import pytest
from hypothesis import settings

from tests.needs import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

if SHARED.is_dir():
    os.environ.setdefault("BNN_SWEEP_DATA", str(SHARED / "data"))
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ["BNN_SWEEP_MIRROR"] = "http://127.0.0.1:9"  # no test may reach a data set's real address
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, and so an empty store of runs."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    """A working folder with dense runs of digits, and dense and truth-table runs of a table with awkward names."""
    from sklearn.datasets import load_breast_cancer

    from tests.cli import QUICK, succeed

    folder = tmp_path_factory.mktemp("stocked")
    table = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, 4, 7, 21, 22, 27, 30]]
    table.columns = ["a b", "module", "é", "*/", "=1+1", "<img src=x>", "radius (mm)", "état"]
    table.assign(état=table["état"].map({0: "<b>bad", 1: "good"})).to_csv(folder / "données $1$.csv", index=False)
    on_table = "+app=table", "data.path=données $1$.csv", "data.label=état"
    with contextlib.chdir(folder):
        succeed("+app=digits", "sweep=grid", "model.layers=1,2", "model.neurons=6,12", "seed=0,1", *QUICK)
        succeed(*on_table, "model.neurons=16", *QUICK)
        succeed(*on_table, "budget.luts=3,30", "lut.effort=0.1")
    return folder


@pytest.fixture
def stocked(stocked_folder, tmp_path, monkeypatch):
    """A copy of that folder to work in."""
    folder = shutil.copytree(stocked_folder, tmp_path / "copy 100% é", symlinks=True)
    monkeypatch.chdir(folder)
    return folder


def pytest_addoption(parser):
    parser.addoption(
        "--slurm", action="store_true", help="send the cluster tests to real Slurm: see scripts/test-slurm"
    )

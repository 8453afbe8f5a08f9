import os

import pytest
from hypothesis import settings

from tests.needs import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

if SHARED.is_dir():
    os.environ.setdefault("BNN_SWEEP_DATA", str(SHARED / "data"))
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, and so an empty store of runs."""
    monkeypatch.chdir(tmp_path)
    return tmp_path

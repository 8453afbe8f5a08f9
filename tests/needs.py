"""What a test needs from outside the project. Where it is absent the test skips, but in CI it fails."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _absent(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    if not (SHARED / relative).exists():
        _absent(f"needs ../shared/{relative}")
    return SHARED / relative


def program(name):
    return shutil.which(name) or _absent(f"needs {name} on PATH")


def module(name):
    if importlib.util.find_spec(name) is None:
        _absent(f"needs the Python package {name}")

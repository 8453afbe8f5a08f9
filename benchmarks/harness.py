"""Running a command as a user does, and printing what was measured."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gb: float  # of the process and its children together, sampled
    output: str


def python(*arguments: object) -> Measured:
    """Run Python in the working folder, with every core."""
    kept = {key: value for key, value in os.environ.items() if not key.endswith("_THREADS")}
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)], env=kept | {"PYTHONPATH": str(ROOT)}, stdout=output
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
                process.wait(0.1)
        seconds = time.perf_counter() - start
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Measured(seconds, peak / 1e9, output.read())


def command(*words: object) -> Measured:
    return python("-m", "bnn_sweep", *words)


@contextlib.contextmanager
def empty_folder() -> Iterator[Path]:
    """Work in a new folder, with a store of its own."""
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["BNN_SWEEP_DATA"] = str(Path(os.environ.get("BNN_SWEEP_DATA", SHARED / "data")).resolve())
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        yield Path(name)


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    titles = list(headings)
    for row in itertools.chain([titles, ["---"] * len(titles)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

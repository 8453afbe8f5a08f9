"""Stop a sweep at seeded random moments, and see that nothing is lost, half written or left running.

python -m benchmarks.kills [KILLS]
"""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import command, empty_folder, print_table
from bnn_sweep.support.errors import UserError
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.run_files import read_evaluation, read_network, read_rows

TRIALS = 60
SWEEP = ("+app=digits", "model.neurons=8", f"seed=range({TRIALS})", "recipe.epochs=3", "recipe.min_steps=150")
COMMAND = (sys.executable, "-m", "bnn_sweep")
KILLS_PER_FOLDER = 10


@dataclass(frozen=True)
class Interruption:
    was_stopped: bool
    survivors: int
    errors: str


def interrupt(words: Sequence[str], folder: Path, kind: int, after_runs: int, delay_s: float) -> Interruption:
    """Signal a sweep `delay_s` after the store's folder is there and has gained `after_runs` runs."""
    wanted = _run_count(folder) + after_runs
    with tempfile.TemporaryFile("w+") as errors:
        sweep = subprocess.Popen(
            [*COMMAND, *words],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell would have it ignored
        )
        while sweep.poll() is None and not ((folder / "mlruns").exists() and _run_count(folder) >= wanted):
            time.sleep(0.02)
        time.sleep(delay_s)
        if sweep.poll() is None:
            # A terminal sends Ctrl-C to the whole group, but `kill -9` reaches the one process.
            (os.killpg if kind == signal.SIGINT else os.kill)(sweep.pid, kind)
        was_stopped = sweep.wait() in (-kind, 128 + kind)
        deadline = time.monotonic() + 10
        while (survivors := _members(sweep.pid)) and time.monotonic() < deadline:
            time.sleep(0.1)
        for survivor in survivors:
            survivor.kill()
        errors.seek(0)
        return Interruption(was_stopped, len(survivors), errors.read())


def damage_in(folder: Path) -> list[str]:
    """What is wrong with the runs that count as finished."""
    if not (folder / "mlruns/mlflow.db").exists():
        return []
    faults = []
    with contextlib.chdir(folder):
        store = Store.open()
        for run in filter(lambda run: run.is_whole, store.runs()):
            try:
                rows, evaluation = read_rows(store, run, read_network(store, run)), read_evaluation(store, run)
                if rows is None or evaluation is None or "test_accuracy" not in run.metrics:
                    faults.append(f"Run {run.id} is not whole.")
            except UserError as error:
                faults.append(str(error))
    return faults


def _run_count(folder: Path) -> int:
    if not (database := folder / "mlruns/mlflow.db").exists():
        return 0
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection:
        return connection.execute("SELECT count(*) FROM runs").fetchone()[0]


def _members(session: int) -> list[psutil.Process]:
    members = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                members.append(process)
    return members


def main(kills: int = 50) -> None:
    rng, tally = np.random.default_rng(0), Counter[str]()
    for first in range(0, kills, KILLS_PER_FOLDER):
        with empty_folder() as folder:
            for number in range(first, min(kills, first + KILLS_PER_FOLDER)):
                kind = rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
                # The first ones fall while the store is made and the workers start, the rest among the trials.
                moment = (0, rng.uniform(0, 1 + number - first)) if number - first < 4 else (1, rng.uniform(0, 0.15))
                outcome = interrupt(SWEEP, folder, kind, *moment)
                tally[f"stopped by {signal.Signals(kind).name}"] += outcome.was_stopped
                tally["processes left running"] += outcome.survivors
                tally["tracebacks"] += "Traceback" in outcome.errors
                tally["finished runs that were not whole"] += len(damage_in(folder))
            command(*SWEEP)
            runs = Store.open().runs()
            seeds = [run.params["seed"] for run in runs if run.is_whole]
            tally["runs cut off while being written, and so never used"] += len(runs) - len(seeds)
            tally["trials missing after one more sweep"] += TRIALS - len(set(seeds))
            tally["trials recorded twice"] += len(seeds) - len(set(seeds))
    print_table(["outcome", "count"], tally.items())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

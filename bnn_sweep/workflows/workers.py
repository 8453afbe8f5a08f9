"""Running tasks in single-threaded worker processes, so that no result depends on how many there are."""

import multiprocessing
import os
import pickle
import shutil
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from bnn_sweep.support.collector import collect_less
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import Advance, hide_progress
from bnn_sweep.support.tools import kill_tree
from bnn_sweep.workflows.launcher import Launcher, Result, Work, attempt

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS",
     "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"),
    "1",
)  # fmt: skip
WORKER_BYTES, COPIES_OF_DATA = 1 << 30, 3

_worker: dict[str, Any] = {}


def run_tasks(
    launcher: Launcher, work: Work[Result], shared: Any, tasks: Sequence[Any], advance: Advance
) -> list[Result | UserError]:
    context = multiprocessing.get_context("spawn")
    fractions = context.RawArray("d", len(tasks))
    with TemporaryDirectory() as folder:
        # Through a file, workers start side by side; a pipe would make each wait for the one before.
        parcel = Path(folder, "shared.pickle")
        with parcel.open("wb") as file:
            pickle.dump((work, shared), file, pickle.HIGHEST_PROTOCOL)
        workers = min(len(tasks), launcher.workers or _workers_that_fit(parcel.stat().st_size))
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(workers, context, _start_worker, (parcel, fractions))
        try:
            futures = [pool.submit(_run_task, index, task) for index, task in enumerate(tasks)]
            shown = 0.0
            while wait(futures, timeout=0.2).not_done:
                done = sum(1.0 if future.done() else fractions[index] for index, future in enumerate(futures))
                advance(done - shown)
                shown = done
        finally:
            # Workers hold nothing, and unloading their frameworks in order would take a second.
            for worker in set(multiprocessing.active_children()) - others:
                kill_tree(worker.pid)  # type: ignore[arg-type]
            pool.shutdown(cancel_futures=True)
    return [_outcome(future) for future in futures]


def _workers_that_fit(shared_bytes: int) -> int:
    from joblib import cpu_count  # unlike the standard library's, it knows a container's quota

    room = psutil.virtual_memory().available // (WORKER_BYTES + COPIES_OF_DATA * shared_bytes)
    return max(1, min(cpu_count(), room))


def _outcome(future: Future[Result]) -> Result | UserError:
    try:
        return future.result()
    except BrokenProcessPool:
        return UserError("A worker was killed, perhaps for want of memory. Run the command again to make this up.")


def _start_worker(parcel: Path, fractions: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_end_with_parent, args=(parcel,), daemon=True).start()
    collect_less()
    hide_progress()
    use_one_thread()
    with parcel.open("rb") as file:
        _worker["work"], _worker["shared"] = pickle.load(file)
    _worker["fractions"] = fractions


def use_one_thread() -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)


def _end_with_parent(parcel: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(parcel.parent, ignore_errors=True)
        kill_tree(os.getpid())


def _run_task(index: int, task: Any) -> Any:
    def advance(amount: float) -> None:
        _worker["fractions"][index] += amount

    return attempt(_worker["work"], _worker["shared"], task, advance)

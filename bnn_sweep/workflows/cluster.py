"""Running tasks as Slurm jobs, through submitit."""

import logging
import pickle
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError

from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import Advance
from bnn_sweep.support.tools import Tool, run_tool
from bnn_sweep.workflows.launcher import Launcher, Result, Work, attempt
from bnn_sweep.workflows.workers import use_one_thread

FOLDER = Path("mlruns/slurm")
POLL_S, SLOWEST_POLL_S = 1.0, 30.0
SHARED_DISK_LAG_S = 10
SBATCH, SQUEUE = (Tool(name, "Run this on a node of the Slurm cluster") for name in ("sbatch", "squeue"))


def run_tasks(
    launcher: Launcher, work: Work[Result], shared: Any, tasks: Sequence[Any], advance: Advance
) -> list[Result | UserError]:
    if on_slurm := launcher.name == "slurm":
        SBATCH.require()
    logging.getLogger("submitit").setLevel(logging.CRITICAL)
    FOLDER.mkdir(parents=True, exist_ok=True)
    parcel = Path(mkdtemp(dir=FOLDER)).absolute() / "shared.pickle"
    parcel.write_bytes(pickle.dumps((work, shared), pickle.HIGHEST_PROTOCOL))
    waiting: list[submitit.Job[Any]] = []
    start = time.monotonic()
    try:
        jobs = waiting = _submit(launcher, parcel, tasks)
        while waiting:
            time.sleep(min(POLL_S + (time.monotonic() - start) / 20, SLOWEST_POLL_S))
            still = _queued(waiting) if on_slurm else [job for job in waiting if not job.done()]
            advance(len(waiting) - len(still))
            waiting = still
    finally:
        for job in waiting:
            job.cancel(check=False)
        parcel.unlink()
    deadline = time.monotonic() + SHARED_DISK_LAG_S
    while time.monotonic() < deadline and not all(job.paths.result_pickle.exists() for job in jobs):
        time.sleep(POLL_S)
    return [_outcome(job) for job in jobs]


def _submit(launcher: Launcher, parcel: Path, tasks: Sequence[Any]) -> list[submitit.Job[Any]]:
    executor = submitit.AutoExecutor(parcel.parent, cluster="slurm" if launcher.name == "slurm" else "local")
    settings = {
        "name": "bnn-sweep",
        "timeout_min": launcher.time_limit_min,
        "cpus_per_task": launcher.cpus,
        "mem_gb": launcher.memory_gb,
        "slurm_partition": launcher.partition,
        "slurm_account": launcher.account,
        "slurm_array_parallelism": launcher.workers or len(tasks),
    }
    executor.update_parameters(**{key: value for key, value in settings.items() if value is not None})
    try:
        return executor.map_array(_run_task, [parcel] * len(tasks), tasks)
    except FailedJobError as error:
        raise UserError(f"Slurm refused the jobs: {' '.join(str(error).split())}") from None


def _queued(jobs: list[submitit.Job[Any]]) -> list[submitit.Job[Any]]:
    """Ask squeue, since submitit's own way never sees a job end on a cluster without accounting."""
    listing = run_tool([SQUEUE.require(), "--me", "--all", "--array", "--noheader", "--format=%i"], Path.cwd())
    if listing.returncode:  # the controller is busy or restarting
        return [job for job in jobs if not job.paths.result_pickle.exists()]
    queued = set(listing.stdout.split())
    return [job for job in jobs if job.job_id in queued]


def _outcome(job: submitit.Job[Result]) -> Result | UserError:
    job.paths.submitted_pickle.unlink(missing_ok=True)
    with suppress(UncompletedJobError):
        if job.paths.result_pickle.exists():  # without it, submitit would wait for ever
            return job.results()[0]
    return UserError(f"Job {job.job_id} was cancelled or died. Its log is in {job.paths.folder}.")


def _run_task(parcel: Path, task: Any) -> Any:
    use_one_thread()
    work, shared = pickle.loads(parcel.read_bytes())
    return attempt(work, shared, task, lambda amount: None)

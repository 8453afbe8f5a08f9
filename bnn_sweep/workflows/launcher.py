"""Where a list of tasks runs: in worker processes here, or on a cluster."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from bnn_sweep.support.errors import UserError, as_user_error, require
from bnn_sweep.support.progress import Advance, progress

Result = TypeVar("Result")
# Takes what the tasks share, one task, and a function to report fractions of that task done.
Work = Callable[[Any, Any, Advance], Result]


@dataclass(frozen=True)
class Launcher:
    name: Literal["local", "slurm", "submitit_local"] = "local"
    workers: int | None = None  # tasks at a time: one for each core here, or all of them on Slurm
    partition: str | None = None
    account: str | None = None
    time_limit_min: int = 240
    memory_gb: int | None = None
    cpus: int = 1

    def __post_init__(self) -> None:
        for key in ("workers", "time_limit_min", "memory_gb", "cpus"):
            value = getattr(self, key)
            require(value is None or value >= 1, f"launcher.{key} must be at least 1, not {value}.")

    def require_safe_store(self) -> None:
        require(
            self.name != "slurm" or os.environ.get("MLFLOW_TRACKING_URI", "").startswith(("http://", "https://")),
            "launcher=slurm needs an MLflow server as its store, because SQLite on a shared disk is not safe. "
            "On a host that the nodes can reach, start:\n"
            "    mlflow server --host HOST --port 5000 --allowed-hosts HOST:5000\n"
            "Then set MLFLOW_TRACKING_URI=http://HOST:5000 here.",
        )

    def run(self, work: Work[Result], shared: Any, tasks: Sequence[Any], description: str) -> list[Result | UserError]:
        """Return each task's result, or its error: one failure does not stop the others."""
        if not tasks:
            return []
        if self.name == "local":
            from bnn_sweep.workflows.workers import run_tasks
        else:
            from bnn_sweep.workflows.cluster import run_tasks
        with progress(description, len(tasks)) as advance:
            return run_tasks(self, work, shared, tasks, advance)


def attempt(work: Work[Result], shared: Any, task: Any, advance: Advance) -> Result | UserError:
    try:
        return work(shared, task, advance)
    except (UserError, OSError, MemoryError) as error:
        return as_user_error(error)

"""A sweep: the trials that the store does not hold yet, run and recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from bnn_sweep.data.dataset import Problem
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.larq_import import require_larq
from bnn_sweep.support.progress import console
from bnn_sweep.tracking.run import TRIAL, Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.launcher import Launcher
from bnn_sweep.workflows.trial import Bench, Trial, run_trial


@dataclass
class SweepResult:
    trained: list[Run] = field(default_factory=list)
    reused: list[Run] = field(default_factory=list)
    failed: list[tuple[str, UserError]] = field(default_factory=list)


def run_sweep(name: str, trials: Sequence[Trial], launcher: Launcher, rerun: bool = False) -> SweepResult:
    """In the sweep named `frontier`, each trial stands for a search over sizes and settings."""
    launcher.require_safe_store()
    if any(trial.method.backend == "larq" for trial in trials):
        require_larq()
    sweep, result = f"{name} {datetime.now():%Y-%m-%d %H:%M:%S}", SweepResult()
    for app, data in dict.fromkeys((trial.app, trial.data) for trial in trials):
        dataset = load_dataset(data)
        console.print(dataset.summary, end="\n\n")
        store = Store.open(create=True)
        store.prepare(app)
        chosen = [trial for trial in trials if (trial.app, trial.data) == (app, data)]
        if name == "frontier":
            chosen = [each for trial in chosen for each in _frontier(trial, dataset.problem)]
        missing = {trial.key(dataset): trial for trial in chosen}
        for run in store.runs(app):
            if run.tags.get(TRIAL) in missing and run.status == "RUNNING":
                store.mark_killed(run)
            elif run.tags.get(TRIAL) in missing and run.is_whole and not rerun:
                del missing[run.tags[TRIAL]]
                result.reused.append(run)
        # The largest go first, so that no core is left with one long trial at the end.
        tasks = sorted(missing.values(), key=_size, reverse=True)
        outcomes = launcher.run(run_trial, Bench(dataset, store, sweep), tasks, f"Training on {app}")
        for trial, outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, UserError):
                result.failed.append((f"{app} {trial.name}", outcome))
            else:
                result.trained.append(outcome)
    return result


def _frontier(trial: Trial, problem: Problem) -> list[Trial]:
    from bnn_sweep.training.lut.plan import plan_frontier

    plan = plan_frontier(problem, trial.method.lut, trial.method.budget)
    return [replace(trial, method=replace(trial.method, lut=lut, budget=budget)) for lut, budget in plan]


def _size(trial: Trial) -> int:
    method = trial.method
    return method.budget.luts or 0 if method.backend == "lut" else method.model.layers * method.model.neurons

"""The default command: train and record."""

from pathlib import Path

from bnn_sweep.commands.composing import choices
from bnn_sweep.commands.request import Request
from bnn_sweep.commands.terminal import show_next, show_runs
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.progress import console
from bnn_sweep.tracking.comparing import grouped, ranked
from bnn_sweep.workflows.selection import Among
from bnn_sweep.workflows.sweep import SweepResult, run_sweep
from bnn_sweep.workflows.trial import Trial

BACKEND_GROUPS = {"model", "recipe", "lut"}


def main(request: Request) -> None:
    config = request.config
    require(config.app, f"Say what to train on with +app=NAME. Choose from {', '.join(choices('app'))}.")
    trials = [Trial(each.app or "", each.data, each.method) for each in request.configs]
    _require_keys_are_read(request, trials)
    result = run_sweep(config.sweep.name, trials, config.launcher, config.rerun)

    runs = [*result.trained, *result.reused]
    show_runs(runs, config.limit)
    console.print(_tally(result))
    if runs and config.sweep.draw_figures:
        from bnn_sweep.commands.figures import draw

        draw(Among(), Path("figures"))
    if result.failed:
        causes = grouped(result.failed, lambda failure: str(failure[1]))
        lines = [f"{', '.join(name for name, _ in failures)}: {cause}" for cause, failures in causes.items()]
        raise UserError(f"{len(result.failed)} of {len(runs) + len(result.failed)} trials failed.\n" + "\n".join(lines))
    best = ranked(run for run in runs if (run.app, run.data) == (runs[0].app, runs[0].data))[0]
    show_next("export", f"run={best.short_id}", "out=circuit")


def _require_keys_are_read(request: Request, trials: list[Trial]) -> None:
    read = {group for trial in trials for group in trial.method.options}
    for key in request.typed:
        group = key.partition(".")[0]
        require(
            group in read or group not in BACKEND_GROUPS,
            f"backend={trials[0].method.backend} does not read {key}. "
            + ("Add backend=lut." if group == "lut" else "Its keys are lut.* and budget.*."),
        )


def _tally(result: SweepResult) -> str:
    parts = [f"{len(result.trained)} trained"]
    if result.reused:
        parts.append(f"{len(result.reused)} already done (rerun=true trains them again)")
    if result.failed:
        parts.append(f"{len(result.failed)} failed")
    return "Trials: " + ", ".join(parts) + ". `mlflow ui` shows them."

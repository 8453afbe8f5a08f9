"""Which runs `run=` means."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bnn_sweep.ir.names import fold
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.tracking.comparing import data_name, method_names, ranked
from bnn_sweep.tracking.run import ERROR, Run

MIN_PREFIX = 4


@dataclass(frozen=True)
class Among:
    """The runs of an app, or of all apps, that have these parameters."""

    app: str | None = None
    params: Mapping[str, str] = field(default_factory=dict)

    def whole(self, runs: Iterable[Run]) -> list[Run]:
        """The finished ones; there is at least one."""
        wanted = self.params.items()
        found = [
            run
            for run in runs
            if run.is_whole
            and self.app in (None, run.app)
            and all(fold(run.params.get(key, "")) == fold(value) for key, value in wanted)
        ]
        keys = [f"+app={self.app}"] * bool(self.app) + [f"{key}={value}" for key, value in wanted]
        require(found or keys, "There are no finished runs. Train some first, as with: bnn-sweep +app=digits")
        require(found, f"There are no finished runs with {' '.join(keys)}. `bnn-sweep runs` lists the others.")
        return found


@dataclass(frozen=True)
class Best:
    run: Run
    reason: str


def find_run(runs: Sequence[Run], name: str) -> Run:
    """The run whose ID is `name`, or starts with it."""
    found = [run for run in runs if len(name) >= MIN_PREFIX and run.id.startswith(name.lower())]
    require(found, f'There is no run "{name}". `bnn-sweep runs` lists them, and run=best picks one.')
    require(len(found) == 1, f'{len(found)} runs start with "{name}". Give more of the ID.')
    run = found[0]
    require(run.is_whole, f"Run {name} did not finish: {run.tags.get(ERROR, 'it was cut off.')} Choose another.")
    return run


def best_run(runs: Sequence[Run], fits: Callable[[Run], bool] | None = None) -> Best | None:
    """The highest-ranked trial that fits. `runs` are newest first, and the newest trial's data is what counts."""
    trials = [run for run in runs if run.is_trial]
    require(trials, "run=best chooses among trials, and there are only imported networks. Give a run's ID.")
    apps = sorted({run.app for run in trials})
    if len(apps) > 1:
        raise UserError(f"Several apps have runs: {', '.join(apps)}. Say which, as with +app={trials[0].app}.")
    rivals = [run for run in trials if run.data == trials[0].data]
    winner = next((run for run in ranked(rivals) if fits is None or fits(run)), None)
    if winner is None:
        return None

    names = method_names(rivals)
    methods = sorted(set(names.values()))
    reason = (
        f"Chose run {winner.id} ({winner.app} {winner.name}, {names[winner.id]}).\n"
        f"Of {_runs(len(rivals))} it has the highest selection score{' within the limits' * (fits is not None)}, "
        f"{winner.score:.2%}, "
        f"with validation accuracy {winner.metrics['val_accuracy']:.2%}. Test rows played no part."
    )
    if len(methods) > 1:
        reason += f"\nThose runs mix backends or recipes ({'; '.join(methods)}). Narrow them with backend= or recipe=."
    if left_out := len(trials) - len(rivals):
        reason += f"\nLeft out {_runs(left_out)} on other data than the latest ({data_name(winner)})."
    return Best(winner, reason)


def _runs(count: int) -> str:
    return f"{count} run{'s' * (count != 1)}"

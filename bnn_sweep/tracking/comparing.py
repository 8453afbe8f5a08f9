"""Ordering runs, and telling apart those that must not be mixed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import prod
from typing import TypeVar

from bnn_sweep.tracking.run import TRIAL, Run

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

METHOD_KEYS = "recipe.", "lut.effort", "lut.rows", "lut.teacher", "lut.voters"  # a run's name has the other lut keys


def ranked(runs: Iterable[Run]) -> list[Run]:
    """Best first. A tie goes to the smaller network."""

    def order(run: Run) -> tuple[float, bool, float, str]:
        size = prod(run.shape) if run.shape else run.metrics.get("compiled_luts", 0)
        return -run.score, bool(run.shape), size, run.tags.get(TRIAL, "")

    return sorted(runs, key=order)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def without_repeats(runs: Iterable[Run], worth: Callable[[Run], float] = lambda run: 0) -> list[Run]:
    """Of trials with the same data and parameters, the first of most worth. A store lists the newest first."""

    def identity(run: Run) -> Hashable:
        settings = frozenset(pair for pair in run.params.items() if not pair[0].startswith("data."))
        return (run.data, settings) if run.is_trial else run.id

    return [max(same, key=worth) for same in grouped(runs, identity).values()]


def method_names(runs: Sequence[Run]) -> dict[str, str]:
    """Each run's backend and recipe, by run ID, with the settings in which runs of the same ones differ."""
    names = {}
    for (backend, recipe), alike in grouped(runs, lambda run: (run.backend, run.params.get("recipe"))).items():
        keys = sorted({key for run in alike for key in run.params if key.startswith(METHOD_KEYS)})
        differing = [key for key in keys if len({run.params.get(key) for run in alike}) > 1]
        for run in alike:
            changes = [f"{key.partition('.')[2]}={run.params.get(key)}" for key in differing]
            names[run.id] = " ".join(filter(None, [backend, recipe, *changes]))
    return names


def data_name(run: Run) -> str:
    """A few words that tell one data set from another."""
    source = run.params.get("data.path") or run.params.get("data.train")
    file = [source.replace("\\", "/").rpartition("/")[2]] if source else []
    rows = [f"{int(run.params['rows.total']):,} rows"] if "rows.total" in run.params else []
    return ", ".join([*file, *rows, f"data {run.data[:8]}"]) if run.data else "no data"

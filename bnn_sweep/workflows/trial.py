"""One trial: train, score and record."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from bnn_sweep.data.dataset import Dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.digests import digest
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import Advance
from bnn_sweep.tracking.run import CONFIG_FILE, DATA, ERROR, KIND, SWEEP, TRIAL, Record, Run
from bnn_sweep.tracking.store import Store, now_ms
from bnn_sweep.training.method import Method
from bnn_sweep.workflows.costs import compiled_figures, compiler_tags
from bnn_sweep.workflows.run_files import files_to_store
from bnn_sweep.workflows.scoring import score


@dataclass(frozen=True)
class Trial:
    app: str
    data: DataSpec
    method: Method

    @property
    def name(self) -> str:
        method = self.method
        if method.backend != "lut":
            shape = f"{method.model.layers}x{method.model.neurons}"
        else:
            lut, budget = method.lut, method.budget
            settings = {"{}": budget.luts, "{:g}ns": budget.delay_ns, "depth{}": lut.depth, "noise{:g}": lut.noise}
            shape = "-".join(["lut", *(form.format(value) for form, value in settings.items() if value is not None)])
        return f"{shape}-s{method.seed}"

    def key(self, dataset: Dataset) -> str:
        """Equal for two trials only if they give the same run."""
        problem, method = dataset.problem, self.method
        data = dataset.fingerprint, problem.encoder.to_json(), problem.classes, problem.balanced, dataset.positive
        return digest(self.app, method.settings, method.code_version, data)


@dataclass(frozen=True)
class Bench:
    """What the trials of one data set share."""

    dataset: Dataset
    store: Store
    sweep: str


def run_trial(bench: Bench, trial: Trial, advance: Advance) -> Run:
    """A trial that cannot finish is recorded as failed, and its error is raised."""
    dataset, blank = bench.dataset, _blank_record(bench, trial)
    try:
        start = time.perf_counter()
        trained = trial.method.train(dataset.problem, advance)
        seconds = time.perf_counter() - start
    except UserError as error:
        bench.store.add(replace(blank, tags={**blank.tags, ERROR: str(error)}))
        raise
    metrics, evaluation = score(trained.network, dataset)
    metrics |= {**trained.metrics, "train_seconds": seconds}
    if trained.selection_score is not None:
        metrics["selection_score"] = trained.selection_score
    tags = blank.tags
    if trial.method.backend == "lut":
        metrics, tags = metrics | compiled_figures(trained.network), tags | compiler_tags()
    files = blank.files | files_to_store(bench.store, trained.network, dataset, evaluation)
    return bench.store.add(replace(blank, metrics=metrics, tags=tags, curves=trained.curves, files=files))


def flat_params(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Dotted keys, as they are typed. A group's name stands under the group's own key, and unset keys are left out."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flat_params(value, f"{prefix}{key}.")
        elif value not in (None, [], ()):
            text = "[" + ",".join(map(str, value)) + "]" if isinstance(value, list | tuple) else str(value)
            yield (prefix[:-1] if prefix and key == "name" else prefix + key), text


def _blank_record(bench: Bench, trial: Trial) -> Record:
    dataset, problem = bench.dataset, bench.dataset.problem
    config = _plain({"app": trial.app, **trial.method.settings, "data": asdict(trial.data)})
    rows = {"train": len(problem.train), "valid": len(problem.valid), "test": len(dataset.test)}
    sizes = {"rows": {"total": sum(rows.values()), **rows}, "input_bits": problem.encoder.width}
    params = dict(flat_params({**config, **sizes, "balanced": problem.balanced}))
    tags = {KIND: "trial", SWEEP: bench.sweep, TRIAL: trial.key(dataset), DATA: dataset.fingerprint}
    files = {CONFIG_FILE: yaml.safe_dump(config, allow_unicode=True, sort_keys=False).encode()}
    return Record(trial.app, trial.name, now_ms(), params, tags, files=files)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path) else value

"""Reading and writing runs. MLflow is slow to import, so that waits until it is needed."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from bnn_sweep.support.errors import UserError, require
from bnn_sweep.tracking import local
from bnn_sweep.tracking.run import ERROR, PRODUCT, Record, Run

RUN_FORMAT = "1"
PAGE = 5_000
OPEN_ON_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # or the UI opens on its page for traces


@dataclass(frozen=True)
class Store:
    uri: str
    database: Path | None = None  # set for the default store

    @classmethod
    def open(cls, create: bool = False) -> Self:
        """The store that MLFLOW_TRACKING_URI names, or else the working folder's."""
        if uri := os.environ.get("MLFLOW_TRACKING_URI"):
            return cls(uri)
        database = local.DATABASE.absolute()
        store = cls(local.sqlite_uri(database), database)
        require(
            create or database.exists(),
            f"There are no runs in {Path.cwd()}. Train some first, as with: bnn-sweep +app=digits",
        )
        with store._explained():
            if create:
                local.create_database(database)
            local.follow_move(database)
        return store

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.uri, self.database)

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def is_on_this_machine(self) -> bool:
        return self.uri.startswith("sqlite:")

    def runs(self, app: str | None = None) -> list[Run]:
        """Our runs, newest first, whatever their status."""
        with self._explained():
            if self.database:
                return [self._run(*row) for row in local.read_runs(self.database, app)]
            apps = {each.experiment_id: each.name for each in self._client.search_experiments(max_results=PAGE)}
            wanted = [experiment for experiment, name in apps.items() if app in (None, name)]
            runs: list[Run] = []
            token = None
            while wanted:
                page = self._client.search_runs(wanted, f"tags.{PRODUCT} != ''", max_results=PAGE, page_token=token)
                runs += [self._run_of(each, apps[each.info.experiment_id]) for each in page]
                if not (token := page.token):
                    break
            return runs

    def prepare(self, app: str) -> str:
        """Make the app's experiment if it is not there, and return its ID."""
        with self._explained():
            if (experiment := self._client.get_experiment_by_name(app)) is None:
                location = self.database and local.artifact_location(self.database, app)
                try:
                    return self._client.create_experiment(app, location, OPEN_ON_RUNS)
                except _failures():  # another sweep may have been quicker
                    if (experiment := self._client.get_experiment_by_name(app)) is None:
                        raise
        require(
            experiment.lifecycle_stage == "active",
            f'The MLflow experiment "{app}" is deleted. Bring it back with: '
            f"mlflow experiments restore -x {experiment.experiment_id}",
        )
        return experiment.experiment_id

    def add(self, record: Record) -> Run:
        """Store a new run. Its status is set last, so a run that is cut off never counts as whole."""
        from mlflow.entities import Param

        tags = {PRODUCT: RUN_FORMAT, **record.tags}
        experiment = self.prepare(record.app)
        with self._explained():
            run_id = self._client.create_run(experiment, record.started_ms, tags, record.name).info.run_id
            self._add_files(run_id, record.files)
            steps = [(key, value, step) for key, curve in record.curves.items() for step, value in enumerate(curve, 1)]
            steps += [(key, value, 0) for key, value in record.metrics.items()]
            self._client.log_batch(run_id, _metrics(steps), [Param(*pair) for pair in record.params.items()])
            self._client.set_terminated(run_id, "FAILED" if ERROR in tags else "FINISHED")
            return self._run_of(self._client.get_run(run_id), record.app)

    def amend(
        self, run_id: str, metrics: Mapping[str, float], tags: Mapping[str, str], files: Mapping[str, bytes] = {}
    ) -> None:
        from mlflow.entities import RunTag

        with self._explained():
            self._add_files(run_id, files)
            steps = [(key, value, 0) for key, value in metrics.items()]
            self._client.log_batch(run_id, _metrics(steps), tags=[RunTag(*pair) for pair in tags.items()])

    def mark_killed(self, run: Run) -> None:
        with self._explained():
            self._client.set_terminated(run.id, "KILLED")

    @contextmanager
    def file(self, run: Run, name: str) -> Iterator[Path | None]:
        """Yield one of a run's files to read, or None if it has no such file."""
        with TemporaryDirectory() as scratch:
            with self._explained():
                folder = self.database and local.artifact_folder(self.database, run.id)
                if not folder and any(each.path == name for each in self._client.list_artifacts(run.id)):
                    self._client.download_artifacts(run.id, name, scratch)
            path = Path(folder or scratch, name)
            yield path if path.exists() else None

    @cached_property
    def _client(self) -> Any:
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    @property
    def _public_uri(self) -> str:
        return re.sub(r"(?<=://)[^/]*@", "", self.uri).rstrip("/")

    def _run_of(self, stored: Any, app: str) -> Run:
        info, data = stored.info, stored.data
        about = info.run_id, info.run_name, app, info.status, info.start_time, info.experiment_id
        return self._run(*about, data.params, data.metrics, data.tags)

    def _run(self, run_id: str, name: str, app: str, status: str, started_ms: int, experiment: str, *data: Any) -> Run:
        site = self._public_uri if self.is_server else "http://127.0.0.1:5000"
        run = Run(run_id, name, app, status, started_ms, f"{site}/#/experiments/{experiment}/runs/{run_id}", *data)
        require(run.tags[PRODUCT] == RUN_FORMAT, f"Run {run_id} needs a newer bnn-sweep.")
        return run

    def _add_files(self, run_id: str, files: Mapping[str, bytes]) -> None:
        if not files:
            return
        with TemporaryDirectory() as folder:
            for name, content in files.items():
                (path := Path(folder, name)).parent.mkdir(exist_ok=True)
                path.write_bytes(content)
            self._client.log_artifacts(run_id, folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _failures() as error:
            cause = _cause(error).replace(self.uri.rstrip("/"), self._public_uri)
            remedy = "" if self.database else " Check MLFLOW_TRACKING_URI, or unset it to keep runs in ./mlruns."
            place = self.database or self._public_uri
            raise UserError(f"The store of runs at {place} failed: {cause}.{remedy}") from error


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def _failures() -> tuple[type[Exception], ...]:
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    return MlflowException, SQLAlchemyError, sqlite3.Error, OSError


def _cause(error: BaseException) -> str:
    """MLflow wraps the words that matter, such as "disk is full", in a page about its own workings."""
    import requests

    if isinstance(inner := error.__context__, requests.ConnectionError):
        return "no server answers there"
    return str(getattr(inner, "orig", None) or error).strip().partition("\n")[0].rstrip(".")


def _metrics(steps: list[tuple[str, float, int]]) -> list[Any]:
    from mlflow.entities import Metric

    now = now_ms()
    return [Metric(key, float(value), now, step) for key, value, step in steps]

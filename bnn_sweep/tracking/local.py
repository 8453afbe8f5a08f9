"""The default store: a SQLite file and its artifacts, in `mlruns/` under the working folder.

MLflow does all the writing. Reading goes straight to its tables, since importing MLflow takes seconds.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from math import nan
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from filelock import FileLock

from bnn_sweep.support.files import staged_file
from bnn_sweep.tracking.run import PRODUCT

DATABASE = Path("mlruns/mlflow.db")
OUR_RUNS = """
    SELECT run_uuid, runs.name, experiments.name, status, start_time, experiment_id
    FROM runs JOIN experiments USING (experiment_id)
    WHERE runs.lifecycle_stage = 'active' AND experiments.lifecycle_stage = 'active'
        AND experiments.name = coalesce(?, experiments.name) AND run_uuid IN (SELECT run_uuid FROM tags WHERE key = ?)
    ORDER BY start_time DESC, run_uuid
"""


def sqlite_uri(database: Path) -> str:
    return "sqlite:///" + database.absolute().as_posix().replace("%", "%25").replace("?", "%3F")


def create_database(database: Path) -> None:
    """Build it aside and move it in whole, so that neither a kill nor a second sweep meets half a schema."""
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)  # where MLflow was imported before us
    database.parent.mkdir(exist_ok=True)
    with FileLock(database.with_suffix(".lock")):
        if not database.exists():
            from mlflow import MlflowClient

            with staged_file(database) as draft:
                MlflowClient(sqlite_uri(draft)).search_experiments()
    # A bare `mlflow ui` opens ./mlflow.db.
    with suppress(OSError):
        (database.parent.parent / database.name).symlink_to(DATABASE)


def artifact_location(database: Path, app: str) -> str:
    return (database.parent / "artifacts" / app).absolute().as_uri()


def follow_move(database: Path) -> None:
    """MLflow stores absolute paths to artifacts: point them at the folder's present place."""
    with _connected(database) as connection:
        experiments = connection.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall()
        for experiment, old in experiments:
            _, marker, app = old.rpartition("/mlruns/artifacts/")
            if marker and old != (new := f"{artifact_location(database, '')}/{app}"):
                connection.execute(
                    "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts' WHERE experiment_id = ?",
                    (new, experiment),
                )
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?", (new, experiment)
                )


def read_runs(database: Path, app: str | None) -> list[tuple[Any, ...]]:
    """What `OUR_RUNS` selects of each run, and then its params, metrics and tags."""
    with _connected(database) as connection:
        connection.execute("BEGIN")  # so that all tables are read at one moment
        rows = connection.execute(OUR_RUNS, (app, PRODUCT)).fetchall()
        found: dict[str, tuple[dict[str, Any], ...]] = {row[0]: ({}, {}, {}) for row in rows}
        columns = "value FROM params", "CASE WHEN NOT is_nan THEN value END FROM latest_metrics", "value FROM tags"
        for index, column in enumerate(columns):
            for run_id, key, value in connection.execute(f"SELECT run_uuid, key, {column}"):
                if run_id in found:
                    found[run_id][index][key] = nan if value is None else value
    return [(*row, *found[row[0]]) for row in rows]


def artifact_folder(database: Path, run_id: str) -> Path | None:
    """None where the run's files are not plain ones on this machine."""
    with _connected(database) as connection:
        [uri] = connection.execute("SELECT artifact_uri FROM runs WHERE run_uuid = ?", (run_id,)).fetchone()
    return Path(url2pathname(urlsplit(uri).path)) if uri.startswith("file:///") else None


@contextmanager
def _connected(database: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        yield connection

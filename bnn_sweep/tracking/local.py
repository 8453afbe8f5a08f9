"""The default store: a SQLite file and its artifacts, in `mlruns/` under the working folder."""

import logging
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient

from bnn_sweep.support.files import staged_file

DATABASE = Path("mlruns/mlflow.db")


def sqlite_uri(database: Path) -> str:
    return "sqlite:///" + database.absolute().as_posix().replace("%", "%25").replace("?", "%3F")


def create_database(database: Path) -> None:
    """Build it aside and move it in whole, so that neither a kill nor a second sweep meets half a schema."""
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)  # where MLflow was imported before us
    database.parent.mkdir(exist_ok=True)
    with FileLock(database.with_suffix(".lock")):
        if not database.exists():
            with staged_file(database) as draft:
                MlflowClient(sqlite_uri(draft)).search_experiments()
    # A bare `mlflow ui` opens ./mlflow.db.
    with suppress(OSError):
        (database.parent.parent / database.name).symlink_to(DATABASE)


def artifact_location(database: Path, app: str) -> str:
    return (database.parent / "artifacts" / app).absolute().as_uri()


def follow_move(database: Path) -> None:
    """MLflow stores absolute paths to artifacts: point them at the folder's present place."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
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

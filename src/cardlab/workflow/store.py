"""Reaching the MLflow store: `MLFLOW_TRACKING_URI`, or SQLite in the project's folder."""

import contextlib
import logging
import os
import re
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from cardlab.core.errors import CardlabError

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",  # The default retries for minutes.
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_RECORD_ENV_VARS_IN_MODEL_LOGGING": "false",
}
_SQLITE = "sqlite:///"
_ARTIFACTS = "mlartifacts"
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
)
_PATIENCE = 4.0  # seconds for a server's first answer


def project_root() -> Path:
    """DVC runs queued experiments in a folder that it then deletes, and names the real one in DVC_ROOT."""
    return Path(os.environ.get("DVC_ROOT") or ".").resolve()


class Store:
    """A connection that has been seen to work."""

    def __init__(self) -> None:
        for name, value in _ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
        self._database = None
        if self.uri.startswith(_SQLITE):
            self._database = project_root() / self.uri.removeprefix(_SQLITE)
            self.uri = f"{_SQLITE}{self._database}"
        try:
            self._connect()
        except Exception as error:
            address = re.sub(r"//[^/@]*@", "//", self.uri)  # without any password
            raise CardlabError(
                f"cannot reach the MLflow store at {address}: {brief(error)}\n"
                "Check MLFLOW_TRACKING_URI, or train with tracking.enabled=false and use `cardlab log` later."
            ) from None

    def _connect(self) -> None:
        import mlflow

        for name in ("mlflow", "alembic"):
            logging.getLogger(name).setLevel(logging.ERROR)
        self.mlflow: Any = mlflow
        if self._database:
            self._database.parent.mkdir(parents=True, exist_ok=True)
            with self.exclusive():
                if not self._database.exists():
                    self._create(self._database)
                self._follow_move(self._database)
                self.client = mlflow.MlflowClient(self.uri)
        else:
            self.client = mlflow.MlflowClient(self.uri)
            self._probe()

    def _create(self, database: Path) -> None:
        """Build the tables under another name: MLflow cannot open a database whose creation was cut short."""
        import sqlalchemy
        from mlflow.store.db.utils import _initialize_tables

        draft = database.with_name(f".{database.name}.draft")
        for leftover in (draft, draft.with_name(f"{draft.name}-journal")):
            leftover.unlink(missing_ok=True)
        engine = sqlalchemy.create_engine(f"{_SQLITE}{draft}")
        _initialize_tables(engine)
        engine.dispose()
        draft.replace(database)

    def _follow_move(self, database: Path) -> None:
        """MLflow stores absolute artifact paths. If the folder has moved, point them at its new place."""
        here = (database.parent / _ARTIFACTS).as_uri()
        with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection, connection:
            for (stored,) in connection.execute(
                "SELECT value FROM experiment_tags WHERE key = 'cardlab.artifacts'"
            ).fetchall():
                if stored != here and (database.parent / _ARTIFACTS).is_dir():
                    for table, column in (*_PATH_COLUMNS, ("experiment_tags", "value")):
                        connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (stored, here))

    def _probe(self) -> None:
        outcome: list[Exception | None] = []

        def ask() -> None:
            try:
                self.client.search_experiments(max_results=1)
                outcome.append(None)
            except Exception as error:
                outcome.append(error)

        thread = threading.Thread(target=ask, daemon=True)
        thread.start()
        thread.join(_PATIENCE)
        if problem := outcome[0] if outcome else TimeoutError(f"no answer in {_PATIENCE:g} seconds"):
            raise problem

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other cardlab processes out of a SQLite store."""
        lock = filelock.FileLock(f"{self._database}.lock") if self._database else contextlib.nullcontext()
        with lock:
            yield

    def experiment(self, name: str) -> str:
        """The id of the experiment of this name, which is created or restored if need be."""
        with self.exclusive():
            if not self.client.get_experiment_by_name(name):
                location, tags = None, {"mlflow.experimentKind": "custom_model_development"}
                if self._database:
                    tags["cardlab.artifacts"] = location = (self._database.parent / _ARTIFACTS).as_uri()
                try:
                    return self.client.create_experiment(name, location, tags)
                except self.mlflow.MlflowException as error:
                    if error.error_code != "RESOURCE_ALREADY_EXISTS":  # Another machine was quicker.
                        raise
            experiment: Any = self.client.get_experiment_by_name(name)
            if experiment.lifecycle_stage == "deleted":
                self.client.restore_experiment(experiment.experiment_id)
            return experiment.experiment_id

    def find_run(self, experiment: str, tag: str, value: str) -> Any:
        """The newest run with this tag, or None."""
        return next(iter(self.client.search_runs([experiment], f"tags.`{tag}` = '{value}'", max_results=1)), None)


def brief(error: BaseException) -> str:
    """The innermost cause of an error, in a line."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]

"""Reaching the MLflow store: `MLFLOW_TRACKING_URI`, or SQLite in the project's folder."""

import contextlib
import logging
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.workflow import relocate

QUIET = {  # MLflow contacts nobody but its store.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
}
_ENVIRONMENT = {
    **QUIET,
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    # A busy server is asked again at once and after two seconds, or when it says. The default retries for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_JITTER": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_RECORD_ENV_VARS_IN_MODEL_LOGGING": "false",
}
_SQLITE = "sqlite:///"
_PATIENCE = 4.0  # seconds for a server's first answer


def project_root() -> Path:
    """DVC runs queued experiments in a folder that it then deletes, and names the real one in DVC_ROOT."""
    return Path(os.environ.get("DVC_ROOT") or ".").resolve()


class Store:
    """A connection that has been seen to work. Only to `create` something does it make a new SQLite file."""

    def __init__(self, create: bool = True) -> None:
        for name, value in _ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
        self.address = re.sub(r"//[^/@]*@", "//", self.uri)  # for messages: without any password
        self.database: Path | None = None
        if self.uri.startswith(_SQLITE):
            from sqlalchemy import make_url

            self.database = project_root() / str(make_url(self.uri).database)
            self.uri, self.address = _sqlite_uri(self.database, self.uri), str(self.database)
            if not create and not self.database.exists():
                raise CardlabError(f"there is no MLflow store at {self.address}; go to its folder, or set DVC_ROOT")
        try:
            self._connect()
        except Exception as error:
            raise CardlabError(
                f"cannot reach the MLflow store at {self.address}: {brief(error)}\n"
                "Check MLFLOW_TRACKING_URI, or train with tracking.enabled=false and use `cardlab log` later."
            ) from None

    def _connect(self) -> None:
        import mlflow

        for name in ("mlflow", "alembic", "urllib3"):
            logging.getLogger(name).setLevel(logging.ERROR)
        self.mlflow: Any = mlflow
        if self.database:
            self.database.parent.mkdir(parents=True, exist_ok=True)
            with self.exclusive():
                if not self.database.exists():
                    self._create(self.database)
                relocate.follow(self.database)
                self.client = mlflow.MlflowClient(self.uri, self.uri)
        else:
            self.client = mlflow.MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI") or self.uri)
            self._probe()

    def _create(self, database: Path) -> None:
        """Build the tables elsewhere: MLflow cannot open a database whose creation was cut short."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            draft = Path(folder, database.name)
            self.mlflow.MlflowClient(_sqlite_uri(draft)).search_experiments(max_results=1)
            storage.write_atomic(database, draft.read_bytes())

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
        lock = filelock.FileLock(f"{self.database}.lock") if self.database else contextlib.nullcontext()
        with lock:
            yield

    @contextlib.contextmanager
    def trying(self, action: str) -> Iterator[None]:
        """Turn whatever MLflow, its database or its server raises into a line that names the store."""
        try:
            yield
        except CardlabError:
            raise
        except Exception as error:
            raise CardlabError(f"cannot {action} in the MLflow store at {self.address}: {brief(error)}") from None

    def experiment(self, name: str) -> str:
        """The id of the experiment of this name, which is created if need be."""
        with self.trying(f"open the experiment {name}"), self.exclusive():
            if not self.client.get_experiment_by_name(name):
                location, tags = None, {"mlflow.experimentKind": "custom_model_development"}
                if self.database:
                    tags[relocate.TAG] = location = relocate.artifacts_beside(self.database).as_uri()
                try:
                    return self.client.create_experiment(name, location, tags)
                except self.mlflow.MlflowException as error:
                    if error.error_code != "RESOURCE_ALREADY_EXISTS":  # Another machine was quicker.
                        raise
            experiment: Any = self.client.get_experiment_by_name(name)
        if experiment.lifecycle_stage == "deleted":  # Restoring it would bring back every run that was deleted.
            raise CardlabError(
                f"the MLflow experiment {name} was deleted; name another with tracking.experiment= (--experiment for "
                f"`cardlab log`), or bring it back with `mlflow experiments restore -x {experiment.experiment_id}`"
            )
        return experiment.experiment_id

    def find_run(self, experiment: str, tag: str, value: str) -> Any:
        """The newest run with this tag, or None."""
        return next(iter(self.client.search_runs([experiment], f"tags.`{tag}` = '{value}'", max_results=1)), None)


def _sqlite_uri(database: Path, like: str = _SQLITE) -> str:
    from sqlalchemy import make_url

    return make_url(like).set(database=str(database)).render_as_string()


def brief(error: BaseException) -> str:
    """The innermost cause of an error, in a line."""
    while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = cause
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]

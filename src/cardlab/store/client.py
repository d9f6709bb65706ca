"""Reaching the MLflow store: `MLFLOW_TRACKING_URI`, or SQLite in the project's folder."""

import contextlib
import errno
import hashlib
import os
import re
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.store import mlflow_settings, relocate

_SQLITE = "sqlite:///"
_PATIENCE = 4.0  # seconds for a server's first answer
_PASSWORD = re.compile(r"(?<=://)\S*@")  # with the user's name, in a URL
_DISK_FULL = (errno.ENOSPC, errno.EFBIG)


def project_root() -> Path:
    """DVC runs queued experiments in a folder that it then deletes, and names the real one in DVC_ROOT."""
    return Path(os.environ.get("DVC_ROOT") or ".").resolve()


class StoreError(CardlabError):
    """The store could not be reached, or refused a request."""


class Store:
    """A connection that has been seen to work. Only to `create` something does it make a new SQLite file.

    Every use of `client` or `mlflow` belongs inside `with store.trying(...)`.
    """

    def __init__(self, create: bool = True) -> None:
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
        self.address = _PASSWORD.sub("", self.uri).partition("?")[0]  # for messages
        self.database: Path | None = None
        if self.uri.startswith(_SQLITE):
            from sqlalchemy import make_url

            self.database = project_root() / str(make_url(self.uri).database)
            self.uri, self.address = _sqlite_uri(self.database, self.uri), str(self.database)
            if not create and not self.database.exists():
                raise CardlabError(f"there is no MLflow store at {self.address}; go to its folder, or set DVC_ROOT")
        try:
            with mlflow_settings.applied():
                self._connect()
        except Exception as error:
            advice = "" if self.database else "; check MLFLOW_TRACKING_URI and the server"
            raise StoreError(f"cannot reach {self._explained(error)}{advice}") from None

    def _connect(self) -> None:
        import mlflow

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

    def exclusive(self) -> filelock.BaseFileLock:
        """A lock that keeps this machine's other cardlab processes out of the store. Its holder may take it again."""
        if self.database:
            return filelock.FileLock(f"{self.database}.lock", is_singleton=True)
        name = hashlib.sha256(os.fsencode(f"{Path('~').expanduser()} {self.address}")).hexdigest()[:16]
        return filelock.FileLock(Path(tempfile.gettempdir(), f"cardlab-{name}.lock"), is_singleton=True)

    @contextlib.contextmanager
    def trying(self, action: str) -> Iterator[None]:
        """Apply cardlab's settings, and turn whatever MLflow, its database or its server raises into one line."""
        try:
            with mlflow_settings.applied():
                yield
        except CardlabError:
            raise
        except Exception as error:
            raise StoreError(f"cannot {action} in {self._explained(error)}") from None

    def _explained(self, error: Exception) -> str:
        cause = _cause(error)
        full = getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
        advice = "; free some disk space" if full or getattr(cause, "errno", None) in _DISK_FULL else ""
        return f"the MLflow store at {self.address}: {brief(error)}{advice}"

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


def _cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = cause
    return error


def brief(error: BaseException) -> str:
    """The innermost cause of an error, in a line and without any URL's password."""
    cause = _cause(error)
    return (_PASSWORD.sub("", str(cause)).strip().splitlines() or [type(cause).__name__])[0][:200]

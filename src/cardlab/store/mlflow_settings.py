"""The settings under which cardlab calls MLflow.

MLflow reads its settings from environment variables, which belong to the whole process. So they
are set only while cardlab talks to a store, and a program that calls cardlab gets its own back.
"""

import contextlib
import importlib
import logging
import os
import threading
from collections.abc import Iterator

OFFLINE = {  # MLflow contacts nobody but its store.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
}
_PRIVATE = {  # MLflow would copy uv's project files and the names of environment variables into a model.
    "MLFLOW_UV_AUTO_DETECT": "false",
    "MLFLOW_LOG_UV_FILES": "false",
    "MLFLOW_RECORD_ENV_VARS_IN_MODEL_LOGGING": "false",
}
_DEFAULTS = {  # The user's own values win over these.
    # A busy server is asked again at once and after two seconds, or when it says. The default retries for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_JITTER": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
_LOGGERS = ("mlflow", "alembic", "sqlalchemy", "urllib3")  # They log each failure at length, and then raise it.

_lock, _undo, _users = threading.Lock(), contextlib.ExitStack(), 0


@contextlib.contextmanager
def applied() -> Iterator[None]:
    """Apply the settings. Uses may nest, or overlap in several threads; the last to leave restores the caller's."""
    global _users
    try:
        with _lock:
            _users += 1
            if _users == 1:
                _apply()
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _undo.close()


def _apply() -> None:
    unset = {name: value for name, value in _DEFAULTS.items() if name not in os.environ}
    for name, value in (unset | OFFLINE | _PRIVATE).items():
        if name in os.environ:
            _undo.callback(os.environ.update, {name: os.environ[name]})
        else:
            _undo.callback(os.environ.pop, name, None)
        os.environ[name] = value
    importlib.import_module("mlflow")  # Importing MLflow sets its loggers' levels, and those are the ones to restore.
    for logger in map(logging.getLogger, _LOGGERS):
        _undo.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)

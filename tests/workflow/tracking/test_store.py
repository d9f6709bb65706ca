"""The MLflow store under strain, and what talking to it leaves behind in the caller's process."""

import contextlib
import os
import shlex
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cardlab
from cardlab.store import mlflow_settings
from cardlab.store.client import brief
from cardlab.workflow import library
from tests.helpers import mlflow_runs
from tests.workflow.runs.test_lineage import SMALL, logged_models

CALLER = """
import logging, os, sys
os.environ.update(MLFLOW_HTTP_REQUEST_MAX_RETRIES="9", MLFLOW_UV_AUTO_DETECT="true")
logging.getLogger("urllib3").setLevel(logging.DEBUG)
import cardlab
environment = dict(os.environ)
run = cardlab.train("experiment=smoke", "game.state=total")

import mlflow, warnings
from mlflow.environment_variables import MLFLOW_HTTP_REQUEST_TIMEOUT as timeout
assert dict(os.environ) == environment, os.environ.items() ^ environment.items()
assert timeout.get() == timeout.default and not logging.root.handlers
assert [logging.getLogger(name).level for name in ("mlflow", "urllib3")] == [logging.INFO, logging.DEBUG]

mlflow.set_tracking_uri("sqlite:///mlflow.db")
with mlflow.start_run() as own:
    def settings():
        loggers = {name: (log.level, log.disabled) for name in ("", "mlflow", "alembic", "sqlalchemy", "urllib3")
                   for log in [logging.getLogger(name)]}
        return (dict(os.environ), loggers, list(warnings.filters), list(sys.path), mlflow.get_tracking_uri(),
                mlflow.active_run().info.run_id, mlflow.get_active_model_id())

    before = settings()
    cardlab.train(record=run.model)
    cardlab.load(run.model)
    try:
        cardlab.load("models:/nobody@best")
    except cardlab.CardlabError:
        assert settings() == before
        print("as they were")
"""


@pytest.mark.slow
def test_library_calls_leave_the_callers_settings_as_they_were(store):
    assert subprocess.check_output([sys.executable, "-c", CALLER], text=True).strip() == "as they were"


def test_the_last_of_overlapping_uses_restores_the_settings(monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "9")
    monkeypatch.setenv("MLFLOW_UV_AUTO_DETECT", "true")
    before, first = dict(os.environ), contextlib.ExitStack()
    first.enter_context(mlflow_settings.applied())
    with mlflow_settings.applied():
        first.close()
        names = "HTTP_REQUEST_TIMEOUT", "HTTP_REQUEST_MAX_RETRIES", "UV_AUTO_DETECT"
        assert [os.environ[f"MLFLOW_{name}"] for name in names] == ["10", "9", "false"]
    assert dict(os.environ) == before


@pytest.mark.parametrize("uri", ["sqlite:///mlflow.db", "sqlite+pysqlite:///mlflow.db"])
def test_logging_a_run_twice_at_once_gives_one_of_each(store, monkeypatch, uri):
    """The second URI takes the path of any other database or server, which has no file to put a lock beside."""
    run, start = cardlab.train(*SMALL, "tracking.enabled=false", "out=run"), threading.Barrier(2)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.replace("///", f"///{Path.cwd()}/"))

    def log(_):
        start.wait()
        return library.log(run.folder)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(log, range(2))
    client, (logged,) = mlflow_runs()
    assert [model.model_uri for model in logged_models()] == [first] == [second] and logged.info.status == "FINISHED"
    counts = [len(client.get_metric_history(logged.info.run_id, key)) for key in ("regret", "train/step")]
    assert counts == [1, len(run.curves)]


@contextlib.contextmanager
def full_disk():
    """SQLite refuses to grow its file, with the error that a full disk gives."""
    from sqlalchemy import Pool, event

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    def lift(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {1 << 30}")

    with contextlib.closing(sqlite3.connect("mlflow.db")) as connection:
        connection.execute("VACUUM")
        (pages,) = connection.execute("PRAGMA page_count").fetchone()
    event.listen(Pool, "checkout", limit)
    event.listen(Pool, "checkin", lift)
    try:
        yield
    finally:
        event.remove(Pool, "checkout", limit)
        event.remove(Pool, "checkin", lift)


def test_a_full_disk_gives_one_line_whose_advice_works(cli, store):
    with full_disk():
        status, _, err = cli("train", *SMALL, "out=my run")
        (line,) = err.splitlines()
        assert status == 0 and "mlflow.db: database or disk is full; free some disk space" in line
        command = shlex.split(line.split("`")[1])[1:]
        status, _, err = cli(*command)
        (line,) = err.splitlines()
        assert status == 1 and line.endswith("free some disk space")
    assert cli(*command)[0] == 0
    client, (run,) = mlflow_runs()
    assert run.info.status == "FINISHED" and len(client.get_metric_history(run.info.run_id, "train/step")) == 100


def test_no_message_shows_a_password():
    error = OSError("request to postgresql://me:p@ss/word@127.0.0.1/db failed")
    assert brief(error) == "request to postgresql://127.0.0.1/db failed"

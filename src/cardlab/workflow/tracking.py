"""Logging a run to MLflow. The run folder is the record, so a store that drops out loses nothing."""

import contextlib
import hashlib
import shlex
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cardlab import __version__, runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.learn.loop import Row
from cardlab.workflow import models
from cardlab.workflow.schema import Config
from cardlab.workflow.store import Store, brief

_TICKET = storage.Format("cardlab tracking", 1)
_RUN_TAG, _AGENT_TAG, _MODEL_TAG = "cardlab.run", "cardlab.agent_sha256", "cardlab.model"


def _git(*arguments: str) -> str:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def _source_tags() -> dict[str, str]:
    tags = {"cardlab.version": __version__}
    if commit := _git("rev-parse", "HEAD"):
        dirty = bool(_git("status", "--porcelain", "--untracked-files=no"))
        tags |= {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(dirty).lower()}
    return tags


def _agent_digest(folder: Path) -> str:
    return hashlib.sha256((folder / runs.AGENT).read_bytes()).hexdigest()


def experiment_name(config: Config) -> str:
    return config.tracking.experiment or f"cardlab-{config.game.name}"


class Tracker:
    """Creating one connects to the store, and fails at once if it cannot. Later failures only warn."""

    def __init__(self, config: Config, name: str, parent: str | None = None) -> None:
        self.config, self.name, self._parent = config, name, parent
        self._store = Store() if config.tracking.enabled else None
        self._sender = ThreadPoolExecutor(1)  # A slow store never holds up training.
        self._run = ""
        self._logged_step, self._rows_sent = -1, 0
        self._failure: str | None = None

    def start(self, folder: Path) -> None:
        """Open the folder's MLflow run. The folder names it by a token, which is stored before the run exists."""
        self.folder, path = folder, folder / runs.TRACKING
        if not path.exists():
            ticket = {"token": uuid.uuid4().hex, "name": self.name, "experiment": experiment_name(self.config)}
            storage.write_json(path, _TICKET.stamp(ticket | {"tags": _source_tags()}))
        self._ticket = _TICKET.check(storage.read_json(path), path)
        self._attempt(self._open)

    def log_curves(self, curves: list[Row]) -> None:
        if len(curves) > self._rows_sent:
            self._rows_sent, rows = len(curves), list(curves)
            self._sender.submit(self._attempt, lambda store: self._send_curves(store, rows))

    def stop(self, status: str) -> None:
        self._sender.shutdown()
        self._attempt(lambda store: store.client.set_terminated(self._run, status))

    def finish(self, curves: list[Row], metrics: Mapping[str, Any]) -> str | None:
        """Log whatever the store still lacks, and the model. Returns the model's URI."""
        self._sender.shutdown()
        self._failure = None  # The store may be back.
        return self._attempt(lambda store: self._send_all(store, curves, metrics))

    def _attempt(self, action: Callable[[Store], Any]) -> Any:
        if self._store is None or self._failure:
            return None
        try:
            return action(self._store)
        except Exception as error:
            self._failure = brief(error)
            say(
                f"warning: MLflow logging failed ({self._failure}). "
                f"Nothing is lost: `cardlab log {shlex.quote(str(self.folder))}` logs the run."
            )
            return None

    def _open(self, store: Store) -> Any:
        from mlflow.entities import Param

        experiment = store.experiment(self._ticket["experiment"])
        run = store.find_run(experiment, _RUN_TAG, self._ticket["token"])
        if run is None:
            tags = {_RUN_TAG: self._ticket["token"], **self._ticket["tags"]}
            tags |= {"mlflow.parentRunId": self._parent} if self._parent else {}
            # MLflow's list cuts names short, so what tells runs apart goes first. The experiment names the game.
            name = self._ticket["name"].removeprefix(f"{self.config.game.name} ")
            run = store.client.create_run(experiment, tags=tags, run_name=name)
        self._run = run.info.run_id
        if not run.data.params:
            parameters = flatten(self.config.training_keys())
            store.client.log_batch(
                run.info.run_id, params=[Param(key, str(value)) for key, value in parameters.items()]
            )
        store.client.update_run(run.info.run_id, "RUNNING")
        self._logged_step = int(run.data.metrics.get("train/step", -1))
        return run

    def _send_curves(self, store: Store, curves: list[Row]) -> None:
        for row in curves:
            if row["step"] > self._logged_step:  # A resumed run repeats rows that were sent before the kill.
                _log_metrics(store, self._run, {"train": row}, int(row["step"]))
                self._logged_step = int(row["step"])

    def _send_all(self, store: Store, curves: list[Row], metrics: Mapping[str, Any]) -> str:
        run = self._open(store)
        self._send_curves(store, curves)
        _log_evaluation(store, run, metrics)
        model = run.data.tags.get(_MODEL_TAG)
        if not model:
            store.client.log_artifact(run.info.run_id, str(self.folder / runs.CONFIG))
            model = models.log(store, run.info.run_id, self.folder / runs.AGENT)
            store.client.set_tag(run.info.run_id, _AGENT_TAG, _agent_digest(self.folder))
            store.client.set_tag(run.info.run_id, _MODEL_TAG, model)
        store.client.set_terminated(run.info.run_id)
        return model


def _log_metrics(store: Store, run: Any, figures: Mapping[str, Any], step: int = 0) -> None:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    flat = {key.removesuffix(".mean").replace(".", "/", 1): value for key, value in flatten(figures).items()}
    store.client.log_batch(run, [Metric(key, value, now, step) for key, value in flat.items() if value is not None])


def _log_evaluation(store: Store, run: Any, metrics: Mapping[str, Any]) -> None:
    _log_metrics(store, run.info.run_id, {key: value for key, value in metrics.items() if key != "baselines"})


def log_evaluation(config: Config, folder: Path, metrics: Mapping[str, Any]) -> None:
    """Add a later evaluation to the run that trained the folder's agent, if the store has that run."""
    store = Store()
    run = store.find_run(store.experiment(experiment_name(config)), _AGENT_TAG, _agent_digest(folder))
    if run:
        _log_evaluation(store, run, metrics)


@contextlib.contextmanager
def parent_run(config: Config, name: str, token: str) -> Iterator[str | None]:
    """The run that a sweep's trials are children of. Running the sweep again finds the same one."""
    if not config.tracking.enabled:
        yield None
        return
    store = Store()
    experiment = store.experiment(experiment_name(config))
    run = store.find_run(experiment, _RUN_TAG, token)
    run = run or store.client.create_run(experiment, tags={_RUN_TAG: token, **_source_tags()}, run_name=name)
    status = "KILLED"
    try:
        yield run.info.run_id
        status = "FINISHED"
    finally:
        with contextlib.suppress(Exception):  # Each trial has reported a store that dropped out.
            store.client.set_terminated(run.info.run_id, status)


def log_folder(config: Config, folder: Path, name: str, parent: str | None = None) -> str:
    """Log a finished run folder, or complete its log. Returns the model's URI."""
    run = runs.Run.load(folder)
    tracker = Tracker(config, name, parent)
    tracker.start(folder)
    model = tracker.finish(run.curves, run.metrics)
    if model is None:
        raise CardlabError(f"{folder} could not be logged")
    return model

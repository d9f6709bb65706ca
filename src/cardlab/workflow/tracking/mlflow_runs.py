"""Logging a run to MLflow. The run folder is the record, so a store that drops out loses nothing.

Every step here first looks at what the store has, so logging again, or after a kill, adds only what is missing.
"""

import contextlib
import getpass
import hashlib
import shlex
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cardlab import __version__, runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.learn.base import Metrics
from cardlab.store import mlflow_settings
from cardlab.store.client import Store, StoreError
from cardlab.store.models import MODEL_TAG
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import provenance
from cardlab.workflow.runs.provenance import Provenance, experiment_name
from cardlab.workflow.tracking import models

RUN_TAG = "cardlab.run"
_AGENT_TAG, _RESULTS_TAG = "cardlab.agent_sha256", "cardlab.results"
_NOT_METRICS = ("baselines", "evaluation")  # These keys of metrics.json do not measure the agent.
_MAX_NAME = 250  # MLflow's limit on a run's name
_ROWS_AT_ONCE = 25  # MLflow takes 1,000 metrics in a request.


class Tracker:
    """Creating one connects to the store, and fails at once if it cannot. A later failure does not stop training."""

    def __init__(self, config: Config, name: str, parent: str | None = None, store: Store | None = None) -> None:
        self.config, self.name, self._parent = config, name, parent
        self._store = store or (_store_for_training() if config.tracking.enabled else None)
        self._sender = ThreadPoolExecutor(1)  # A slow store never holds up training.
        self._run = ""
        self._logged_step, self._rows = -1, list[Metrics]()
        self._failed = False

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """However the work inside ends, its MLflow run is not left RUNNING.

        MLflow's settings stay applied throughout, since it is unsafe for the sending thread to
        change the environment while other threads may read it.
        """
        with mlflow_settings.applied() if self._store else contextlib.nullcontext():
            try:
                yield
            except BaseException as error:
                self.stop("FAILED" if isinstance(error, Exception) else "KILLED")
                raise

    def start(self, folder: Path, record: Provenance | None = None) -> None:
        """Open the MLflow run that the folder's record names by its token, or create it."""
        self._attach(folder, record or provenance.read(folder) or provenance.of_results(folder))
        self._attempt(self._open)

    def log_curves(self, curves: list[Metrics]) -> None:
        if len(curves) > len(self._rows):
            self._rows = list(curves)
            self._sender.submit(self._attempt, self._send_curves)

    def stop(self, status: str) -> None:
        self._sender.shutdown()
        if self._run:
            self._attempt(lambda store: store.client.set_terminated(self._run, status))

    def finish(self, curves: list[Metrics], metrics: Mapping[str, Any]) -> str | None:
        """Log whatever the store still lacks, and the model. Returns the model's URI, or says how to log it later."""
        self._sender.shutdown()
        try:
            return self._complete(self._store, curves, metrics) if self._store else None
        except CardlabError as error:
            command = shlex.join(["cardlab", "log", str(self.folder)])
            later = f"`{command}`" if metrics else "the evaluate stage"  # `cardlab log` takes only an evaluated run.
            say(f"warning: {error}. The run is saved, and {later} logs it.")
            return None

    def log_finished(self, folder: Path, metrics: Mapping[str, Any]) -> str:
        """Log a folder whose training has ended, or complete its log. Returns the model's URI."""
        assert self._store
        self._attach(folder, provenance.of_results(folder))
        return self._complete(self._store, storage.read_json(folder / runs.CURVES), metrics)

    def _attach(self, folder: Path, record: Provenance) -> None:
        self.folder, self._record = folder, record
        if self._store:
            name = self.config.tracking.experiment or record.experiment or experiment_name(self.config)
            self._experiment = self._store.experiment(name)

    def _attempt(self, action: Callable[[Store], object]) -> None:
        """After one failure the store is left alone until `finish`, which sends all that it missed."""
        if self._store and not self._failed:
            try:
                with self._store.trying(f"log {self.folder}"):
                    action(self._store)
            except CardlabError:
                self._failed = True

    def _complete(self, store: Store, curves: list[Metrics], metrics: Mapping[str, Any]) -> str:
        """The lock keeps a second process from finding the same things missing, and sending them too."""
        self._rows = curves
        with store.trying(f"log {self.folder}"), store.exclusive():
            return self._send_all(store, metrics)

    def _open(self, store: Store) -> Any:
        from mlflow.entities import Param

        parameters = {key: str(value) for key, value in flatten(self.config.training_keys()).items()}
        with store.exclusive():
            run = self._find(store, parameters) or self._create(store)
            self._run = run.info.run_id
            if not run.data.params:
                store.client.log_batch(self._run, params=[Param(*item) for item in parameters.items()])
            if run.info.status != "FINISHED":
                store.client.update_run(self._run, "RUNNING")
        self._logged_step = int(run.data.metrics.get("train/step", -1))
        return run

    def _find(self, store: Store, parameters: Mapping[str, str]) -> Any:
        run = store.find_run(self._experiment, RUN_TAG, self._record.token)
        if self._record.latest.code is not None or not (self.folder / runs.CURVES).exists():
            return run
        # Without a record of its own, only its results say which run a folder is.
        agent, results = _agent_digest(self.folder), provenance.results_hash(self.folder)
        if run and run.data.tags.get(_AGENT_TAG, agent) == agent:
            return run
        if run:  # The token was left behind by an earlier training.
            self._record = provenance.unknown(results)
        found = store.client.search_runs([self._experiment], f"tags.`{_AGENT_TAG}` = '{agent}'")
        twins = [twin for twin in found if twin.data.tags.get(_RESULTS_TAG, results) == results]
        same = (twin for twin in twins if parameters.items() <= twin.data.params.items())  # Some keys were retired.
        return next(same, None) or store.find_run(self._experiment, RUN_TAG, self._record.token)

    def _create(self, store: Store) -> Any:
        tags = {RUN_TAG: self._record.token, **source_tags(self._record)}
        tags |= {"mlflow.parentRunId": self._parent} if self._parent else {}
        # MLflow's list cuts names short, so what tells runs apart goes first. The experiment names the game.
        name = (self._record.name or self.name).removeprefix(f"{self.config.game.name} ")
        return store.client.create_run(self._experiment, tags=tags, run_name=cut_short(name))

    def _send_curves(self, store: Store) -> None:
        # A resumed run repeats rows that were sent before the kill.
        while rows := [row for row in self._rows if row["step"] > self._logged_step][:_ROWS_AT_ONCE]:
            store.client.log_batch(self._run, [m for row in rows for m in _metrics({"train": row}, int(row["step"]))])
            self._logged_step = int(rows[-1]["step"])

    def _send_all(self, store: Store, metrics: Mapping[str, Any]) -> str:
        from mlflow.entities import RunTag

        run, client = self._open(store), store.client
        self._send_curves(store)
        if _RESULTS_TAG not in run.data.tags:
            client.log_artifact(self._run, str(self.folder / runs.CONFIG))
            if self._record.latest.code is not None:
                client.log_dict(self._run, self._record.public(), runs.PROVENANCE)
        # A diff without a hash is one that release 0.2 took, through filters and beyond the project.
        if (self.config.tracking.diff or self._record.send_diff) and self._record.diff and self._record.diff_sha256:
            client.log_text(self._run, self._record.diff, "uncommitted.diff")
        model = models.log(store, self._run, self.folder / runs.AGENT)
        model_id = model.removeprefix("models:/")
        held = {metric.key for metric in client.get_logged_model(model_id).metrics or ()}
        final = _metrics({key: value for key, value in metrics.items() if key not in _NOT_METRICS}, model=model_id)
        tags = {
            **(source_tags(self._record) if self._record.resumed else {}),
            **{
                f"evaluation.{key}": str(v)
                for key, v in vars(self.config.evaluation).items()
                if self._evaluated(metrics)
            },
            _AGENT_TAG: _agent_digest(self.folder),
            _RESULTS_TAG: provenance.results_hash(self.folder),
            MODEL_TAG: model,
        }
        new = [m for m in final if m.key not in held or run.data.metrics.get(m.key) != m.value]
        client.log_batch(self._run, new, tags=[RunTag(*item) for item in tags.items()])
        if run.info.status != "FINISHED":
            client.set_terminated(self._run)
        return model

    def _evaluated(self, metrics: Mapping[str, Any]) -> bool:
        """Whether the configuration says how these metrics were measured."""
        return bool(metrics) and "evaluation" in self.config.values


def _store_for_training() -> Store:
    try:
        return Store()
    except StoreError as error:
        raise StoreError(f"{error}. With tracking.enabled=false, training needs no store.") from None


def source_tags(record: Provenance) -> dict[str, str]:
    tags = {
        "cardlab.version": record.cardlab,
        "cardlab.diff_sha256": record.diff_sha256,
        "cardlab.device": record.device,
        "cardlab.resumed_at": " ".join(str(later["commit"]) for later in record.resumed) or None,
        "dvc.experiment": record.dvc_experiment,
        "mlflow.source.git.commit": record.commit,
        "mlflow.source.git.dirty": None if record.dirty is None else str(record.dirty).lower(),
        "mlflow.source.name": f"dvc exp {record.dvc_experiment}" if record.dvc_experiment else "cardlab",
        "mlflow.source.type": "LOCAL",
        **{f"package.{name}": version for name, version in record.packages.items()},
        **{f"input.{key}": digest for key, digest in (record.inputs or {}).items() if key.startswith("agent.")},
    }
    with contextlib.suppress(OSError, KeyError):
        tags["mlflow.user"] = getpass.getuser()
    return {key: value for key, value in tags.items() if value is not None}


def cut_short(name: str) -> str:
    """The end stays, since it holds the seed."""
    return name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME - 31]}…{name[-30:]}"


def _agent_digest(folder: Path) -> str:
    return hashlib.sha256((folder / runs.AGENT).read_bytes()).hexdigest()


def _metrics(values: Mapping[str, Any], step: int = 0, model: str | None = None) -> list[Any]:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    flat = {key.removesuffix(".mean").replace(".", "/", 1): value for key, value in flatten(values).items()}
    return [Metric(key, value, now, step, model) for key, value in flat.items() if value is not None]


@contextlib.contextmanager
def parent_run(config: Config, name: str, token: str) -> Iterator[str | None]:
    """The run that a sweep's trials are children of. Running the sweep again finds the same one."""
    if not config.tracking.enabled:
        yield None
        return
    store = _store_for_training()
    experiment = store.experiment(experiment_name(config))
    tags = {RUN_TAG: token, **source_tags(Provenance(token, cardlab=__version__, **provenance.checkout()))}
    with store.trying("start the sweep's run"):
        run = store.find_run(experiment, RUN_TAG, token)
        run = run or store.client.create_run(experiment, tags=tags, run_name=cut_short(name))
    status = "KILLED"
    try:
        yield run.info.run_id
        status = "FINISHED"
    finally:
        # Each trial has reported a store that dropped out.
        with contextlib.suppress(StoreError), store.trying("end the sweep's run"):
            store.client.set_terminated(run.info.run_id, status)


def log_folder(config: Config, folder: Path, name: str, parent: str | None = None) -> str:
    """Log a finished run folder, or complete its log. Returns the model's URI."""
    metrics = runs.read_metrics(folder)
    return Tracker(config, name, parent, Store()).log_finished(folder, metrics)


def log_evaluation(config: Config, folder: Path, metrics: Mapping[str, Any]) -> None:
    """Add an evaluation to the run that trained the folder's agent."""
    Tracker(config, f"{config.agent_name} seed={config.seed}", store=Store()).log_finished(folder, metrics)

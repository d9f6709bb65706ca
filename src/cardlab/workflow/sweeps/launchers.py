"""Where a sweep's trials run: the `hydra/launcher` settings, and the launchers for this machine."""

import contextlib
import functools
import tempfile
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib

from cardlab import runs
from cardlab.core import settings
from cardlab.core.errors import CardlabError, explained, shown, suggest
from cardlab.core.progress import say
from cardlab.store.client import Store
from cardlab.workflow.config import overrides
from cardlab.workflow.launch import single_run
from cardlab.workflow.launch.single_run import Outcome, Trial
from cardlab.workflow.runs import folders, machine
from cardlab.workflow.sweeps import workers
from cardlab.workflow.sweeps.workers import Unfinished
from cardlab.workflow.tracking.mlflow_runs import Tracker

HOW_TO_RESUME = "Give the same command again to resume the sweep."


@dataclass(frozen=True)
class Basic:
    """One trial after another, in this process."""


@dataclass(frozen=True)
class Joblib:
    n_jobs: int = settings.bounded(-1, ge=-1024, le=1024)  # trials at once; -1: one a core; -2: one fewer

    def __post_init__(self) -> None:
        if not self.n_jobs:
            raise CardlabError("hydra.launcher.n_jobs must be at least 1, or -1 for one trial on each core")


@dataclass(frozen=True)
class RayOptions:
    init: dict[str, Any] = field(default_factory=dict)  # for `ray.init`
    remote: dict[str, Any] = field(default_factory=dict)  # for each trial's task


@dataclass(frozen=True)
class Ray:
    ray: dict[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> RayOptions:
        return settings.parse(RayOptions, self.ray, "hydra.launcher.ray.")


Launcher = Basic | Joblib | Ray
_LAUNCHERS: dict[str, type[Launcher]] = {"basic": Basic, "joblib": Joblib, "ray": Ray}


def choose(given: Sequence[str]) -> Launcher:
    """The launcher that `hydra/launcher=NAME` and `hydra.launcher.KEY=VALUE` describe."""
    changes = dict(map(overrides.read, given))
    name = changes.pop("hydra/launcher", "basic")
    if name not in tuple(_LAUNCHERS):
        raise CardlabError(f"unknown hydra/launcher {shown(name)}; {suggest(name, _LAUNCHERS)}")
    if changes and name == "basic":
        raise CardlabError(f"{next(iter(changes))} needs hydra/launcher=joblib or hydra/launcher=ray")
    values = overrides.updated({}, ((key.removeprefix("hydra.launcher."), value) for key, value in changes.items()))
    return settings.parse(_LAUNCHERS[name], values, "hydra.launcher.")


def launch(trials: Sequence[Trial], launcher: Basic | Joblib, parent: str | None) -> list[Outcome | CardlabError]:
    """Each trial's outcome or error. `parent` is the sweep's MLflow run."""
    if isinstance(launcher, Basic) or launcher.n_jobs == 1:
        return [_train(trial, parent, joblib.cpu_count()) for trial in trials]
    return _in_parallel(trials, min(len(trials), joblib.effective_n_jobs(launcher.n_jobs)), parent)


def _in_parallel(trials: Sequence[Trial], processes: int, parent: str | None) -> list[Outcome | CardlabError]:
    threads = max(1, joblib.cpu_count() // processes)  # so that the trials together fill the cores, and no more
    if processes == 1 < len(trials):
        return [outcome for trial in trials for outcome in _in_parallel([trial], 1, parent)]
    with tempfile.TemporaryDirectory(prefix="cardlab-gpus-") as claims:
        tasks = [functools.partial(_train, trial, parent, threads, Path(claims)) for trial in trials]
        results, stopped = workers.run(tasks, processes, functools.partial(_report_lost_driver, parent))
    if stopped:
        for trial, result in zip(trials, results, strict=True):
            if result is Unfinished.KILLED:
                _close_run(trial, parent, "KILLED")
        raise KeyboardInterrupt
    outcomes: list[Outcome | CardlabError] = []
    for trial, result in zip(trials, results, strict=True):
        if not isinstance(result, Unfinished):
            outcomes.append(result)
        elif len(trials) > 1:  # The system killed a worker, which ends them all. One at a time shows which it was.
            outcomes += _in_parallel([trial], 1, parent)
        else:
            _close_run(trial, parent, "FAILED")
            outcomes.append(
                CardlabError(f"{trial.name}: its process was killed, most likely for running out of memory")
            )
    return outcomes


def _train(trial: Trial, parent: str | None, threads: int, claims: Path | None = None) -> Outcome | CardlabError:
    """`claims` is the folder in which trials that run at once note their GPUs."""
    try:
        config = trial.config
        config.import_modules()  # A worker starts without the user's own.
        config.threads = config.threads or threads
        with machine.least_busy_gpu(config, claims) if claims else contextlib.nullcontext():
            return single_run.run(config, trial.name, trial.folder, parent)
    except Exception as error:
        if (cause := explained(error)) is None:  # A bug, perhaps in the user's code. The other trials go on.
            say(traceback.format_exc())
        return CardlabError(f"{trial.name}: {cause or repr(error)}")


def _close_run(trial: Trial, parent: str | None, status: str) -> None:
    """End the MLflow run of a trial whose process could not."""
    if (trial.folder / runs.PROVENANCE).exists() and not folders.is_finished(trial.folder):
        tracker = Tracker(trial.config, trial.name, parent)
        tracker.start(trial.folder)
        tracker.stop(status)


def _report_lost_driver(parent: str | None) -> None:
    """In a worker: do what the driver would have done, had it not been killed."""
    if parent:
        with contextlib.suppress(CardlabError), (store := Store()).trying("end the sweep's run"):
            store.client.set_terminated(parent, "KILLED")
    with contextlib.suppress(OSError):  # The terminal may have gone with the driver.
        say(f"The sweep's process was killed, so this trial has stopped. {HOW_TO_RESUME}")

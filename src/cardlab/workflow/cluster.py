"""A sweep's trials on an existing Ray cluster. No disk is shared: files travel back as each trial ends."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar, say
from cardlab.workflow import folders, learners, tracking, training
from cardlab.workflow.schema import Config
from cardlab.workflow.store import brief
from cardlab.workflow.training import Outcome, Trial


def launch(trials: Sequence[Trial], settings: Mapping[str, Any], parent: str | None) -> list[Outcome | CardlabError]:
    outcomes: dict[Path, Outcome | CardlabError] = {}
    with _connection(settings["init"]) as ray, progress_bar("sweep", len(trials), "trials") as bar:
        running = {}
        for trial in trials:
            threads = trial.config.threads or 1
            if not any(node["Alive"] and node["Resources"].get("CPU", 0) >= threads for node in ray.nodes()):
                say(f"warning: no node has {threads} CPUs yet, so {trial.name} waits for one.")
            task = ray.remote(_train).options(**{"num_cpus": threads, **settings["remote"]})
            values = trial.config.values | {"threads": threads, "tracking": {"enabled": False}}
            running[task.remote(values, trial.name, learners.check(trial.config))] = trial
        while running:
            (finished,), _ = ray.wait(list(running))
            trial = running.pop(finished)
            try:
                outcomes[trial.folder] = _receive(trial, ray.get(finished), parent)
            except (CardlabError, ray.exceptions.RayError) as error:
                outcomes[trial.folder] = CardlabError(f"{trial.name}: {brief(getattr(error, 'cause', None) or error)}")
            bar.update(1)
    return [outcomes[trial.folder] for trial in trials]


@contextlib.contextmanager
def _connection(arguments: Mapping[str, Any]) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ModuleNotFoundError:
        raise CardlabError("hydra/launcher=ray needs the ray extra: pip install 'cardlab[ray]'") from None
    # Without an address, Ray would start a cluster of its own.
    options = {"log_to_driver": False, "logging_level": "ERROR", **arguments, "address": arguments["address"] or "auto"}
    try:
        ray.init(**options)
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        raise CardlabError(f"cannot join the Ray cluster at {options['address']}: {brief(error)}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _train(values: dict[str, Any], name: str, company: learners.Company) -> dict[str, bytes]:
    """On a worker: one whole run, and its files by name."""
    with tempfile.TemporaryDirectory(prefix="cardlab-") as scratch:
        folder = training.run(Config(values), name, Path(scratch), company=company).folder
        return {str(path.relative_to(folder)): path.read_bytes() for path in runs.results(folder)}


def _receive(trial: Trial, files: Mapping[str, bytes], parent: str | None) -> Outcome:
    """On the driver: fill the trial's folder, and log it."""
    with folders.claim(trial.folder, trial.config.identity()) as folder:
        for name, content in files.items():
            storage.write_atomic(folder / name, content)
        (folder / runs.CHECKPOINT).unlink(missing_ok=True)
        model = None
        if trial.config.tracking.enabled:
            try:
                model = tracking.log_folder(trial.config, folder, trial.name, parent)
            except CardlabError as error:
                say(f"warning: {folder} is saved, but not logged: {error}")
        return Outcome(trial.name, folder, runs.Run.load(folder).metrics, model)

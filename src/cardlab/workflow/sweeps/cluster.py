"""A sweep's trials on an existing Ray cluster. No disk is shared: files travel back as each trial ends."""

import contextlib
import dataclasses
import math
import os
import pickle
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.core import sources, storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar, say
from cardlab.store.client import brief
from cardlab.workflow.config.schema import Config
from cardlab.workflow.launch import single_run
from cardlab.workflow.launch.single_run import Outcome, Trial
from cardlab.workflow.runs import folders, machine, named_agents, provenance
from cardlab.workflow.runs.input_hashes import user_modules
from cardlab.workflow.sweeps.launchers import RayOptions
from cardlab.workflow.tracking import mlflow_runs

_RETRIES = {"max_retries": 3}  # for a trial whose worker dies


def launch(trials: Sequence[Trial], options: RayOptions, parent: str | None) -> list[Outcome | CardlabError]:
    outcomes: dict[Path, Outcome | CardlabError] = {}
    with _connection(options.init) as ray, progress_bar("sweep", len(trials), "trials") as bar:
        running = {}
        for trial in trials:
            settings = _RETRIES | _resources(ray, trial, len(trials)) | options.remote
            # A process keeps the first GPU that it used, so each trial with a GPU gets a new one.
            task = ray.remote(**settings | ({"max_calls": 1} if settings.get("num_gpus") else {}))(_train)
            values = trial.config.values | {"threads": trial.config.threads or 1, "tracking": {"enabled": False}}
            agents = pickle.dumps(named_agents.check(trial.config, on_this_machine=False))
            modules = {name: path.read_bytes() for name, path in sources.closure(user_modules(trial.config)).items()}
            running[task.remote(values, trial.name, agents, modules)] = trial
        checkout = provenance.checkout()
        while running:
            (finished,), _ = ray.wait(list(running))
            trial = running.pop(finished)
            try:
                outcomes[trial.folder] = _receive(trial, ray.get(finished), checkout, parent)
            except (CardlabError, ray.exceptions.RayError) as error:
                outcomes[trial.folder] = CardlabError(f"{trial.name}: {brief(getattr(error, 'cause', None) or error)}")
            bar.update(1)
    return [outcomes[trial.folder] for trial in trials]


def _resources(ray: Any, trial: Trial, trials: int) -> dict[str, float]:
    """A trial's CPUs, and its even share of a GPU among the trials that can run at once."""
    threads, cluster = trial.config.threads or 1, ray.cluster_resources()
    if not any(node["Alive"] and node["Resources"].get("CPU", 0) >= threads for node in ray.nodes()):
        say(f"warning: no node has {threads} CPUs yet, so {trial.name} waits for one.")
    gpus = cluster.get("GPU", 0) if machine.wants_gpu(trial.config) else 0
    if not gpus:
        if trial.config.device == "cuda":
            raise CardlabError("device=cuda, but the Ray cluster has no GPU; use device=auto or device=cpu")
        return {"num_cpus": threads}
    together = max(1, min(trials, cluster.get("CPU", 0) // threads))
    return {"num_cpus": threads, "num_gpus": math.floor(1e4 / math.ceil(together / gpus)) / 1e4}  # Ray's precision


@contextlib.contextmanager
def _connection(arguments: Mapping[str, Any]) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ModuleNotFoundError:
        raise CardlabError("hydra/launcher=ray needs Ray: pip install 'ray>=2.50,<3'") from None
    # Without an address, Ray would start a cluster of its own.
    options = {
        "log_to_driver": False,
        "logging_level": "ERROR",
        **arguments,
        "address": arguments.get("address") or "auto",
    }
    try:
        ray.init(**options)
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        raise CardlabError(f"cannot join the Ray cluster at {options['address']}: {brief(error)}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _train(values: dict[str, Any], name: str, agents: bytes, modules: Mapping[str, bytes]) -> dict[str, bytes]:
    """On a worker: one whole run, and its files by name. The user's modules come with it."""
    code = Path(tempfile.mkdtemp(prefix="modules-")) if modules else Path()  # The worker may keep them imported.
    for path, source in modules.items():
        storage.write_atomic(code / path, source)
        user_code.search(code)
    with tempfile.TemporaryDirectory(prefix="cardlab-") as scratch:
        config = Config(values)  # which imports the classes that the agents needs
        folder = single_run.run(config, name, Path(scratch), None, pickle.loads(agents)).folder
        return {
            str(path.relative_to(folder)): path.read_bytes()
            for path in (folder / runs.PROVENANCE, *runs.results(folder))
        }


def _receive(trial: Trial, files: Mapping[str, bytes], checkout: Mapping[str, Any], parent: str | None) -> Outcome:
    """On the driver: fill the trial's folder, and log it. The worker knows its code, and the driver the commit."""
    with folders.claim(trial.folder, trial.config.identity()) as folder:
        for name, content in files.items():
            storage.write_atomic(folder / name, content)
        experiment = provenance.experiment_name(trial.config)
        dataclasses.replace(provenance.of_results(folder), experiment=experiment, **checkout).save(folder)
        (folder / runs.CHECKPOINT).unlink(missing_ok=True)
        model = None
        if trial.config.tracking.enabled:
            try:
                model = mlflow_runs.log_folder(trial.config, folder, trial.name, parent)
            except CardlabError as error:
                say(f"warning: {folder} is saved, but not logged: {error}")
        return Outcome(trial.name, folder, runs.read_metrics(folder), model)

"""Hydra multirun: every trial is checked first, and the finished ones are skipped."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from cardlab import runs
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow import cluster, compose, folders, learners, tracking, training
from cardlab.workflow.schema import Config
from cardlab.workflow.training import Outcome, Trial


def plan(overrides: Sequence[str], config_dir: Path | None = None) -> list[Trial]:
    """A sweep's trials. Unless `out` differs between them, each gets a folder of its own inside it."""
    lists = compose.expand([override for override in overrides if not _is_for_hydra(override)])
    configs = [compose.compose(own, config_dir) for own in lists]
    distinct = len(configs) > 1 and len({config.out for config in configs}) == len(configs)
    trials = {}
    for own, config in zip(lists, configs, strict=True):
        name = training.label(config, own)
        folder = (
            config.out if distinct and config.out else (config.out or Path("runs")) / folders.folder_name(name, config)
        )
        learners.check(config)
        folders.check(folder, config.identity())
        trials[folder] = Trial(own, config, name, folder)
    return list(trials.values())


def run(overrides: Sequence[str], config_dir: Path | None = None) -> list[Outcome | CardlabError]:
    name = " ".join(["sweep", *(o for o in overrides if not _is_for_hydra(o) and not o.startswith("out="))])
    return execute(plan(overrides, config_dir), name, list(filter(_is_for_hydra, overrides)), config_dir)


def execute(
    trials: list[Trial], name: str, launcher: list[str], config_dir: Path | None = None
) -> list[Outcome | CardlabError]:
    """Each trial's outcome or error: one that fails does not stop the others. `launcher` is Hydra's own overrides."""
    pending = [trial for trial in trials if not folders.is_finished(trial.folder)]
    outcomes: dict[Path, Outcome | CardlabError] = {
        trial.folder: Outcome(trial.name, trial.folder, runs.Run.load(trial.folder).metrics)
        for trial in trials
        if folders.is_finished(trial.folder)
    }
    if outcomes:
        say(f"Skipping {len(outcomes)} of {len(trials)} trials, which have finished.")
    if pending:
        token = folders.digest(sorted(str(trial.folder.resolve()) for trial in trials))
        with tracking.parent_run(trials[0].config, name, token) as parent:
            launched = _launch(pending, launcher, config_dir, parent)
            outcomes |= dict(zip((trial.folder for trial in pending), launched, strict=True))
    return [outcomes[trial.folder] for trial in trials]


def _is_for_hydra(override: str) -> bool:
    return override.lstrip("+~").startswith(("hydra.", "hydra/"))


def _launch(
    trials: list[Trial], overrides: list[str], config_dir: Path | None, parent: str | None
) -> list[Outcome | CardlabError]:
    with _launcher_settings(overrides, config_dir) as (context, settings):
        if settings.hydra.launcher._target_ == cluster.__name__:
            return cluster.launch(
                trials, cast(Any, OmegaConf.to_container(settings.hydra.launcher.ray, resolve=True)), parent
            )
        parallel = not settings.hydra.launcher._target_.endswith("BasicLauncher")
        workers = settings.hydra.launcher.get("n_jobs", -1) if parallel else 1
        workers = min(len(trials), workers if workers > 0 else learners.cores())
        threads = max(1, learners.cores() // workers)  # so that the trials together fill the cores, and no more
        jobs = [(trial.config.values, trial.name, trial.folder) for trial in trials]

        def task(_: DictConfig) -> Outcome | CardlabError:
            values, name, folder = jobs[HydraConfig.get().job.num]
            try:
                return training.run(Config(values | {"threads": values["threads"] or threads}), name, folder, parent)
            except CardlabError as error:
                return CardlabError(f"{name}: {error}")

        launcher = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=task, config=settings)
        return [job.return_value for job in launcher.launch([trial.overrides for trial in trials], initial_job_idx=0)]


@contextlib.contextmanager
def _launcher_settings(overrides: list[str], config_dir: Path | None) -> Iterator[tuple[HydraContext, DictConfig]]:
    from hydra._internal.callbacks import Callbacks

    with compose.hydra_session(config_dir) as hydra, tempfile.TemporaryDirectory() as scratch:
        try:
            settings = hydra.compose_config("config", [f"hydra.sweep.dir='{scratch}'", *overrides], RunMode.MULTIRUN)
        except HydraException as error:
            raise CardlabError(compose.explain(error, [])) from None
        yield HydraContext(config_loader=hydra.config_loader, callbacks=Callbacks(settings)), settings

"""Hydra multirun: every trial is checked first, and the finished ones are skipped."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf

from cardlab import runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow import cluster, compose, folders, launchers, learners, planning, tracking, training
from cardlab.workflow.records import Record
from cardlab.workflow.schema import Config
from cardlab.workflow.training import Outcome, Trial


def plan(overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None) -> list[Trial]:
    """A sweep's trials. Unless `out` differs between them, each gets a folder of its own inside it."""
    lists = compose.expand([override for override in overrides if not _is_for_a_launcher(override)])
    trials = {}
    configs = [planning.configure(own, config_dir, record, lambda c, own=own: _places(c, own)) for own in lists]  # type: ignore[misc]
    distinct = len(configs) > 1 and len({config.out for config in configs}) == len(configs)
    for own, config in zip(lists, configs, strict=True):
        folder = _places(config, own)[-1 if distinct else 0]
        learners.check(config, on_this_machine=False)
        folders.check(folder, config.identity())
        trials[folder] = Trial(own, config, training.label(config, own), folder)
    return list(trials.values())


def _places(config: Config, overrides: Sequence[str]) -> list[Path]:
    """A trial's folder inside `out`, and `out` itself."""
    inside = (config.out or Path("runs")) / folders.folder_name(training.label(config, overrides), config)
    return [inside, config.out or inside]


def run(
    overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None
) -> list[Outcome | CardlabError]:
    name = " ".join(["sweep", *(o for o in overrides if not _is_for_a_launcher(o) and not o.startswith("out="))])
    trials = plan(overrides, config_dir, record)
    if record:
        record.remark(trials[0].config)
    return execute(trials, name, list(filter(_is_for_a_launcher, overrides)), config_dir)


def execute(
    trials: list[Trial], name: str, launcher: list[str], config_dir: Path | None = None
) -> list[Outcome | CardlabError]:
    """Each trial's outcome or error: one that fails does not stop the others. `launcher` is Hydra's own overrides."""
    outcomes: dict[Path, Outcome | CardlabError] = {}
    for trial in trials:
        if folders.is_finished(trial.folder):
            training.check_finished(trial.folder, trial.config, learners.check(trial.config, on_this_machine=False))
            outcomes[trial.folder] = Outcome(trial.name, trial.folder, runs.Run.load(trial.folder).metrics)
    if outcomes:
        say(f"Skipping {len(outcomes)} of {len(trials)} trials, which have finished.")
    if pending := [trial for trial in trials if trial.folder not in outcomes]:
        launched = _launch(pending, launcher, config_dir, name, trials)
        outcomes |= dict(zip((trial.folder for trial in pending), launched, strict=True))
    return [outcomes[trial.folder] for trial in trials]


def _is_for_a_launcher(override: str) -> bool:
    key = override.lstrip("+~")
    return key.startswith(("hydra.", "hydra/")) and not key[len("hydra.") :].startswith("sweeper")


def _launch(
    pending: list[Trial], overrides: list[str], config_dir: Path | None, name: str, trials: list[Trial]
) -> list[Outcome | CardlabError]:
    with launchers.settings(overrides, config_dir) as (context, chosen):
        on_ray = chosen.hydra.launcher._target_ == cluster.__name__
        for trial in pending if not on_ray else ():
            learners.check(trial.config)
        config = trials[0].config
        with tracking.parent_run(config, name, _token(trials) if config.tracking.enabled else "") as parent:
            if on_ray:
                ray = cast(Any, OmegaConf.to_container(chosen.hydra.launcher.ray, resolve=True))
                return cluster.launch(pending, ray, parent)
            return launchers.launch(pending, context, chosen, parent)


def _token(trials: list[Trial]) -> str:
    """Names the sweep's MLflow run. It lies in the first trial's folder, so it moves with the sweep."""
    path = trials[0].folder / f".sweep-{folders.digest(sorted(trial.folder.name for trial in trials))}"
    if not path.exists():
        # Release 0.1 named a sweep after its folders' paths.
        begun = (path.parent / runs.TRACKING).exists()
        released = folders.digest(sorted(str(trial.folder.resolve()) for trial in trials))
        storage.write_atomic(path, released if begun else folders.fresh_token())
    return "".join(filter(str.isalnum, path.read_text(errors="ignore")))

"""From what a user typed to the runs that it stands for."""

import functools
from collections.abc import Sequence
from pathlib import Path

from cardlab.workflow.config import compose
from cardlab.workflow.config.overrides import expand
from cardlab.workflow.config.schema import Config
from cardlab.workflow.launch.records import Record
from cardlab.workflow.launch.single_run import Trial
from cardlab.workflow.runs import folders, migration, named_agents

_RUNS = Path("runs")


def configure(overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None) -> Config:
    """One run's configuration. If an earlier release began this run, it is the one that the run was begun with."""
    config = (record or compose).compose(overrides, config_dir)
    if config.out:
        places = [config.out]
    else:
        named = _RUNS.glob(f"{folders.stem(folders.label(config, overrides))}-*")
        places = [folder for folder in sorted(named) if not folders.is_finished(folder)]
    earlier = next((run for run in migration.earlier_runs(places) if run.was_begun_by(config)), None)
    return earlier.take_up(config) if earlier else config


def trials(overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None) -> list[Trial]:
    """A sweep's trials, all checked. Unless `out` differs between them, each gets a folder of its own inside it."""
    lists = expand(overrides)
    configs = [(record or compose).compose(own, config_dir) for own in lists]
    distinct = len(configs) > 1 and len({config.out for config in configs}) == len(configs)
    fixed = set(lists[0]).intersection(*lists)
    earlier_in = functools.cache(lambda parent: list(migration.earlier_runs(sorted(parent.glob("*")))))
    planned = {}
    for own, config in zip(lists, configs, strict=True):
        label, parent = folders.label(config, own), config.out or _RUNS
        if distinct and config.out:
            folder, stored = config.out, list(migration.earlier_runs([config.out]))
        else:
            folder = parent / folders.folder_name(label, config)
            stored = [run for run in earlier_in(parent) if run.folder.name.rpartition("-")[0] == folders.stem(label)]
        if earlier := next((run for run in stored if run.was_begun_by(config)), None):
            config, folder = earlier.take_up(config), earlier.folder
        named_agents.check(config, on_this_machine=False)
        folders.check(folder, config.identity())
        planned[folder] = Trial(own, config, folders.label(config, own, [o for o in own if o not in fixed]), folder)
    return list(planned.values())

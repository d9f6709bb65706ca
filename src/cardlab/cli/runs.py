"""`train`, `simulate`, `evaluate`, `report` and `log`."""

import contextlib
import glob
import json
import os
import sys
from argparse import Namespace
from pathlib import Path

import yaml

import cardlab
from cardlab import runs
from cardlab.agents.loading import opened
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import CardlabError, printable
from cardlab.core.progress import progress_bar, say
from cardlab.workflow import library
from cardlab.workflow.config import compose
from cardlab.workflow.launch import planning
from cardlab.workflow.launch.records import Record
from cardlab.workflow.launch.single_run import Outcome
from cardlab.workflow.runs import folders
from cardlab.workflow.sweeps import sweep


def _show(arguments: Namespace, record: Record | None = None) -> None:
    config = planning.configure(arguments.overrides, arguments.config_dir, record)
    print(yaml.safe_dump(config.values, sort_keys=False), end="")


def train(arguments: Namespace) -> int:
    source = getattr(arguments, "record", None)
    if arguments.cfg:
        _show(arguments, Record.open(source) if source else None)
        return 0
    if arguments.multirun:
        outcomes = sweep.run(arguments.overrides, arguments.config_dir, Record.open(source) if source else None)
    else:
        run = cardlab.train(*arguments.overrides, config_dir=arguments.config_dir, record=source)
        outcomes = [Outcome(run.label, run.folder, run.metrics, run.model)]
    for outcome in outcomes:
        if isinstance(outcome, CardlabError):
            print(printable(f"error: {outcome}"), file=sys.stderr)
            continue
        print(printable(f"{summary.describe(outcome.label, outcome.metrics)}\n  run folder: {outcome.folder}"))
        if outcome.model:
            print(f"  MLflow model: {outcome.model}")
    return int(any(isinstance(outcome, CardlabError) for outcome in outcomes))


def simulate(arguments: Namespace) -> None:
    if arguments.cfg:
        _show(arguments)
        return
    config = compose.compose(arguments.overrides, arguments.config_dir)
    with progress_bar("baselines", len(config.game.baselines()), "agents") as bar:
        simulation = evaluation.simulate(config.game, config.evaluation, bar.update)
    out = config.out or Path("runs") / folders.folder_name(f"simulate-{config.game.name}", config)
    simulation.save(out)
    for name, metrics in simulation.baselines.items():
        print(summary.describe(name, metrics))
    print(printable(f"Deals and results: {out}"))


def evaluate(arguments: Namespace) -> None:
    metrics = cardlab.evaluate(arguments.agent, arguments.deals, seed=arguments.seed, game=arguments.game)
    print(json.dumps(metrics, indent=1) if arguments.json else printable(summary.describe(arguments.agent, metrics)))


def _finished(paths: list[Path]) -> tuple[list[Path], list[str]]:
    """The runs to work on, and the names of those that are left out."""
    found = runs.find(paths, unfinished=True)
    left_out = [folder for folder in found if runs.is_unfinished(folder)] if len(found) > 1 else []
    if len(left_out) == len(found):
        raise CardlabError(f"none of the {len(found)} runs has finished; give their command again to resume them")
    for folder in left_out:
        say(f"warning: {folder} has not finished, and is left out.")
    return [folder for folder in found if folder not in left_out], [folder.name for folder in left_out]


def _is_runs(name: str) -> bool:
    """A folder of runs wins over a built-in agent of that name."""
    return any(glob.glob(f"{glob.escape(name)}/{inside}{runs.CONFIG}") for inside in ("", "*/"))  # noqa: PTH207


def report(arguments: Namespace) -> None:
    from cardlab.report import render

    names = list(dict.fromkeys(map(os.fspath, arguments.runs)))
    paths = [Path(name) for name in names if _is_runs(name)]
    finished, left_out = _finished(paths) if paths else ([], [])
    with contextlib.ExitStack() as stack:
        agents = [stack.enter_context(opened(name)) for name in names if not _is_runs(name)]
        page = render(list(map(runs.Run.load, finished)), left_out, agents, getattr(arguments, "deals", None))
    storage.write_atomic(arguments.out, page)
    print(printable(f"Report: {arguments.out}"))


def log(arguments: Namespace) -> None:
    for folder in _finished(arguments.runs)[0]:
        print(printable(f"{folder}: {library.log(folder, getattr(arguments, 'experiment', None))}"))

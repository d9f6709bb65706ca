"""`train`, `simulate`, `report` and `log`."""

import sys
from argparse import Namespace
from pathlib import Path

import yaml

from cardlab import runs
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.workflow import compose, folders, sweep, tracking, training
from cardlab.workflow.schema import Config


def _show(arguments: Namespace) -> None:
    print(yaml.safe_dump(compose.compose(arguments.overrides, arguments.config_dir).values, sort_keys=False), end="")


def train(arguments: Namespace) -> int:
    if arguments.cfg:
        _show(arguments)
        return 0
    if arguments.multirun:
        outcomes = sweep.run(arguments.overrides, arguments.config_dir)
    else:
        config = compose.compose(arguments.overrides, arguments.config_dir)
        outcomes = [training.run(config, training.label(config, arguments.overrides), config.out)]
    for outcome in outcomes:
        if isinstance(outcome, CardlabError):
            print(f"error: {outcome}", file=sys.stderr)
            continue
        print(summary.describe(outcome.label, outcome.metrics))
        print(f"  run folder: {outcome.folder}")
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
    print(f"Deals and results: {out}")


def report(arguments: Namespace) -> None:
    from cardlab.report import render

    storage.write_atomic(arguments.out, render([runs.Run.load(folder) for folder in runs.find(arguments.runs)]))
    print(f"Report: {arguments.out}")


def log(arguments: Namespace) -> None:
    for folder in runs.find(arguments.runs):
        config = Config(runs.read_config(folder))
        print(f"{folder}: {tracking.log_folder(config, folder, training.label(config, []))}")

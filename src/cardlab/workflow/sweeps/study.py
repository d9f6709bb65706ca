"""A study: questions, each answered by sweeps. Its trials are the children of one MLflow run."""

import dataclasses
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cardlab.core import settings, storage
from cardlab.core.errors import CardlabError
from cardlab.workflow.launch.single_run import Trial
from cardlab.workflow.runs import folders, named_agents, provenance
from cardlab.workflow.runs.input_hashes import InputHashes
from cardlab.workflow.sweeps import launchers, sweep

Questions = dict[str, list[Trial]]


@dataclass(frozen=True)
class Design:
    """A study's params.yaml. Each line is overrides, as `cardlab train -m` takes them."""

    name: str
    questions: dict[str, list[str]]
    every_trial: str = ""
    smoke: str = "experiment=smoke"  # replaces the keys that it names, if `experiment` is smoke
    launcher: str = ""
    experiment: Literal["smoke"] | None = None
    config_dir: str | None = None  # the user's own configuration files, relative to the study's folder

    @property
    def config_folder(self) -> Path | None:
        return Path(self.config_dir) if self.config_dir else None

    def sweeps(self, question: str) -> list[list[str]]:
        last = self.smoke if self.experiment else ""
        lines = [shlex.split(f"{self.every_trial} {line} {last}") for line in self.questions[question]]
        return [list({word.partition("=")[0]: word for word in words}.values()) for words in lines]


def read_design(params: Path) -> Design:
    return settings.parse(Design, storage.read_yaml(params), f"{params}: ")


def plan(design: Design) -> Questions:
    return {
        question: [
            trial for overrides in design.sweeps(question) for trial in sweep.plan(overrides, design.config_folder)
        ]
        for question in design.questions
    }


def run(design: Design, questions: Questions, work: Path, out: Path) -> None:
    """Train in `work`, skipping what has finished there, and copy each question's runs to a folder in `out`.

    A trial's folder is named after its code and inputs too, so nothing old is reused.
    """
    trials: dict[str, Trial] = {}  # Questions share a trial that they have in common.
    members: dict[str, list[Trial]] = {}
    for question, own in questions.items():
        for trial in own:
            hashes = InputHashes.of(trial.config, named_agents.check(trial.config, on_this_machine=False))
            placed = dataclasses.replace(trial, folder=work / folders.digest(hashes) / trial.folder.name)
            members.setdefault(question, []).append(trials.setdefault(folders.digest(trial.config.identity()), placed))

    name = " ".join(filter(None, [design.name, design.experiment]))
    outcomes = sweep.execute(list(trials.values()), name, launchers.choose(shlex.split(design.launcher)))
    if failures := [str(outcome) for outcome in outcomes if isinstance(outcome, CardlabError)]:
        raise CardlabError("\n".join(failures))
    for question, own in members.items():
        for trial in own:
            provenance.copy_results(trial.folder, out / question / trial.folder.name)

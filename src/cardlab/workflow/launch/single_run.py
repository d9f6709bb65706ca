"""One training run, from its configuration to its finished folder and its record."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cardlab import __version__, runs
from cardlab.agents.trained import files
from cardlab.arena import evaluation
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.learn.base import Learner, Metrics
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import folders, learning, machine, named_agents, provenance
from cardlab.workflow.runs.input_hashes import InputHashes, changed
from cardlab.workflow.tracking.mlflow_runs import Tracker


@dataclass(frozen=True)
class Trial:
    """A run that a sweep has planned."""

    overrides: list[str]
    config: Config
    name: str
    folder: Path


class Outcome(NamedTuple):
    label: str
    folder: Path
    metrics: dict[str, Any]
    model: str | None = None  # its MLflow URI


def run(
    config: Config,
    name: str,
    folder: Path | None = None,
    parent: str | None = None,
    agents: named_agents.NamedAgents | None = None,
) -> Outcome:
    """Train and evaluate in `folder`, by default a fresh one, or carry on from where it stopped.

    `parent` is the MLflow run of the sweep that this run is a trial of. `agents` are the opponent and
    initial agents, if their files are on another machine.
    """
    agents = agents or named_agents.check(config)
    if folder:
        folders.check(folder, config.identity())
        if folders.is_finished(folder):
            check_finished(folder, config, agents)
            say(f"{folder} has finished already.")
            return Outcome(name, folder, runs.read_metrics(folder))
    learner = learning.prepare(config, agents)
    tracker = Tracker(config, name, parent)
    if folder:
        claim = folders.claim(folder, config.identity())
    else:
        claim = folders.claim_fresh(Path("runs") / folders.folder_name(name, config), config.identity())
    with claim as folder, tracker.running():
        if folders.is_finished(folder):  # Another process was quicker.
            return Outcome(name, folder, runs.read_metrics(folder))
        if (folder / runs.CHECKPOINT).exists() and (own := _agents_at_start(folder, config, agents)) is not agents:
            agents, learner = own, learning.prepare(config, own)
        agent, curves = learn(config, agents, folder, tracker, learner)
        simulation = evaluation.simulate(agent.trained_on, config.evaluation)
        metrics = evaluation.evaluate(agent.trained_on, agent, simulation, agents.opponent)
        storage.write_json(folder / runs.METRICS, metrics)
        model = tracker.finish(curves, metrics)
        (folder / runs.CHECKPOINT).unlink()
    return Outcome(name, folder, metrics, model)


def _agents_at_start(folder: Path, config: Config, agents: named_agents.NamedAgents) -> named_agents.NamedAgents:
    """A run that release 0.1 began, which recorded no code, keeps the agents that its names stood for then."""
    record = provenance.read(folder)
    return agents if record and record.code is not None else named_agents.as_in_first_release(config, agents)


def learn(
    config: Config, agents: named_agents.NamedAgents, folder: Path, tracker: Tracker, learner: Learner | None = None
) -> tuple[files.Trained, list[Metrics]]:
    """Train in a claimed folder, and write the agent, its curves and its provenance there."""
    learner = learner or learning.prepare(config, agents)
    hashes, device = InputHashes.of(config, agents), machine.describe_device(config)
    record = stored = provenance.read(folder)
    if (folder / runs.CHECKPOINT).exists():
        record = record or provenance.unknown(folders.fresh_token())
        _check_resumable(folder, record, hashes, config.resume)
        record = provenance.resume(record, hashes, device)
    elif record is None or record.code is None or record.differences(hashes):
        record = provenance.begin(config, tracker.name, hashes, device)
    experiment = config.tracking.experiment or record.experiment
    record = dataclasses.replace(record, experiment=experiment, send_diff=config.tracking.diff, results=None)
    if record != stored:
        record.save(folder)
    tracker.start(folder)
    agent, curves = learning.learn(config, learner, agents.opponent, folder, tracker.name, tracker.log_curves)
    provenance.seal(record, folder)
    return agent, curves


def _check_resumable(folder: Path, record: provenance.Provenance, now: InputHashes, resume: str) -> None:
    """A checkpoint goes on under the code that made it, or under a later release."""
    before = record.latest
    if names := before.changed_inputs(now):
        raise CardlabError(
            f"{folder} cannot resume: {names} changed since it began; restore that, or give another out="
        )
    names = changed(before.code or {}, now.code) if before.cardlab == __version__ else ""
    if names and resume != "any_code":
        raise CardlabError(
            f"{folder} cannot resume: the code changed since it began ({names}); "
            "give another out=, or resume=any_code to go on and have that recorded"
        )


def check_finished(folder: Path, config: Config, agents: named_agents.NamedAgents) -> None:
    """Before a finished run stands in for this one: refuse other inputs or edited code, and name another release."""
    before, now = provenance.of_results(folder).latest, InputHashes.of(config, _agents_at_start(folder, config, agents))
    if names := before.changed_inputs(now):
        raise CardlabError(f"{folder} holds a run from before {names} changed; give another out=")
    if before.code is None or not (names := changed(before.code, now.code)):
        return
    if before.cardlab != __version__:
        say(f"{folder} was trained with cardlab {before.cardlab}.")
    elif config.resume != "any_code":
        raise CardlabError(
            f"{folder} holds a run from before the code changed ({names}); "
            "give another out=, or resume=any_code to use that run as it is"
        )

"""One training run, from its configuration to its finished folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from cardlab import runs
from cardlab.agents import files
from cardlab.arena import evaluation
from cardlab.core import storage
from cardlab.core.errors import TrainingError
from cardlab.core.progress import progress_bar, say
from cardlab.learn.loop import Interrupted, Row, Training
from cardlab.workflow import folders, learners
from cardlab.workflow.schema import Config
from cardlab.workflow.tracking import Tracker

_UNNAMED = ("game", "agent", "reward", "seed", "out", "threads", "device", "checkpoint_seconds", "snapshots")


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


def label(config: Config, overrides: Sequence[str]) -> str:
    """A name to tell runs apart at a glance: the game, the reward or agent, what was overridden, the seed."""
    words = [config.game.name, config.reward if config.game.seats == 2 else config.agent_name]
    for override in overrides:
        key, _, value = override.lstrip("+").partition("=")
        if key == "experiment":
            words.append(value)
        elif key not in _UNNAMED and not key.startswith(("hydra", "tracking.")):
            words.append(f"{key.rpartition('.')[2]}={value}")
    return " ".join([*words, f"seed={config.seed}"])


def run(
    config: Config,
    name: str,
    folder: Path | None = None,
    parent: str | None = None,
    company: learners.Company | None = None,
) -> Outcome:
    """Train and evaluate in `folder`, by default a fresh one, or carry on from where it stopped.

    `parent` is the MLflow run of the sweep that this run is a trial of. `company` stands in for
    agents whose files are on another machine.
    """
    company = company or learners.check(config)
    if folder:
        folders.check(folder, config.identity())
    tracker = Tracker(config, name, parent)
    if folder:
        claim = folders.claim(folder, config.identity())
    else:
        claim = folders.claim_fresh(Path("runs") / folders.folder_name(name, config), config.identity())
    with claim as folder:
        if folders.is_finished(folder):
            say(f"{folder} has finished already.")
            return Outcome(name, folder, runs.Run.load(folder).metrics)
        agent, curves = learn(config, company, folder, tracker)
        simulation = evaluation.simulate(agent.trained_on, config.evaluation)
        metrics = evaluation.evaluate(agent.trained_on, agent, simulation, company.opponent)
        storage.write_json(folder / runs.METRICS, metrics)
        model = tracker.finish(curves, metrics)
        (folder / runs.CHECKPOINT).unlink()
    return Outcome(name, folder, metrics, model)


def learn(config: Config, company: learners.Company, folder: Path, tracker: Tracker) -> tuple[files.Trained, list[Row]]:
    """Train in a claimed folder, and write the agent and its curves there."""
    learner = learners.build(config, company)
    training = Training(learner, folder / runs.CHECKPOINT, config.training_keys())
    unit = "hands" if config.agent_name == "qlearning" else "turns"
    if learner.progress:
        say(f"Resuming {folder} from {learner.progress:,} of {learner.budget:,} {unit}.")
    tracker.start(folder)
    with progress_bar(tracker.name, learner.budget, unit, learner.progress) as bar, threadpool_limits(1, "blas"):

        def sink(progress: int, curves: list[Row]) -> None:
            if progress * config.snapshots // learner.budget > bar.n * config.snapshots // learner.budget:
                files.save(learner.agent(), folder / runs.SNAPSHOTS / f"{progress:013d}.npz")
            bar.update(progress - bar.n)
            tracker.log_curves(curves)

        try:
            training.run(
                evaluation.monitor(learner.agent().trained_on, company.opponent), sink, config.checkpoint_seconds
            )
        except Interrupted:
            tracker.stop("KILLED")
            raise Interrupted(f"Saved in {folder}. Give the same command again to resume.") from None
        except TrainingError as error:
            tracker.stop("FAILED")
            kept = f"\nThe last good checkpoint is kept: {training.checkpoint}" if training.checkpoint.exists() else ""
            raise TrainingError(f"{error}{kept}") from None

    agent = learner.agent()
    files.save(agent, folder / runs.AGENT)
    storage.write_json(folder / runs.CURVES, training.curves.rows)
    if agent.trained_on.offer("table"):
        storage.write_atomic(folder / runs.POLICY, runs.policy_csv(agent))
    return agent, training.curves.rows

"""Training in a claimed folder. The results depend on this code and on what it imports, and on no tracker."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from cardlab import runs
from cardlab.agents.base import Agent
from cardlab.agents.trained import files, own_code
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import TrainingError
from cardlab.core.progress import progress_bar, say
from cardlab.learn.base import Learner, Metrics, Task
from cardlab.learn.loop import Interrupted, Training
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import machine, named_agents


def prepare(config: Config, agents: named_agents.NamedAgents) -> Learner:
    machine.check_memory(config)
    settings, threads = dataclasses.replace(config.agent, **config.as_begun), config.threads or joblib.cpu_count()
    reward, device = config.reward_function(), machine.device_for(config)
    return config.learner.build(Task(config.game, settings, reward, config.seed, threads, device, *agents))


def learn(
    config: Config,
    learner: Learner,
    opponent: Agent | None,
    folder: Path,
    name: str,
    on_curves: Callable[[list[Metrics]], None],
) -> tuple[files.Trained, list[Metrics]]:
    """Carry on from any checkpoint to the end of the budget, and write the agent and its curves."""
    training = Training(learner, folder / runs.CHECKPOINT, config.training_keys())
    measure = evaluation.monitor(game := learner.agent().trained_on, opponent)

    def as_played(agent: files.Trained) -> files.Trained:
        return agent.playing("greedy") if config.began_greedy else agent

    unit = config.agent.unit
    if learner.progress:
        say(f"Resuming {folder} from {learner.progress:,} of {learner.budget:,} {unit}.")
    with progress_bar(name, learner.budget, unit, learner.progress) as bar, threadpool_limits(1, "blas"):

        def sink(progress: int, curves: list[Metrics]) -> None:
            if progress * config.snapshots // learner.budget > bar.n * config.snapshots // learner.budget:
                files.save(as_played(learner.agent()), folder / runs.SNAPSHOTS / f"{progress:013d}.npz")
            bar.set_postfix_str(summary.strength(curves, game), refresh=False)
            bar.update(progress - bar.n)
            on_curves(curves)

        try:
            training.run(lambda agent: measure(as_played(agent)), sink, config.checkpoint_seconds)
        except Interrupted:
            raise Interrupted(f"Saved in {folder}. Give the same command again to resume.") from None
        except TrainingError as error:
            kept = f"\nThe last good checkpoint is kept: {training.checkpoint}" if training.checkpoint.exists() else ""
            raise TrainingError(f"{error}{kept}") from None

    agent = as_played(learner.agent())
    files.save(agent, folder / runs.AGENT)
    own_code.keep(agent, folder)
    storage.write_json(folder / runs.CURVES, training.curves.rows)
    if policy := runs.policy_csv(agent):
        storage.write_atomic(folder / runs.POLICY, policy)
    return agent, training.curves.rows

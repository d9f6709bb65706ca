"""Training in a claimed folder. The results depend on this code and on what it imports, and on no tracker."""

from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from cardlab import runs
from cardlab.agents import files, own_code
from cardlab.agents.base import Agent
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import TrainingError
from cardlab.core.progress import progress_bar, say
from cardlab.learn.loop import Interrupted, Learner, Row, Training
from cardlab.workflow import learners, machine
from cardlab.workflow.schema import Config


def prepare(config: Config, agents: learners.Company) -> Learner:
    machine.check_memory(config)
    return learners.build(config, agents)


def learn(
    config: Config,
    learner: Learner,
    opponent: Agent | None,
    folder: Path,
    name: str,
    on_curves: Callable[[list[Row]], None],
) -> tuple[files.Trained, list[Row]]:
    """Carry on from any checkpoint to the end of the budget, and write the agent and its curves."""
    training = Training(learner, folder / runs.CHECKPOINT, config.training_keys())
    game = learner.agent().trained_on
    unit = "hands" if config.budget_key == "games" else "turns"
    if learner.progress:
        say(f"Resuming {folder} from {learner.progress:,} of {learner.budget:,} {unit}.")
    with progress_bar(name, learner.budget, unit, learner.progress) as bar, threadpool_limits(1, "blas"):

        def sink(progress: int, curves: list[Row]) -> None:
            if progress * config.snapshots // learner.budget > bar.n * config.snapshots // learner.budget:
                files.save(learner.agent(), folder / runs.SNAPSHOTS / f"{progress:013d}.npz")
            bar.set_postfix_str(summary.strength(curves, game), refresh=False)
            bar.update(progress - bar.n)
            on_curves(curves)

        try:
            training.run(evaluation.monitor(game, opponent), sink, config.checkpoint_seconds)
        except Interrupted:
            raise Interrupted(f"Saved in {folder}. Give the same command again to resume.") from None
        except TrainingError as error:
            kept = f"\nThe last good checkpoint is kept: {training.checkpoint}" if training.checkpoint.exists() else ""
            raise TrainingError(f"{error}{kept}") from None

    agent = learner.agent()
    files.save(agent, folder / runs.AGENT)
    own_code.keep(agent, folder)
    storage.write_json(folder / runs.CURVES, training.curves.rows)
    if agent.trained_on.offer("table"):
        storage.write_atomic(folder / runs.POLICY, runs.policy_csv(agent))
    return agent, training.curves.rows

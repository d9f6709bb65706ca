"""The simulate and evaluate stages."""

from pathlib import Path

from cardlab import runs
from cardlab.agents.trained import files
from cardlab.arena import evaluation, summary
from cardlab.core import sources, storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow.runs import named_agents, provenance
from cardlab.workflow.stages.resolved import read
from cardlab.workflow.tracking import mlflow_runs


def simulate(resolved: Path, out: Path) -> None:
    config, _ = read(resolved)
    evaluation.simulate(config.game, config.evaluation).save(out)


def evaluate(resolved: Path, simulation: Path, trained: Path, run: Path, headline: Path, hashes: Path) -> None:
    """Make the finished run folder `run`: the results in `trained`, and their metrics."""
    config, name = read(resolved)
    agent, opponent = files.load(trained), named_agents.check(config, on_this_machine=False).opponent
    metrics = evaluation.evaluate(agent.trained_on, agent, evaluation.Simulation.load(simulation), opponent)
    usual = config.evaluation == evaluation.Evaluation()
    provenance.copy_results(trained, run)
    storage.write_json(run / runs.METRICS, metrics if usual else metrics | {"evaluation": vars(config.evaluation)})
    storage.write_json(headline, summary.headline(agent.trained_on, metrics))
    storage.write_json(hashes, sources.hashes({path.name: path for path in (run / runs.CONFIG, *runs.results(run))}))
    print(summary.describe(name, metrics))
    if config.tracking.enabled:
        try:
            mlflow_runs.log_evaluation(config, run, metrics)
        except CardlabError as error:
            say(f"warning: the evaluation is saved, but not logged: {error}")

"""The simulate and evaluate stages."""

from pathlib import Path

from cardlab import runs
from cardlab.agents.trained import files
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow.stages.resolved import read


def simulate(resolved: Path, out: Path) -> None:
    config, _ = read(resolved)
    evaluation.simulate(config.game, config.evaluation).save(out)


def evaluate(resolved: Path, simulation: Path, run: Path, headline: Path) -> None:
    from cardlab.workflow.runs import named_agents, provenance
    from cardlab.workflow.tracking import mlflow_runs

    config, name = read(resolved)
    agent, rival = files.load(run), named_agents.check(config, on_this_machine=False).opponent
    metrics = evaluation.evaluate(agent.trained_on, agent, evaluation.Simulation.load(simulation), rival)
    usual = config.evaluation == evaluation.Evaluation()
    storage.write_json(run / runs.METRICS, metrics if usual else metrics | {"evaluation": vars(config.evaluation)})
    storage.write_json(headline, summary.headline(agent.trained_on, metrics))
    print(summary.describe(name, metrics))
    if (record := provenance.of_results(run)).latest.code:  # The agent may have come from DVC's cache.
        record.save(run)
    if config.tracking.enabled:
        try:
            mlflow_runs.log_evaluation(config, run, metrics)
        except CardlabError as error:
            say(f"warning: the evaluation is saved, but not logged: {error}")

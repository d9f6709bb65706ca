"""Training, evaluating and logging as Python functions. The commands of the same names call them."""

import dataclasses
import html
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.agents.base import Agent
from cardlab.agents.loading import AgentLike, game_of, opened, without_play_mode
from cardlab.arena import evaluation, summary
from cardlab.arena.compare import choose_game
from cardlab.core import settings, user_code
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar, say
from cardlab.workflow.config.schema import Config
from cardlab.workflow.launch import planning, single_run
from cardlab.workflow.launch.records import Record
from cardlab.workflow.runs import folders, named_agents, provenance
from cardlab.workflow.runs.input_hashes import agent_hash
from cardlab.workflow.tracking import mlflow_runs


@dataclasses.dataclass(frozen=True, repr=False)
class Run(runs.Run):
    """What `train` returns. It stands for its folder wherever an agent or a path is taken."""

    label: str = ""
    model: str | None = None  # its MLflow URI, if it was logged just now

    def __repr__(self) -> str:
        return f"{summary.describe(self.label, self.metrics)}\n  run folder: {self.folder}"

    def _repr_html_(self) -> str:
        """A notebook shows the report, in a frame that keeps its styles to itself."""
        from cardlab.report import render

        page = html.escape(render([self]))
        return (
            f'<iframe sandbox title="cardlab report" srcdoc="{page}" style="width:100%;height:720px;border:0"></iframe>'
        )


def train(
    *overrides: str,
    config_dir: user_code.Folder = None,
    record: str | os.PathLike[str] | None = None,
    group: str | None = None,
) -> Run:
    """Train and evaluate one agent, as `cardlab train` does. Each override is `"key=value"`.

    With a `record`, the overrides change that recorded configuration in place of the defaults. In MLflow, the runs
    that name the same `group` are the children of one run of that name.
    """
    folder = None if config_dir is None else Path(config_dir).expanduser()
    recorded = None if record is None else Record.open(os.fspath(record))
    config = planning.configure(_texts(overrides), folder, recorded)
    if recorded:
        recorded.remark(config)
    grouped = mlflow_runs.parent_run(config, group, f"group{folders.digest(group)}") if group else nullcontext()
    with grouped as parent:
        outcome = single_run.run(config, folders.label(config, overrides), config.out, parent)
    return Run(**vars(runs.Run.load(outcome.folder)), label=outcome.label, model=outcome.model)


def _texts(overrides: Sequence[object]) -> list[str]:
    if not all(isinstance(override, str) for override in overrides):
        raise CardlabError('give each override as a text of its own, as in train("experiment=smoke", "seed=1")')
    return list(map(str, overrides))


def evaluate(
    agent: AgentLike,
    deals: int | None = None,
    *,
    seed: int | None = None,
    game: str | None = None,
    config_dir: user_code.Folder = None,
) -> dict[str, Any]:
    """What a run's `metrics.json` holds, measured again. Nothing is written.

    A run keeps its own deals, seed and opponent unless these are given. `game` is for an agent that plays several.
    """
    user_code.load(config_dir)
    folder = Path(without_play_mode(os.fspath(agent))) if isinstance(agent, os.PathLike | str) else None
    run = folder if folder and os.path.isfile(folder / runs.CONFIG) else None  # noqa: PTH113 - any name
    terms = runs.evaluation_of(run) if run else {}
    given = {key: value for key, value in (("deals", deals), ("seed", seed)) if value is not None}
    plan = settings.parse(evaluation.Evaluation, terms | given)
    with opened(agent) as player:
        trained = getattr(getattr(player, "policy", player), "trained_on", None)
        played = trained if trained and game in (None, game_of(player)) else choose_game([player], game, {})
        player.check(played)
        opponent = _opponent(run) if run else None
        simulation = evaluation.simulate(played, plan)
        with progress_bar("evaluation", evaluation.pairs(played, simulation, opponent), "pairs") as bar:
            return evaluation.evaluate(played, player, simulation, opponent, bar.update)


def _opponent(folder: Path) -> Agent | None:
    """The agent that a run trained against, unless it is gone or its name now stands for another agent."""
    name = runs.read_config(folder)["agent"].get("opponent")
    if name is None:
        return None
    try:
        opponent, record = named_agents.load_named("agent.opponent", str(name)), provenance.read(folder)
        recorded = (record.latest.inputs or {}).get("agent.opponent") if record else None
        if recorded not in (None, agent_hash(opponent)):
            raise CardlabError(f"agent.opponent: {name} has changed since the run trained against it")
        return opponent
    except CardlabError as error:
        say(f"warning: vs_opponent is left out: {error}")
        return None


def log(folder: Path, experiment: str | None = None) -> str:
    """Log a finished run to MLflow, or complete its log. Returns the URI of its model."""
    config = Config(runs.read_config(folder) | {"tracking": {"experiment": experiment}}, trusted=False)
    return mlflow_runs.log_folder(config, folder, folders.label(config, []))

"""The stages of the DVC pipelines. `pipelines/stage.py` runs them."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from cardlab import runs
from cardlab.agents import files
from cardlab.arena import evaluation, summary
from cardlab.core import storage
from cardlab.core.errors import CardlabError, shown
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.workflow import compose, folders, learners, study, tracking, training
from cardlab.workflow.schema import Config
from cardlab.workflow.store import project_root

_PACKAGE = Path(__file__).parents[1]
_TRAINING_CODE = ("games", "agents", "learn")


def configure(params: Path, resolved: Path, *sections: Path) -> None:
    """Compose conf/ with each section of `params`, and write the results to `resolved`."""
    values, names = runs.read_yaml(params), [section.name for section in sections]
    if not isinstance(values, dict):
        raise CardlabError(f"{params} must be a mapping")
    for key in values.keys() - {"experiment", *names}:
        raise CardlabError(f"{params}: unknown key {key}; it takes experiment, {', '.join(names)}")
    contents = {}
    for name in names:
        overrides = _overrides(name, values.get(name) or {}, values.get("experiment"))
        try:
            config = compose.compose(overrides)
            config.reward_function()
        except CardlabError as error:
            raise CardlabError(f"{params}, {name}: {error}") from None
        say(f"{name}: {params} overrides {' '.join(overrides[1:]) or 'nothing'}")
        contents[name] = {"label": training.label(config, overrides), **config.values, **config.identity()}
    for name, content in contents.items():
        header = "# Written by the configure stage. Edit conf/ or params.yaml, not this file.\n"
        storage.write_atomic(resolved / f"{name}.yaml", header + yaml.safe_dump(content, sort_keys=False))


def _overrides(name: str, section: Any, experiment: str | None) -> list[str]:
    if not isinstance(section, Mapping):
        raise CardlabError(f"params.yaml: {name} must be a mapping, not {shown(section)}")
    keys = {key: value for key, value in flatten(section).items() if value is not None}
    if isinstance(section.get("reward"), Mapping):
        raise CardlabError(f"params.yaml: {name}.reward is a reward's name; its values go under {name}.reward_options")
    if "out" in keys or "game" in keys:
        raise CardlabError(f"params.yaml: the pipeline sets {name}.out and which game {name} is")
    game = keys.pop("game.name", name)
    if "agent.name" in keys:
        keys["agent"] = keys.pop("agent.name")
    if experiment is not None and compose.game_of(experiment) in (None, game):
        keys = {"experiment": experiment} | keys
    return [f"game={game}", *(f"{key}={_literal(value)}" for key, value in keys.items())]


def _literal(value: Any) -> str:
    """A value in Hydra's override grammar."""
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_literal(item)}" for key, item in value.items()) + "}"
    return (
        value
        if isinstance(value, str) and value.replace(".", "").replace("-", "").replace("_", "").isalnum()
        else json.dumps(value, ensure_ascii=False)
    )


def _read(resolved: Path) -> tuple[Config, str]:
    values = runs.read_yaml(resolved)
    name = values.pop("label")
    return Config(values), name


def simulate(resolved: Path, out: Path) -> None:
    config, _ = _read(resolved)
    evaluation.simulate(config.game, config.evaluation).save(out)


def _training_code() -> bytes:
    paths = sorted(path for part in _TRAINING_CODE for path in (_PACKAGE / part).rglob("*.py"))
    return b"".join(path.read_bytes() for path in paths)


def _work_folder(*inputs: Any) -> Path:
    return project_root() / "runs" / ".pipeline" / folders.digest(inputs)


def train(resolved: Path, out: Path) -> None:
    """DVC deletes outputs before a stage runs, so training happens in a folder that it does not know.

    That folder is named after the configuration, the code and the agents involved: only the very
    same work resumes from its checkpoint.
    """
    config, name = _read(resolved)
    inputs = hashlib.sha256(_training_code())
    for agent in learners.check(config):
        for weights in getattr(agent, "weights", {}).values():
            inputs.update(weights.tobytes())
    work = _work_folder(config.identity(), inputs.hexdigest())

    training.run(config, name, work)
    for path in runs.results(work):
        if path.name != runs.METRICS:  # The evaluate stage writes its own.
            storage.write_atomic(out / path.relative_to(work), path.read_bytes())
    folders.write_config(out, config.training_keys())
    shutil.rmtree(work)


def evaluate(resolved: Path, simulation: Path, run: Path, headline: Path) -> None:
    config, name = _read(resolved)
    agent, rival = files.load(run), learners.check(config).opponent
    metrics = evaluation.evaluate(agent.trained_on, agent, evaluation.Simulation.load(simulation), rival)
    storage.write_json(run / runs.METRICS, metrics)
    storage.write_json(headline, summary.headline(metrics))
    print(summary.describe(name, metrics))
    if config.tracking.enabled:
        try:
            tracking.log_evaluation(config, run, metrics)
        except CardlabError as error:
            say(f"warning: the evaluation is saved, but not logged: {error}")


def report(out: Path, *folders: Path) -> None:
    from cardlab.report import render

    storage.write_atomic(out, render([runs.Run.load(folder) for folder in folders]))
    print(f"Report: {out}")


def select(candidates: Path, pool: Path, out: Path, results: Path) -> None:
    """Keep the snapshot in `candidates` that does best against the earlier agents in `pool`."""
    from cardlab.arena.selection import best_against

    def agents(run: Path) -> list[files.Trained]:
        loaded = {path: files.load(path) for path in sorted(run.glob(f"{runs.SNAPSHOTS}/*.npz"))}
        for path, agent in loaded.items():
            agent.name = f"{run.name} at {int(path.stem):,} turns"
        return list(loaded.values())

    config = Config(runs.read_config(candidates))
    variants = [config.game.from_options(config.game.options() | rules) for rules in getattr(config.agent, "mix", ())]
    best, table = best_against(agents(candidates), agents(pool), variants or [config.game])
    files.save(best, out)
    storage.write_json(results, {"chosen": best.name, "win_rate_against_pool": table})


def sweep(params: Path, out: Path) -> None:
    """A study's trials. Their work folder stays, so that a change to the study trains only what is new."""
    study.run(params, _work_folder(hashlib.sha256(_training_code()).hexdigest()), out)


def compare(trials: Path, results: Path, plot: Path) -> None:
    """The answer to one question of a study."""
    from cardlab.report import comparison, sweep_plots

    found = comparison.compare_all([runs.Run.load(folder) for folder in runs.find([trials])])
    if len(found) != 1:
        raise CardlabError(f"{trials} must hold two or more runs, all under the same rules")
    storage.write_json(results, found[0].content())
    storage.write_atomic(plot, sweep_plots.overview(found[0]))
    print(f"{trials.name}: {found[0].conclusion}")


STAGES: dict[str, Any] = {
    stage.__name__: stage for stage in (configure, simulate, train, evaluate, report, select, sweep, compare)
}

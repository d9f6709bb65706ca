"""The configure stage: conf/ and params.yaml, composed."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from cardlab.core import catalogue, storage
from cardlab.core.errors import CardlabError, shown
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.games.registry import own_games
from cardlab.workflow.config import compose
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import folders
from cardlab.workflow.stages import watching

_HEADER = "# Written by the configure stage. Edit conf/ or params.yaml, not this file.\n"


def configure(params: Path, resolved: Path, *sections: Path) -> None:
    """Compose conf/ with each section of `params`, and write the results to `resolved`."""
    values, names = storage.read_yaml(params), [section.name for section in sections]
    if not isinstance(values, dict):
        raise CardlabError(f"{params} must be a mapping")
    for key in values.keys() - {"experiment", *names}:
        raise CardlabError(f"{params}: unknown key {key}; it takes experiment, {', '.join(names)}")
    configs: list[Config] = []
    contents, earlier = {}, set[Path]()
    for name in names:
        overrides = _overrides(name, values.get(name) or {}, values.get("experiment"))
        try:
            config = compose.compose(overrides)
            config.reward_function()
            watching.check_declared(config, params.with_name("dvc.yaml"))
            inputs = watching.hashes_of(config, earlier)
        except CardlabError as error:
            raise CardlabError(f"{params}, {name}: {error}") from None
        say(f"{name}: {params} overrides {' '.join(overrides[1:]) or 'nothing'}")
        label = folders.label(config, overrides)
        contents[name] = {"label": label, **config.values, **config.identity(), "inputs": inputs}
        configs.append(config)
        earlier.add(Path("outputs", name))
    for name, content in contents.items():
        storage.write_atomic(resolved / f"{name}.yaml", _HEADER + yaml.safe_dump(content, sort_keys=False))
    watching.note(resolved.parent / "inputs", configs, earlier)


def _overrides(name: str, section: Any, experiment: str | None) -> list[str]:
    if not isinstance(section, Mapping):
        raise CardlabError(f"params.yaml: {name} must be a mapping, not {shown(section)}")
    keys = {key: value for key, value in flatten(section).items() if value is not None}
    if isinstance(section.get("reward"), Mapping):
        raise CardlabError(f"params.yaml: {name}.reward is a reward's name; its values go under {name}.reward_options")
    if "out" in keys or "game" in keys:
        raise CardlabError(f"params.yaml: the pipeline sets {name}.out and which game {name} is")
    game = keys.pop("game.name", name)
    if game != name and {str(game), name} <= catalogue.PLUGINS.keys() and game not in own_games():
        raise CardlabError(f"params.yaml: the stages of {name} depend on its code, so they cannot run {game}")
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

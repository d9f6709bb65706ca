"""The configure stage: conf/ and params.yaml, composed into one whole configuration for each run."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from cardlab.core import catalogue, storage
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.games.registry import own_games
from cardlab.workflow.config import compose
from cardlab.workflow.runs import folders
from cardlab.workflow.stages import resolved

_HEADER = "# Written by the configure stage. Edit conf/ or params.yaml, not this file.\n"
_WATCH, _HASHES = "watch.yaml", "hashes.json"
_SETTINGS = ("games", "experiment", "config_dir")  # Every other key of params.yaml is a section of overrides.
_TAKEN = (*_SETTINGS, "simulated", "trained", "evaluated", "stage", "watch")  # by outputs/ and by dvc.yaml

Contents = dict[str, dict[str, Any]]  # each run's `resolved.content`, by name


def configure(params: Path, out: Path, watched: Path) -> None:
    """Write a configuration for each of the `games`, and tell dvc.yaml whether it needs its `inputs` stage.

    dvc.yaml cannot list agent files or the user's code, since they come and go with params.yaml.
    While there are any, the `inputs` stage hashes them on every run, and this stage depends on the result.
    """
    contents = _games(params)
    _write(contents, out)
    watch = any(content["inputs"] or content["config_dir"] for content in contents.values())
    storage.write_atomic(watched / _WATCH, f"{_HEADER}watch: [{'files' if watch else ''}]\n")
    if watch:
        _write_hashes(contents, watched)
    else:
        (watched / _HASHES).unlink(missing_ok=True)


def inputs(params: Path, watched: Path) -> None:
    _write_hashes(_games(params), watched)


def phases(params: Path, out: Path, *names: Path) -> None:
    """Write a configuration for each of these sections. One may start from `outputs/NAME` of an earlier one."""
    _write(_compose(params, _read(params), [name.name for name in names], chained=True), out)


def _read(params: Path) -> dict[str, Any]:
    if not isinstance(values := storage.read_yaml(params), dict):
        raise CardlabError(f"{params} must be a mapping")
    return values


def _games(params: Path) -> Contents:
    values = _read(params)
    names = values.get("games")
    if not isinstance(names, list) or not names:
        raise CardlabError(f"{params}: games must list one or more games, as in games: [blackjack, lostcities]")
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name) or name in _TAKEN:
            raise CardlabError(f"{params}: {shown(name)} cannot be the name of a game's folder in outputs/")
        if names.count(name) > 1:
            raise CardlabError(f"{params}: games lists {name} twice")
    return _compose(params, values, names)


def _compose(params: Path, values: dict[str, Any], names: list[str], chained: bool = False) -> Contents:
    config_dir = Path(str(values["config_dir"])) if values.get("config_dir") else None
    if config_dir and not config_dir.expanduser().is_dir():
        raise CardlabError(f"{params}: config_dir is {config_dir}, which is not a folder")
    games = _configured_games([compose.conf_folder(), *filter(None, [config_dir])])
    for key in [*names, *values]:
        if key not in (*_SETTINGS, *games) and not _named_game(values.get(key)):
            advice = " (for a game of your own, set config_dir to the folder of its configuration)" * (key in names)
            kind, known = ("game", games) if key in names else ("key", [*_SETTINGS, *games])
            raise CardlabError(f"{params}: unknown {kind} {key}; {suggest(key, known)}{advice}")
    contents: Contents = {}
    for name in names:
        overrides = _overrides(name, values.get(name) or {}, values.get("experiment"), config_dir)
        earlier = [Path("outputs", other) for other in contents if chained]
        try:
            config = compose.compose(overrides, config_dir)
            config.reward_function()
            contents[name] = resolved.content(config, folders.label(config, overrides), config_dir, earlier)
        except CardlabError as error:
            raise CardlabError(f"{params}, {name}: {error}") from None
        say(f"{name}: {params} overrides {' '.join(overrides[1:]) or 'nothing'}")
    return contents


def _configured_games(config_dirs: Iterable[Path]) -> list[str]:
    return sorted({path.stem for folder in config_dirs for path in folder.expanduser().glob("game/[!.]*.yaml")})


def _named_game(section: Any) -> Any:
    """A section may have any name if it says which game it is."""
    return flatten(section).get("game.name") if isinstance(section, Mapping) else None


def _write(contents: Contents, out: Path) -> None:
    for path in out.glob("[!.]*.yaml"):
        if path.stem not in contents and path.read_bytes().startswith(_HEADER.encode()):
            path.unlink()
    for name, content in contents.items():
        storage.write_atomic(out / f"{name}.yaml", _HEADER + yaml.safe_dump(content, sort_keys=False))


def _write_hashes(contents: Contents, watched: Path) -> None:
    storage.write_json(watched / _HASHES, {name: folders.digest(content) for name, content in contents.items()})


def _overrides(name: str, section: Any, experiment: str | None, config_dir: Path | None = None) -> list[str]:
    if not isinstance(section, Mapping):
        raise CardlabError(f"params.yaml: {name} must be a mapping, not {shown(section)}")
    keys = {key: value for key, value in flatten(section).items() if value is not None}
    if isinstance(section.get("reward"), Mapping):
        raise CardlabError(f"params.yaml: {name}.reward is a reward's name; its values go under {name}.reward_options")
    if "out" in keys or "game" in keys:
        raise CardlabError(f"params.yaml: the pipeline sets {name}.out and which game {name} is")
    game = keys.pop("game.name", name)
    if game != name and {str(game), name} <= catalogue.PLUGINS.keys() and game not in own_games():
        raise CardlabError(f"params.yaml: {name} cannot run {game}; list {game} in games, under its own name")
    if "agent.name" in keys:
        keys["agent"] = keys.pop("agent.name")
    if experiment is not None and _game_of(experiment, config_dir) in (None, game):
        keys = {"experiment": experiment} | keys
    return [f"game={game}", *(f"{key}={_literal(value)}" for key, value in keys.items())]


def _game_of(experiment: str, config_dir: Path | None) -> str | None:
    """The game that an experiment is for, if it names one."""
    places = (folder.expanduser() for folder in (compose.conf_folder(), config_dir) if folder)
    path = next((path for folder in places if (path := folder / "experiment" / f"{experiment}.yaml").exists()), None)
    defaults = (storage.read_yaml(path) or {}).get("defaults", []) if path else []
    return next((entry["override /game"] for entry in defaults if "override /game" in entry), None)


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

"""A user's own games, observations and networks.

Their modules are imported only when a configuration names them: one that the user composes, or a
file in `--config-dir`. An agent file or a run folder holds just the names that they register.
"""

import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from cardlab.core import storage
from cardlab.core.errors import CardlabError, shown, suggest

F = TypeVar("F", bound=Callable[..., Any])
Folder = str | os.PathLike[str] | None

OBSERVATIONS: dict[str, dict[str, Callable[..., Any]]] = {}  # game -> name -> (rules) -> Encoding
NETWORKS: dict[str, Callable[..., Any]] = {}  # name -> (encoding, width, layers) -> torch module


def register_observation(game: str, name: str) -> Callable[[F], F]:
    """Decorates an `Encoding` class, or a function that returns one. It is called with the game's rules."""
    return _entering(OBSERVATIONS.setdefault(game, {}), name)


def register_network(name: str) -> Callable[[F], F]:
    """Decorates a torch module, which is built from (encoding, width, layers).

    Its `forward` maps observations [games, *encoding.shape] to every output's logit [games, outputs]
    and a value [games].
    """
    return _entering(NETWORKS, name)


def _entering(registry: dict[str, Any], name: str) -> Callable[[F], F]:
    def enter(builder: F) -> F:
        registry[name] = builder
        return builder

    return enter


def unknown(what: str, name: object, known: Iterable[str]) -> CardlabError:
    return CardlabError(
        f"unknown {what} {shown(name)}; {suggest(name, known)} "
        "(for one of your own, pass --config-dir with the folder of its configuration)"
    )


def check_observation(game: str, key: str, name: str, built_in: Iterable[str]) -> None:
    """For a game's rules, whose `key` names what an agent sees."""
    if name not in (known := [*built_in, *OBSERVATIONS.get(game, {})]):
        raise unknown(f"game.{key}", name, known)


def resolve(name: object, key: str) -> Any:
    """A module or function of the user's: installed, in the current folder, or in or beside `--config-dir`."""
    search(Path.cwd())
    try:
        return pkgutil.resolve_name(str(name))
    except Exception as error:  # The user's module may raise anything.
        raise CardlabError(f"{key}: cannot import {shown(name)}: {error}") from None


def named_modules(config: Mapping[str, Any]) -> dict[str, Any]:
    """The modules that a configuration, or a file of one, asks to have imported, by their keys."""
    game, modules = config.get("game"), config.get("modules")
    named = {"game.module": game.get("module") if isinstance(game, Mapping) else config.get("module")}
    named |= {f"modules.{role}": name for role, name in modules.items()} if isinstance(modules, Mapping) else {}
    return {key: name for key, name in named.items() if name is not None}


def files_in(config_dir: Folder) -> list[dict[str, Any]]:
    """The contents of a folder of configuration files. Modules in it and beside it become importable."""
    if config_dir is None:
        return []
    folder = Path(config_dir).expanduser()
    if not folder.is_dir():
        raise CardlabError(f"--config-dir: {folder} is not a folder")
    for place in (Path.cwd(), folder.resolve(), folder.resolve().parent):
        search(place)
    contents = (storage.read_yaml(path) for path in sorted(folder.glob("*/*.yaml")) if _is_option(path))
    return [content for content in contents if isinstance(content, dict)]


def load(config_dir: Folder) -> None:
    """Import every module that the files in `config_dir` name."""
    for content in files_in(config_dir):
        for key, name in named_modules(content).items():
            resolve(name, key)


def _is_option(path: Path) -> bool:
    return path.parent.name in ("game", "observation", "network", "agent", "reward", "experiment", "tuning", "budget")


def search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))

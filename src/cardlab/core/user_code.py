"""A user's own games, observations, networks and learners.

Their modules are imported only when a configuration names them: one that the user composes, or a
file in `--config-dir`. Opening an agent file or a run folder never imports one.
"""

import contextlib
import functools
import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from cardlab.core import sources, storage
from cardlab.core.errors import CardlabError, shown, suggest

F = TypeVar("F", bound=Callable[..., Any])
Folder = str | os.PathLike[str] | None

OBSERVATIONS: dict[str, dict[str, Callable[..., Any]]] = {}  # game -> name -> (rules) -> Encoding
NETWORKS: dict[str, Callable[..., Any]] = {}  # name -> (encoding, width, layers) -> torch module

IN_MEMORY = "__main__"  # stands for any code that has no module file, such as a script's or a notebook's
_MODULES: dict[tuple[str, ...], set[str]] = {}  # what was registered -> the modules that defined and registered it
_FILES: dict[str, dict[str, Path]] = {}  # each such module -> its `sources.closure` when it registered
_IMPORTED: dict[Path, tuple[object, bytes]] = {}  # a file -> the spec of the import that ran it, and its text then
_CACHES: list[Any] = []
_revision = 0


def register_observation(game: str, name: str) -> Callable[[F], F]:
    """Decorates an `Encoding` class, or a function that returns one. It is called with the game's rules."""
    return _entering(OBSERVATIONS.setdefault(game, {}), "observation", game, name)


def register_network(name: str) -> Callable[[F], F]:
    """Decorates a torch module, which is built from (encoding, width, layers).

    Its `forward` maps observations [games, *encoding.shape] to every output's logit [games, outputs]
    and a value [games].
    """
    return _entering(NETWORKS, "network", name)


def _entering(registry: dict[str, Any], *key: str) -> Callable[[F], F]:
    def enter(builder: F) -> F:
        registry[key[-1]] = builder
        note_registration(key, builder)
        return builder

    return enter


def note_registration(key: tuple[str, ...], builder: object) -> None:
    """Remember the code behind a game, observation or network. The function that the user calls must call this."""
    global _revision
    caller = sys._getframe(2).f_globals.get("__name__", IN_MEMORY)
    names = {caller, getattr(builder, "__module__", None) or caller}
    _MODULES[key] = set()
    for name in (name for name in names if name.partition(".")[0] not in ("cardlab", "functools")):
        _FILES[name] = {} if name == IN_MEMORY else sources.closure([name])
        _MODULES[key].add(name if _FILES[name].keys() & sources.paths_of(name) else IN_MEMORY)
    source_of(_MODULES[key])  # The files are read now, since they may be edited while this process runs.
    _revision += 1
    for cached in _CACHES:
        cached.cache_clear()


def revision() -> int:
    """A number that rises whenever something is registered, as when a notebook's cell runs again."""
    return _revision


def cache(function: F) -> F:
    """Cache what is built from registered code, until something is registered again."""
    _CACHES.append(functools.lru_cache(maxsize=64)(function))
    return cast(F, _CACHES[-1])


def modules_of(keys: Iterable[tuple[str, ...]]) -> list[str]:
    return sorted({module for key in keys for module in _MODULES.get(key, ())})


def source_of(modules: Iterable[str]) -> dict[str, bytes]:
    """The text of these registering modules and of what they need, as this process imported it, by relative path."""
    texts = {}
    for path, file in (item for module in modules for item in _FILES.get(module, {}).items()):
        name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        spec = getattr(sys.modules.get(name), "__spec__", None)  # Each import or reload makes a new one.
        if spec is None or file not in _IMPORTED or _IMPORTED[file][0] is not spec:
            with contextlib.suppress(OSError):  # A file that is gone keeps the text that it had.
                _IMPORTED[file] = spec, sources.read(file)
        texts[path] = _IMPORTED[file][1]
    return sources.needed(modules, texts)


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
    sections, modules = {key: config.get(key) for key in ("game", "agent")}, config.get("modules")
    named = {f"{key}.module": own.get("module") for key, own in sections.items() if isinstance(own, Mapping)}
    named["module"] = config.get("module")  # A group's file holds its own section, unless it says `@package _global_`.
    named |= {f"modules.{role}": name for role, name in modules.items()} if isinstance(modules, Mapping) else {}
    return {key: name for key, name in named.items() if name is not None}


def search_around(config_dir: Folder) -> None:
    """Make the modules in a folder of configuration files, and beside it, importable."""
    if config_dir is None:
        return
    folder = Path(config_dir).expanduser()
    if not folder.is_dir():
        raise CardlabError(f"--config-dir: {folder} is not a folder")
    for place in (Path.cwd(), folder.resolve(), folder.resolve().parent):
        search(place)


def files_in(config_dir: Folder) -> list[dict[str, Any]]:
    """The contents of a folder of configuration files. The modules that they name become importable."""
    search_around(config_dir)
    paths = [] if config_dir is None else sorted(Path(config_dir).expanduser().glob("*/[!.]*.yaml"))
    contents = (storage.read_yaml(path) for path in paths if _is_option(path))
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

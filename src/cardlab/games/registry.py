"""The games, by name. Other packages add theirs with `register` or a `cardlab.games` entry point."""

import functools
import pkgutil
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from cardlab.core import catalogue, user_code
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game

# Each is imported only when it is played, so that a run depends on no other game's code.
_BUILT_IN = {
    "lostcities": "cardlab.games.lostcities:LostCities",
    "blackjack": "cardlab.games.blackjack:Blackjack",
    "casino": "cardlab.games.casino:Casino",
    "kuhn": "cardlab.games.poker:Kuhn",
    "leduc": "cardlab.games.poker:Leduc",
}
REPLACEABLE = ("kuhn", "leduc")  # Users have games of their own under these names, and theirs come first.
_FIXED = _BUILT_IN.keys() - REPLACEABLE


class OwnGame(catalogue.Plugin):
    """The plugin of a game from outside the package. It has a method for each of the game's `offers`."""

    def __init__(self, game: type[Game]) -> None:
        self.game, self.title = game, game.name
        modules = {ability: address.partition(":")[0] for ability, address in game.offers.items()}
        self.training_modules = tuple(modules[ability] for ability in ("exact", "table") if ability in modules)
        self.web_package = modules.get("page", "").rpartition(".")[0]
        for ability, address in game.offers.items():
            setattr(self, ability, functools.partial(_call, address))


def _call(address: str, *arguments: Any) -> Any:
    return pkgutil.resolve_name(address)(*arguments)


def register(game: type[Game]) -> type[Game]:
    """A class decorator that lists a game under its `name`. It replaces a built-in poker game, but no other."""
    if not isinstance(getattr(game, "name", None), str):
        raise CardlabError('register decorates a Game class that has a name, as in name = "nim"')
    if game.name not in _FIXED:
        catalogue.PLUGINS[game.name] = OwnGame(game)
        user_code.note_registration(("game", game.name), game)
    return game


def own_games() -> dict[str, type[Game]]:
    """The games that have been registered from outside the package."""
    return {name: plugin.game for name, plugin in catalogue.PLUGINS.items() if isinstance(plugin, OwnGame)}


def find(name: object) -> type[Game]:
    """The game of this name. Names come from files, so only known ones lead to an import."""
    if isinstance(name, str):
        if own := own_games().get(name):
            return own
        if name not in _FIXED and (entry := _installed(name)):
            return register(entry.load())
        if name in _BUILT_IN:
            return pkgutil.resolve_name(_BUILT_IN[name])
    raise user_code.unknown("game", name, catalogue.PLUGINS)


def _installed(name: str) -> EntryPoint | None:
    """Reading the installed packages takes longer than a bot's move, so a built-in name is looked for only once."""
    return (_entry_point if name in REPLACEABLE else _entry_point.__wrapped__)(name)


@functools.cache
def _entry_point(name: str) -> EntryPoint | None:
    return next(iter(entry_points(group="cardlab.games", name=name)), None)


def origin(game: Game) -> dict[str, bool]:
    """What a file must say besides the game's name, so that a built-in game is not confused with a user's."""
    return {"built_in": True} if game.name in REPLACEABLE and _is_built_in(type(game)) else {}


def find_stored(meta: Mapping[str, Any]) -> type[Game]:
    """The game that a file names, with its `origin`."""
    game = find(meta.get("game"))
    if game.name in REPLACEABLE and _is_built_in(game) != bool(meta.get("built_in")):
        raise CardlabError(
            f"it plays your own game {game.name}, not the built-in one; pass --config-dir with its configuration"
            if _is_built_in(game)
            else f"it plays the built-in {game.name}, whose place your own game has taken; leave out --config-dir"
        )
    return game


def _is_built_in(game: type[Game]) -> bool:
    return _BUILT_IN.get(game.name) == f"{game.__module__}:{game.__name__}"

"""The games, by name. Other packages add theirs with `register` or a `cardlab.games` entry point."""

import functools
import pkgutil
from importlib.metadata import entry_points
from typing import Any

from cardlab.core import catalogue, user_code
from cardlab.games.base import Game

# Each is imported only when it is played, so that a run depends on no other game's code.
_BUILT_IN = {
    "lostcities": "cardlab.games.lostcities:LostCities",
    "blackjack": "cardlab.games.blackjack:Blackjack",
    "casino": "cardlab.games.casino:Casino",
}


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
    """A class decorator that lists a game under its `name`. A built-in game keeps its place."""
    if game.name not in _BUILT_IN:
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
        if name in _BUILT_IN:
            return pkgutil.resolve_name(_BUILT_IN[name])
        for entry in entry_points(group="cardlab.games", name=name):
            return register(entry.load())
    raise user_code.unknown("game", name, catalogue.PLUGINS)

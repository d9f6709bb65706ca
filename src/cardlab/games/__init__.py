"""The games, by name. Other packages add theirs with `register` or a `cardlab.games` entry point."""

import pkgutil
from importlib.metadata import entry_points

from cardlab.core import catalogue, plugins
from cardlab.core.plugins import register_observation
from cardlab.games.base import NO_ACTION, Encoding, Game, state_dtype
from cardlab.games.streams import integers

__all__ = ["NO_ACTION", "Encoding", "Game", "find", "integers", "register", "register_observation", "state_dtype"]


def register(game: type[Game]) -> type[Game]:
    """A class decorator that lists a game under its `name`. A built-in game keeps its place."""
    if game.name not in catalogue.GAMES or not isinstance(catalogue.GAMES[game.name].game, str):
        catalogue.GAMES[game.name] = catalogue.Entry(game.name, game, game.offers)
        plugins.note_registration(("game", game.name), game)
    return game


def find(name: object) -> type[Game]:
    """The game of this name. Names come from files, so only known ones lead to an import."""
    if isinstance(name, str):
        if name in catalogue.GAMES:
            game = catalogue.GAMES[name].game
            return pkgutil.resolve_name(game) if isinstance(game, str) else game
        for entry in entry_points(group="cardlab.games", name=name):
            return register(entry.load())
    raise plugins.unknown("game", name, catalogue.GAMES)

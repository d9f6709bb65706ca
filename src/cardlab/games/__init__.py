"""The games, by name. Other packages add theirs with `register` or a `cardlab.games` entry point."""

import pkgutil
from importlib.metadata import entry_points

from cardlab.errors import CardlabError, shown, suggest
from cardlab.games.base import NO_OPTION, Encoding, Game, state_dtype
from cardlab.games.streams import integers

__all__ = ["NO_OPTION", "Encoding", "Game", "find", "integers", "register", "state_dtype"]

_BUILT_IN = {
    "blackjack": "cardlab.games.blackjack:Blackjack",
    "lostcities": "cardlab.games.lostcities:LostCities",
}
_registered: dict[str, type[Game]] = {}


def register(game: type[Game]) -> type[Game]:
    """A class decorator that makes a game known under its `name`."""
    _registered[game.name] = game
    return game


def find(name: object) -> type[Game]:
    """The game of this name. Names come from files, so only known ones lead to an import."""
    if isinstance(name, str):
        if name in _BUILT_IN:
            return pkgutil.resolve_name(_BUILT_IN[name])
        if name in _registered:
            return _registered[name]
        for entry in entry_points(group="cardlab.games", name=name):
            return register(entry.load())
    raise CardlabError(f"unknown game {shown(name)}; {suggest(name, [*_BUILT_IN, *_registered])}")

"""The rules of the games, and the names with which a user writes another."""

from cardlab.core.user_code import register_observation
from cardlab.games.base import NO_ACTION, Encoding, Game, state_dtype
from cardlab.games.registry import find, register
from cardlab.games.streams import integers

__all__ = ["NO_ACTION", "Encoding", "Game", "find", "integers", "register", "register_observation", "state_dtype"]

"""What every agent provides."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from cardlab import games
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError, shown
from cardlab.games import abilities
from cardlab.games.base import Game, States, take
from cardlab.games.streams import Purpose, spawn


class Agent(ABC):
    """Chooses moves from what the mover knows. It never reads a hidden card."""

    name: str
    game_name: str | None = None  # the one game it plays, if it plays only one
    batch_size = 2000  # games that the arena gives it at once

    @abstractmethod
    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        """One move for each of these unfinished games. Any randomness comes from `streams`."""

    def check(self, game: Game) -> None:
        """Raise an error unless this agent can play `game`."""
        if self.game_name not in (None, game.name):
            raise CardlabError(f"game: {self.name} plays {self.game_name}, not {game.name}")

    def plays(self, game: Game) -> bool:
        try:
            self.check(game)
        except CardlabError:
            return False
        return True

    def act(self, position: Mapping[str, Any]) -> dict[str, Any]:
        """Answer a position of the bot protocol with {"move": ...}, and its `id` if it has one.

        The same position always gets the same answer.
        """
        game, states = read_position(position)
        self.check(game)
        seed = zlib.crc32(json.dumps(abilities.notation(game).write_position(states[0])).encode())
        move = self.choose(game, states, spawn(seed, Purpose.CHOICES, 1))[0]
        echo = {"id": position["id"]} if "id" in position else {}
        return {**echo, "move": game.write_move(move)}

    def choose_at(self, game: Game, states: States, streams: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`choose` for some games of a batch."""
        own = streams[rows]
        moves = self.choose(game, take(states, rows), own)
        streams[rows] = own
        return moves

    def close(self) -> None:
        """Release whatever the agent holds."""
        return

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_position(position: Mapping[str, Any]) -> tuple[Game, States]:
    if not isinstance(position, Mapping):
        raise CardlabError(f"a position must be an object with game and hand, not {shown(position)}")
    if "game" not in position:
        raise CardlabError(f"game is missing: give one of {', '.join(catalogue.PLUGINS)}")
    return abilities.notation(games.find(position["game"])).read_position(position)


class Baseline(Agent):
    """One of a game's fixed policies, such as `random`."""

    def __init__(self, name: str) -> None:
        self.name = self.policy = name

    def check(self, game: Game) -> None:
        if self.policy not in game.baselines():
            raise CardlabError(f"game: {self.name} does not play {game.name}")

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return game.baselines()[self.policy](states, streams)

"""What every agent provides."""

import copy
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from cardlab import games
from cardlab.agents.policy import Distribution, frequencies
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError, shown
from cardlab.games import abilities
from cardlab.games.base import Game, PlayMode, States, take, wants_sampling
from cardlab.games.streams import Purpose, spawn


class Agent(ABC):
    """Chooses moves from what the mover knows. It never reads a hidden card."""

    name: str
    game_name: str | None = None  # the one game it plays, if it plays only one
    batch_size = 2000  # games that the arena gives it at once
    seed = 0  # of its own random choices, where it is given no streams
    _answered = 0  # positions that `act` has sampled a move for

    @abstractmethod
    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        """One move for each of these unfinished games. Any randomness comes from `streams`."""

    def probabilities(self, game: Game, states: States) -> Distribution:
        """The chance that `choose` makes each move. An agent that draws from its streams must override this."""
        return Distribution.certain(self.choose(game, states, np.zeros(len(states), np.uint64)))

    def samples(self, game: Game) -> bool:
        """Whether it mixes its moves on purpose, so that `act` must draw afresh each time."""
        return False

    def playing(self, mode: PlayMode) -> "Agent":
        """The agent that `AGENT+sample` or `AGENT+greedy` names."""
        return Likeliest(self) if mode == "greedy" else copy.copy(self)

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

        With `"probabilities": true`, the answer also has the chance of each legal move. A greedy agent always gives
        a position the same answer. One that samples draws afresh, from its `seed` and the count of its answers.
        """
        game, states = read_position(position)
        self.check(game)
        seed = zlib.crc32(json.dumps(abilities.notation(game).write_position(states[0])).encode())
        if self.samples(game):
            seed += (self._answered + (self.seed % 2**64 << 64)) << 32
            self._answered += 1
        move = self.choose(game, states, spawn(seed, Purpose.CHOICES, 1))[0]
        reply = {**({"id": position["id"]} if "id" in position else {}), "move": game.write_move(move)}
        if position.get("probabilities"):
            chances = dict.fromkeys(sorted(game.legal_moves(states).tolist()), 0.0)
            for _, own, chance in zip(*self.probabilities(game, states), strict=True):
                chances[own] += float(chance)
            reply["probabilities"] = [{"move": game.write_move(m), "probability": p} for m, p in chances.items()]
        return reply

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
    if not isinstance(position.get("probabilities", False), bool | np.bool_):
        raise CardlabError(f"probabilities must be true or false, not {shown(position['probabilities'])}")
    fields = {key: value for key, value in position.items() if key != "probabilities"}
    return abilities.notation(games.find(position["game"])).read_position(fields)


class Baseline(Agent):
    """One of a game's fixed policies, such as `random`."""

    def __init__(self, name: str) -> None:
        self.name = self.policy = name

    def check(self, game: Game) -> None:
        if self.policy not in game.baselines():
            raise CardlabError(f"game: {self.name} does not play {game.name}")

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return game.baselines()[self.policy](states, streams)

    def probabilities(self, game: Game, states: States) -> Distribution:
        if hasattr(policy := game.baselines()[self.policy], "probabilities"):
            return Distribution.from_table(policy.probabilities(states))
        return frequencies(policy, states)

    def samples(self, game: Game) -> bool:
        return self.policy == "random" or wants_sampling(game)


class Likeliest(Agent):
    """Always makes the move that another agent is most likely to make."""

    def __init__(self, mixed: Agent) -> None:
        self.mixed = mixed
        self.name, self.game_name, self.batch_size = f"{mixed.name}+greedy", mixed.game_name, mixed.batch_size

    def check(self, game: Game) -> None:
        self.mixed.check(game)

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return self.mixed.probabilities(game, states).likeliest()

    def close(self) -> None:
        self.mixed.close()

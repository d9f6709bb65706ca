"""What tables and networks share: they play as they were trained, or not at all."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.policy import Distribution
from cardlab.agents.trained.design import Design
from cardlab.agents.trained.own_code import OwnCode, modules_of
from cardlab.core import catalogue, user_code
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game, PlayMode, States, wants_sampling
from cardlab.games.streams import Purpose, spawn

# Agent files hold fingerprints that were made with these numbers, so the numbers never change.
_GAMES, _SAMPLES, _TURNS_BETWEEN = 32, 12, 4
_TOLERANCE = 2e-3  # Another processor rounds float32 sums differently, by far less than this.


class TrainedAgent(Agent):
    trained_on: Game
    play_mode: PlayMode | None = None  # None: as its game asks
    design: Design | None = None  # of a network of the user's own
    own_code: OwnCode | None = None  # as its file records it
    _compared_at = -1  # the `user_code.revision` at which its fingerprint last matched

    @abstractmethod
    def mixed_strategy(self, game: Game, states: States) -> Distribution:
        """The policy that it learned, whether it samples from that or plays greedily."""

    def greedy_moves(self, game: Game, states: States) -> np.ndarray:
        return self.mixed_strategy(game, states).likeliest()

    def samples(self, game: Game) -> bool:
        return wants_sampling(game) if self.play_mode is None else self.play_mode == "sample"

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        if self.samples(game):
            return self.mixed_strategy(game, states).sample(streams)
        return self.greedy_moves(game, states)

    def probabilities(self, game: Game, states: States) -> Distribution:
        return self.mixed_strategy(game, states) if self.samples(game) else super().probabilities(game, states)

    def playing(self, mode: PlayMode) -> Self:
        agent = copy.copy(self)
        agent.play_mode = mode
        return agent

    @abstractmethod
    def checksum(self, states: States) -> float:
        """One number that depends on how the agent sees and evaluates each of these games."""

    def fingerprint(self) -> list[float]:
        """Checksums along fixed random games.

        They show a change that no module's hash does, such as one in a notebook's cell or in a data file.
        """
        game, dice = self.trained_on, spawn(0, Purpose.CHOICES, _GAMES)
        states, policy = game.new(spawn(0, Purpose.PLAY, _GAMES)), game.baselines()["random"]
        checksums = []
        for _ in range(_SAMPLES):
            checksums.append(round(self.checksum(states[~states["done"]]), 4))
            for _ in range(_TURNS_BETWEEN):
                game.step(states, policy(states, dice))
                game.restart(states)
        return checksums

    def record_code(self) -> OwnCode | None:
        """The user's code that the agent was trained with, or None if it needs none."""
        if self.own_code or not (modules := modules_of(self.trained_on, self.design)):
            return self.own_code
        fingerprint = self.fingerprint()
        return OwnCode.now(modules, fingerprint if fingerprint == self.fingerprint() else None)  # Noise has none.

    def check(self, game: Game) -> None:
        super().check(game)
        if self.own_code is None:
            return
        self.own_code.check(modules_of(self.trained_on, self.design))
        if (then := self.own_code.fingerprint) and self._compared_at != user_code.revision():
            now = self.fingerprint()
            if len(now) != len(then) or not np.allclose(now, then, rtol=0, atol=_TOLERANCE):
                raise CardlabError(
                    f"your own game, observation or network in {' or '.join(self.own_code.imports)} gives other "
                    "results than when the agent was trained; restore that code and any data that it reads"
                )
            self._compared_at = user_code.revision()

    def act(self, position: Mapping[str, Any]) -> dict[str, Any]:
        # Another game's position is refused unread, since an MLflow model does not carry that game's code.
        named = position.get("game") if isinstance(position, Mapping) else None
        if named != self.game_name and named in tuple(catalogue.PLUGINS):
            raise CardlabError(f"game: {self.name} plays {self.game_name}, not {named}")
        return super().act(position)


@runtime_checkable
class ListsValues(Protocol):
    def table(self, agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
        """Column names, and a row for each state: what the agent sees there, then its value for each move."""


def scrambled_sum(values: np.ndarray, keys: np.ndarray) -> float:
    """A sum in which each value has a weight of its key's own, scaled to the size of one value."""
    return float((values * np.sin(keys + 1.0)).sum() / np.sqrt(len(values)))

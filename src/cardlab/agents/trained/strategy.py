"""A table of probabilities by information state that plays."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from cardlab.agents.policy import Distribution
from cardlab.agents.trained.base import TrainedAgent, scrambled_sum
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, PlayMode, States


@runtime_checkable
class NumbersInformationStates(Protocol):
    def information_states(self, states: States) -> np.ndarray:
        """A whole number for each unfinished game. Two games share one exactly if their movers know the same."""


@dataclass
class StrategyAgent(TrainedAgent):
    """In an information state that it does not list, every legal move is equally likely."""

    trained_on: Game
    keys: np.ndarray = field(repr=False)  # the information states, as the game numbers them
    table: np.ndarray = field(repr=False)  # [information state, move]: probabilities, 0 for an illegal move
    name: str = "strategy"
    play_mode: PlayMode | None = None

    def __post_init__(self) -> None:
        self.game_name = self.trained_on.name
        purpose = "a table of probabilities needs numbered information states"
        self._numbering = abilities.require(self.trained_on, NumbersInformationStates, purpose)
        keys, table = np.asarray(self.keys), np.asarray(self.table, float)
        if not (keys.size or table.size):  # A learner that has not begun lists no state.
            keys, table = np.zeros(0, int), np.zeros((0, 0))
        if keys.dtype.kind not in "iu" or table.ndim != 2 or keys.shape != table.shape[:1]:
            raise CardlabError("a strategy needs whole numbers as keys, and a row of probabilities for each key")
        if (table < 0).any() or not np.allclose(table.sum(axis=1), 1, rtol=0, atol=1e-5):
            raise CardlabError("each row of a strategy must hold probabilities that add up to 1")
        self.keys, order = np.unique(keys.astype(np.int64), return_index=True)
        if len(order) < len(keys):
            raise CardlabError("a strategy lists an information state twice")
        self.table = table[order]

    def check(self, game: Game) -> None:
        super().check(game)
        if game.table_rules() != self.trained_on.table_rules():
            raise CardlabError(f"{self.name} cannot play these rules: it has a strategy only for those that it learned")

    def mixed_strategy(self, game: Game, states: States) -> Distribution:
        keys = np.asarray(self._numbering.information_states(states)).astype(np.int64)
        places = np.searchsorted(self.keys, keys)
        listed = np.searchsorted(self.keys, keys, "right") > places
        others = {row: game.legal_moves(states[row : row + 1]) for row in np.flatnonzero(~listed)}
        table = np.zeros((len(states), max([self.table.shape[1], *(legal.max() + 1 for legal in others.values())])))
        table[listed, : self.table.shape[1]] = self.table[places[listed]]
        for row, legal in others.items():
            table[row, legal] = 1 / len(legal)
        return Distribution.from_table(table)

    def checksum(self, states: States) -> float:
        rows, moves, probabilities = self.mixed_strategy(self.trained_on, states)
        return scrambled_sum(probabilities, moves.astype(float) * len(states) + rows)

"""A Q-table that plays."""

from dataclasses import dataclass

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import Game, States


@dataclass
class TableAgent(Agent):
    """Takes the action of the highest value, and the first action on a tie."""

    trained_on: Game
    values: np.ndarray  # [row, action]
    name: str = "qlearning"

    def __post_init__(self) -> None:
        self.game_name = self.trained_on.name

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return self.values[self.trained_on.table_rows(states)].argmax(axis=1).astype(np.int32)

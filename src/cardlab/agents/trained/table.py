"""A Q-table that plays."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cardlab.agents.policy import Distribution
from cardlab.agents.trained.base import ListsValues, TrainedAgent, scrambled_sum
from cardlab.core import catalogue
from cardlab.games import abilities
from cardlab.games.base import Game, States


@dataclass
class TableAgent(TrainedAgent):
    """Takes the legal action of the highest value, and the first on a tie."""

    trained_on: Game
    values: np.ndarray = field(repr=False)  # [row, action]
    name: str = "qlearning"

    def __post_init__(self) -> None:
        self.game_name = self.trained_on.name

    def mixed_strategy(self, game: Game, states: States) -> Distribution:
        return Distribution.certain(self.greedy_moves(game, states))

    def greedy_moves(self, game: Game, states: States) -> np.ndarray:
        # The table knows nothing of a move that the rules it learned under do not allow.
        legal = abilities.table_legal(game, states) & abilities.table_legal(self.trained_on, states)
        values = np.where(legal, self.values[self._rows(states)], -np.inf)
        return values.argmax(axis=1).astype(np.int32)

    def _rows(self, states: States) -> np.ndarray:
        return abilities.table_of(self.trained_on).table_rows(states)

    def checksum(self, states: States) -> float:
        return scrambled_sum(np.cos(self._rows(states).astype(float)), np.arange(len(states)))

    def to_frame(self) -> Any:
        """The table as a pandas data frame, with a row for each state and a column for each move."""
        import pandas as pd

        if not isinstance(plugin := catalogue.plugin(self.game_name), ListsValues):
            return pd.DataFrame(self.values).rename_axis(index="state", columns="move")
        columns, rows = plugin.table(self)
        return pd.DataFrame(rows, columns=columns).set_index(columns[: -self.values.shape[1]]).astype(float)

"""A Q-table that plays."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cardlab.agents.trained import TrainedAgent, scrambled_sum
from cardlab.games.base import Game, States


@dataclass
class TableAgent(TrainedAgent):
    """Takes the legal action of the highest value, and the first on a tie."""

    trained_on: Game
    values: np.ndarray = field(repr=False)  # [row, action]
    name: str = "qlearning"

    def __post_init__(self) -> None:
        self.game_name = self.trained_on.name

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        legal = game.table_legal(states) & self.trained_on.table_legal(states)  # It knows nothing of other moves.
        values = np.where(legal, self.values[self.trained_on.table_rows(states)], -np.inf)
        return values.argmax(axis=1).astype(np.int32)

    def checksum(self, states: States) -> float:
        return scrambled_sum(np.cos(self.trained_on.table_rows(states).astype(float)), np.arange(len(states)))

    def to_frame(self) -> Any:
        """The table as a pandas data frame, with a row for each state and a column for each move."""
        import pandas as pd

        if (table := self.trained_on.offer("table")) is None:
            return pd.DataFrame(self.values).rename_axis(index="state", columns="move")
        columns, rows = table(self)
        return pd.DataFrame(rows, columns=columns).set_index(columns[: -self.values.shape[1]]).astype(float)

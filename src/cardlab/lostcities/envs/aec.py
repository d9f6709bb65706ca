"""Lost Cities for PettingZoo."""

from typing import Any

import numpy as np

from cardlab.games.aec import Moved, TurnTakingEnv
from cardlab.lostcities.envs.table import Table


class LostCitiesAEC(TurnTakingEnv):
    """An illegal action raises an error. A game whose last round stalls is a draw: terminated, and truncated too."""

    def __init__(self, reward: Any = "end_diff", render_mode: str | None = None, **rules: Any) -> None:
        self._table = table = Table(reward, **rules)
        super().__init__(table.game.name, table.observation_space, int(table.action_space().n), render_mode)

    def deal(self, random: np.random.Generator) -> int:
        self._table.deal(random)
        return int(self._table.state["mover"][0])

    def view(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        return self._table.observe(seat), self._table.mask(seat)

    def move(self, action: Any) -> Moved:
        table, before = self._table, self._table.state.copy()
        table.game.step(table.state, table.move(action))
        state, rewards = table.state[0], table.rewards(before).tolist()
        is_over = bool(state["done"])
        return Moved(
            int(state["mover"]), rewards, state["score"].tolist(), is_over, is_over and bool(state["deck_size"])
        )

    def describe(self) -> str:
        return self._table.describe(self._table.state["mover"][0])

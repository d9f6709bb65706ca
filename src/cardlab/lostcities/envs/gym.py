"""Lost Cities for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np

from cardlab.agents.loading import load
from cardlab.agents.versus import let_opponent_move
from cardlab.core.errors import CardlabError
from cardlab.games.gym import METADATA, Step, require_unfinished
from cardlab.lostcities.envs.table import Table

_FORFEIT_POINTS = 500.0  # for each round: more than can be lost by playing on


class LostCitiesEnv(gymnasium.Env):
    """The learner takes a seat at random. An illegal action forfeits the game, and `info` says so.

    A game whose last round stalls is scored, so it is terminated as well as truncated.
    """

    metadata = METADATA

    def __init__(
        self, opponent: Any = "heuristic", reward: Any = "end_diff", render_mode: str | None = None, **rules: Any
    ) -> None:
        self._table, self.render_mode = Table(reward, **rules), render_mode
        self._opponent = load(opponent)
        self._opponent.check(self._table.game)
        self._forfeit = -1.0 if reward == "win" else -_FORFEIT_POINTS * self._table.game.rules.rounds
        self.observation_space, self.action_space = self._table.observation_space(), self._table.action_space()
        self._table.state["done"], self._seat = True, 0

    def action_masks(self) -> np.ndarray:
        """The legal actions, under the name that SB3's MaskablePPO looks for."""
        return self._table.mask(self._seat).astype(bool)

    def _answer(self) -> tuple[np.ndarray, dict[str, Any]]:
        table = self._table
        let_opponent_move(table.game, table.state, self._dice, self._opponent, np.array([self._seat]))
        return table.observe(self._seat), {"action_mask": table.mask(self._seat)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._table.deal(self.np_random)
        self._seat = int(self.np_random.integers(2))
        self._dice = self.np_random.integers(2**64, size=1, dtype=np.uint64)
        self._rewarded = self._table.state.copy()  # An opening move of the opponent's counts in the first step.
        return self._answer()

    def step(self, action: Any) -> Step:
        table = self._table
        require_unfinished(table.state)
        try:
            move = table.move(action)
        except CardlabError as error:
            table.state["done"] = True
            observation, info = self._answer()
            return observation, self._forfeit, True, False, info | {"illegal_move": str(error)}
        table.game.step(table.state, move)
        observation, info = self._answer()
        reward, self._rewarded = float(table.rewards(self._rewarded)[self._seat]), table.state.copy()
        done, stalled = bool(table.state["done"][0]), bool(table.state["deck_size"][0])
        return observation, reward, done, done and stalled, info

    def render(self) -> Any:
        return self._table.describe(self._seat) if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._opponent.close()

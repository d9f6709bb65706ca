"""Both games for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardlab import load
from cardlab.agents.base import Agent
from cardlab.agents.versus import let_opponent_move
from cardlab.envs._table import Table
from cardlab.errors import CardlabError
from cardlab.games.blackjack import Blackjack, hands, views

_METADATA = {"render_modes": ["ansi"], "render_fps": 1}
_FORFEIT_POINTS = 500.0  # for each round: more than can be lost by playing on

Step = tuple[Any, float, bool, bool, dict[str, Any]]


def _require_unfinished(state: np.ndarray) -> None:
    if state["done"][0]:
        raise gymnasium.error.ResetNeeded("no game is in progress; call reset()")


class BlackjackEnv(gymnasium.Env):
    """An observation is the state's parts in order, with the dealer's card from 1 (ace) to 10.

    State `cards` has the number held of each card from ace to 10, then the dealer's card.
    """

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **rules: Any) -> None:
        self._game, self.render_mode = Blackjack.from_options(rules, ""), render_mode
        parts, keys, self._rows = views.view(self._game.rules.state)
        columns = [
            hands.COUNTS[key] if part == "cards" else key + (part == "dealer")
            for part, key in zip(parts, keys.T, strict=True)
        ]
        self._observations = np.column_stack(columns)
        self.observation_space = spaces.Tuple([spaces.Discrete(size) for size in self._observations.max(axis=0) + 1])
        self.action_space = spaces.Discrete(2)
        self._state = np.ones(1, self._game.dtype)  # done

    def _observe(self) -> tuple[int, ...]:
        """A bust hand has no state of its own, so it is shown as it was before the last card."""
        if self._state["hand"][0] != hands.BUST:
            self._shown = self._state.copy()
        return tuple(self._observations[self._game.table_rows(self._shown)[0]].tolist())

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._game.new(self.np_random.integers(2**64, size=1, dtype=np.uint64))
        return self._observe(), {"position": self._game.write_position(self._state[0])}

    def step(self, action: Any) -> Step:
        _require_unfinished(self._state)
        self._game.step(self._state, np.array([action], np.int32))
        observation, state = self._observe(), self._state[0]
        info = {"position": self._game.write_position(self._shown[0]), "bust": bool(state["hand"] == hands.BUST)}
        return observation, float(state["result"][0]), bool(state["done"]), False, info

    def render(self) -> Any:
        position = self._game.write_position(self._shown[0])
        return f"{' '.join(position['hand'])} against {position['dealer']}" if self.render_mode == "ansi" else None


class LostCitiesEnv(gymnasium.Env):
    """The learner takes a seat at random. An illegal action forfeits the game, and `info` says so."""

    metadata = _METADATA

    def __init__(
        self, opponent: Any = "heuristic", reward: Any = "end_diff", render_mode: str | None = None, **rules: Any
    ) -> None:
        self._table, self.render_mode = Table(reward, **rules), render_mode
        self._opponent = opponent if isinstance(opponent, Agent) else load(opponent)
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
        _require_unfinished(table.state)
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
        return observation, reward, done and not stalled, done and stalled, info

    def render(self) -> Any:
        return self._table.describe(self._seat) if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._opponent.close()

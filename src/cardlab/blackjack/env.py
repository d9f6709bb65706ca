"""Blackjack for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardlab.games.blackjack import Blackjack, hands, views
from cardlab.games.gym import METADATA, Step, require_unfinished


class BlackjackEnv(gymnasium.Env):
    """An observation is the state's parts in order, with the dealer's card from 1 (ace) to 10.

    State `cards` has the number held of each card from ace to 10, then the dealer's card.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **rules: Any) -> None:
        self._game, self.render_mode = Blackjack.from_options(rules, ""), render_mode
        parts, keys, self._rows = views.view(self._game.rules.state)
        if parts:
            named = zip(parts, keys.T, strict=True)
            keys = np.column_stack([hands.COUNTS[key] if p == "cards" else key + (p == "dealer") for p, key in named])
            self.observation_space = spaces.Tuple([spaces.Discrete(size) for size in keys.max(axis=0) + 1])
        else:  # A state of the user's own shows its inputs.
            self.observation_space = spaces.Box(float(keys.min()), float(keys.max()), keys.shape[1:], np.float32)
        self._observations = keys
        self.action_space = spaces.Discrete(2)
        self._state = np.ones(1, self._game.dtype)  # done

    def _observe(self) -> Any:
        """A bust hand has no state of its own, so it is shown as it was before the last card."""
        if self._state["hand"][0] != hands.BUST:
            self._shown = self._state.copy()
        seen = self._observations[self._game.table_rows(self._shown)[0]]
        return tuple(seen.tolist()) if isinstance(self.observation_space, spaces.Tuple) else seen.copy()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._game.new(self.np_random.integers(2**64, size=1, dtype=np.uint64))
        return self._observe(), {"position": self._game.write_position(self._state[0])}

    def step(self, action: Any) -> Step:
        require_unfinished(self._state)
        self._game.step(self._state, np.array([action], np.int32))
        observation, state = self._observe(), self._state[0]
        info = {"position": self._game.write_position(self._shown[0]), "bust": bool(state["hand"] == hands.BUST)}
        return observation, float(state["result"][0]), bool(state["done"]), False, info

    def render(self) -> Any:
        position = self._game.write_position(self._shown[0])
        return f"{' '.join(position['hand'])} against {position['dealer']}" if self.render_mode == "ansi" else None

"""Blackjack for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardlab.games.blackjack import Blackjack, engine, hands, views
from cardlab.games.gym import METADATA, Step, require_unfinished

GYMNASIUM = "gymnasium"


class BlackjackEnv(gymnasium.Env):
    """An observation is the state's parts in order, with the dealer's card from 1 (ace) to 10.

    State `cards` has the number held of each card from ace to 10, then the dealer's card. State
    `gymnasium` is Blackjack-v1's: the total, the dealer's card, and 1 for a usable ace.
    With `flat`, an observation is an array in place of a tuple, as Stable-Baselines3 needs.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, *, flat: bool = False, **rules: Any) -> None:
        self._as_gymnasium = rules.get("state") == GYMNASIUM
        rules = _from_gymnasium(rules) if self._as_gymnasium else rules
        self._game, self.render_mode = Blackjack.from_options(rules, ""), render_mode
        parts, keys, _ = views.view(self._game.rules.state)
        if parts:
            named = zip(parts, keys.T, strict=True)
            keys = np.column_stack([hands.COUNTS[key] if p == "cards" else key + (p == "dealer") for p, key in named])
            keys, sizes = (keys[:, [0, 2, 1]], [32, 11, 2]) if self._as_gymnasium else (keys, keys.max(axis=0) + 1)
            self.observation_space = spaces.MultiDiscrete(sizes) if flat else spaces.Tuple(map(spaces.Discrete, sizes))
        else:  # A state of the user's own shows its inputs.
            self.observation_space = spaces.Box(float(keys.min()), float(keys.max()), keys.shape[1:], np.float32)
        self._observations, self._model = keys, engine.model(self._game.rules)
        self.action_space = spaces.Discrete(2)
        self._state = np.ones(1, self._game.dtype)  # done

    def _observe(self) -> Any:
        """Only Blackjack-v1 has states for bust hands. The others show one as it was before the last card."""
        bust = self._state["hand"][0] == hands.BUST
        if not bust:
            self._shown = self._state.copy()
        seen = self._observations[self._game.table_rows(self._shown)[0]].copy()
        if bust and self._as_gymnasium:
            before = self._shown[0]  # Its stream deals the same card again.
            with np.errstate(over="ignore"):  # Streams wrap around.
                card = engine.draw(self._model, before["stream"], before["dealt"])[2]
            seen[0] += hands.POINTS[card]  # A hand that can bust is hard.
        return tuple(seen.tolist()) if isinstance(self.observation_space, spaces.Tuple) else seen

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


def _from_gymnasium(options: dict[str, Any]) -> dict[str, Any]:
    """Our rules for options that may include Blackjack-v1's own two, `sab` and `natural`."""
    rules = {key: value for key, value in options.items() if key != "sab"} | {"state": "total_soft_dealer"}
    if isinstance(natural := options.get("natural", False), bool) and options.keys() & {"sab", "natural"}:
        rules["natural"] = "wins" if options.get("sab", True) else "pays" if natural else "plain"
    return rules

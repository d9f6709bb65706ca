"""Casino blackjack for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.views import PARTS
from cardlab.games.casino import Casino
from cardlab.games.casino.rules import HIT, MOVES
from cardlab.games.gym import METADATA, Step, require_unfinished

_PER_HAND = {"cards": hands.COUNTS, "total": hands.TOTAL, "aces": hands.ACES, "soft": hands.SOFT}


class CasinoEnv(gymnasium.Env):
    """An episode is a round, and its last step pays for all of its hands, in first bets.

    An observation is the state's parts in order, with the dealer's card from 1 (ace) to 10, and then
    whether hit, double, split and surrender are legal. State `cards` has the number held of each
    card from ace to 10. An illegal action ends the round, and loses the most that a round can.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **rules: Any) -> None:
        self._game, self.render_mode = Casino.from_options(rules, ""), render_mode
        parts = PARTS[self._game.rules.state]
        self._hands = np.column_stack([_PER_HAND[part] for part in parts if part != "dealer"]).astype(np.int64)
        self._sees_dealer = "dealer" in parts
        sizes = [*self._hands.max(axis=0) + 1, *[hands.KINDS + 1] * self._sees_dealer, *[2] * len(MOVES[HIT:])]
        self.observation_space, self.action_space = spaces.MultiDiscrete(sizes), spaces.Discrete(len(MOVES))
        self._state = self._shown = np.ones(1, self._game.dtype)  # done

    def action_masks(self) -> np.ndarray:
        """The legal actions, under the name that SB3's MaskablePPO looks for."""
        return self._game.table_legal(self._shown)[0]

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        """A finished round is shown as it was before its last move."""
        if not self._state["done"][0]:
            self._shown = self._state.copy()
        state, mask = self._shown[0], self.action_masks()
        seen = np.array([*self._hands[state["hand"]], *[state["dealer"] + 1] * self._sees_dealer, *mask[HIT:]])
        return seen, {"action_mask": mask.astype(np.int8), "position": self._game.write_position(state)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._game.new(self.np_random.integers(2**64, size=1, dtype=np.uint64))
        return self._observe()

    def step(self, action: Any) -> Step:
        require_unfinished(self._state)
        try:
            self._game.step(self._state, np.array([action], np.int32))
        except CardlabError as error:
            self._state["done"] = True
            observation, info = self._observe()
            return observation, -2.0 * self._game.rules.max_hands, True, False, info | {"illegal_move": str(error)}
        observation, info = self._observe()
        return observation, float(self._state["result"][0, 0]), bool(self._state["done"][0]), False, info

    def render(self) -> Any:
        position = self._game.write_position(self._shown[0])
        text = f"{' '.join(position['hand'])} against {position['dealer']}: {', '.join(position['legal'])}?"
        return text if self.render_mode == "ansi" else None

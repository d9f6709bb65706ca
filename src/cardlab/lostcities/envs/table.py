"""One Lost Cities game with single-number actions, which both kinds of environment wrap."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from cardlab.agents.base import read_position
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games import rewards
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.flat import Flat

_BONUS = 30.0  # as in conf/reward/
_REWARDS: dict[str, Callable[[rewards.Turn], np.ndarray]] = {
    "score": rewards.score,
    "score_bonus": functools.partial(rewards.score, bonus=_BONUS),
    "diff": rewards.diff,
    "diff_bonus": functools.partial(rewards.diff, bonus=_BONUS),
    "end_diff": rewards.end_diff,
    "win": rewards.win,
}
_SYMMETRIC_BOUND = 20.0  # No feature can reach it.


class Table:
    def __init__(self, reward: Any = "end_diff", **rules: Any) -> None:
        if not callable(reward) and reward not in _REWARDS:
            raise CardlabError(f"unknown reward {shown(reward)}; {suggest(reward, _REWARDS)}")
        self.game = LostCities.from_options(rules, "")
        self._reward = reward if callable(reward) else _REWARDS[reward]
        self._encoding, self._actions = self.game.encoding(), Flat(self.game.rules.suits)
        self.state = self.game.new(np.zeros(1, np.uint64))

    def observation_space(self) -> spaces.Box:
        low, high = (0.0, 1.0) if self._encoding.sparse else (-_SYMMETRIC_BOUND, _SYMMETRIC_BOUND)
        return spaces.Box(low, high, self._encoding.shape, np.float32)

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(self._actions.outputs)

    def deal(self, random: np.random.Generator) -> None:
        self.state = self.game.new(random.integers(2**64, size=1, dtype=np.uint64))

    def _seen_from(self, seat: int) -> States:
        state = self.state.copy()
        state["mover"] = seat
        return state

    def observe(self, seat: int) -> np.ndarray:
        observation = np.empty((1, *self._encoding.shape), np.float32)
        self._encoding.observe(self._seen_from(seat), observation)
        return observation[0]

    def mask(self, seat: int) -> np.ndarray:
        mask = np.zeros(self._actions.outputs, np.int8)
        if seat == self.state["mover"][0] and not self.state["done"][0]:
            mask[self._actions.legal_actions(self.state)] = 1
        return mask

    def move(self, action: Any) -> np.ndarray:
        """The engine's move for an action, which must be legal."""
        if action not in self._actions.legal_actions(self.state):
            raise CardlabError(f"action {shown(action)} is illegal here; choose one that the action mask allows")
        return self._actions.moves(np.array([[action]]))

    def rewards(self, before: States) -> np.ndarray:
        """Each seat's reward since `before`, in points."""
        return self._reward(rewards.Turn(before, self.state))[0]

    def describe(self, seat: int) -> str:
        position = self.game.write_position(self._seen_from(seat)[0])
        lines = [f"{key}: {' '.join(value)}" for key, value in position.items() if isinstance(value, list)]
        return "\n".join([f"round {position['round']}, deck {self.state['deck_size'][0]}", *lines])


_table = functools.cache(Table)


def _at(position: Mapping[str, Any], observation: str = "symmetric") -> Table:
    game, state = read_position(position)
    if not isinstance(game, LostCities):
        raise CardlabError(f"game must be lostcities, not {game.name}")
    table = _table(suits=game.rules.suits, observation=observation)
    table.state = state
    return table


def encode_position(position: Mapping[str, Any], observation: str = "symmetric") -> tuple[np.ndarray, np.ndarray]:
    """A position of the bot protocol as the environments show it: the observation and the action mask."""
    table = _at(position, observation)
    return table.observe(0), table.mask(0).astype(bool)


def decode_action(position: Mapping[str, Any], action: int) -> dict[str, str]:
    """An environment's action as a move of the bot protocol."""
    table = _at(position)
    return table.game.write_move(table.move(action)[0])

"""Rewards: functions from a batch of turns to a reward for every seat.

A reward of your own has the same form: it takes a `Turn` and keyword arguments, and returns an
array shaped like `turn.gain`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cardlab.games.base import States


@dataclass(frozen=True)
class Turn:
    """Games before and after a move. Each property has their shape and then an axis of seats."""

    before: States
    after: States

    @cached_property
    def score(self) -> np.ndarray:
        """The seat's score after the move."""
        return self.after["score"].copy()

    @cached_property
    def gain(self) -> np.ndarray:
        """The change in the seat's score."""
        return self.score - self.before["score"]

    @property
    def their_score(self) -> np.ndarray:
        return _other_seat(self.score)

    @property
    def their_gain(self) -> np.ndarray:
        return _other_seat(self.gain)

    @cached_property
    def over(self) -> np.ndarray:
        """Whether the move ended the game."""
        return np.broadcast_to(self.after["done"].copy()[..., None], self.score.shape)

    @cached_property
    def result(self) -> np.ndarray:
        """+1 for a game just won, -1 for one just lost, else 0."""
        return self.after["result"].copy()


def _other_seat(values: np.ndarray) -> np.ndarray:
    return values[..., ::-1] if values.shape[-1] == 2 else np.zeros_like(values)


def score(turn: Turn, bonus: float = 0.0) -> np.ndarray:
    """Each change in your own score, plus `bonus` for a win and minus it for a loss."""
    return turn.gain + bonus * turn.result


def diff(turn: Turn, bonus: float = 0.0) -> np.ndarray:
    """Each change in your score minus the opponent's, with the same bonus."""
    return turn.gain - turn.their_gain + bonus * turn.result


def end_diff(turn: Turn, bonus: float = 0.0) -> np.ndarray:
    """The difference of the scores, once, at the end."""
    return (turn.score - turn.their_score) * turn.over + bonus * turn.result


def win(turn: Turn) -> np.ndarray:
    """The game's payoff."""
    return turn.result


@dataclass(frozen=True)
class Scaled:
    """A reward as a configuration gives it: a function, called with its options and divided by `scale`."""

    function: Callable[..., np.ndarray]
    scale: float = 1.0
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, turn: Turn) -> np.ndarray:
        return self.function(turn, **self.options) / self.scale


def is_built_in(reward: Callable[..., np.ndarray]) -> bool:
    """The rewards of this file use only arithmetic, so they also work on a GPU's tensors."""
    return (reward.function if isinstance(reward, Scaled) else reward) in (score, diff, end_diff, win)

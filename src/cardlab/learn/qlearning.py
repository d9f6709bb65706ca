"""Tabular Q-learning (Watkins, 1989) for a one-player game, as one compiled loop."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cardlab.agents.table import TableAgent
from cardlab.core.jit import inline, kernel
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn, uniform
from cardlab.learn.table_config import QLearningConfig

VALUE, STEP_SIZE = 0, 1  # a cell's fields, side by side in memory
_PIECES = 200  # training reports this many times, or more often if a piece would be longer than:
_MAX_PIECE = 5_000_000


@inline
def updated(value: float, alpha: float, reward: float, gamma: float, next_value: float) -> float:
    return (1 - alpha) * value + alpha * (reward + gamma * next_value)


@functools.cache
def _training_loop(begin: Callable[..., Any], advance: Callable[..., Any], actions: int) -> Callable[..., Any]:
    """The loop, with one game's two functions compiled into it."""

    def play(
        model: Any,
        table: np.ndarray,
        streams: np.ndarray,
        games: int,
        epsilon: float,
        beta: float,
        gamma: float,
        decays: np.ndarray,
    ) -> tuple[float, float]:
        deals, dice, winnings = streams[0], streams[1], 0.0
        for _ in range(games):
            deals, position, row = begin(model, deals)
            while row >= 0:
                greedy = 0
                for other in range(1, actions):
                    greedy = other if table[row, other, VALUE] > table[row, greedy, VALUE] else greedy
                dice, random = uniform(dice)
                action = int(random * 2**32) % actions if random < epsilon else greedy
                cell = table[row, action]

                deals, position, row, reward = advance(model, deals, position, action)
                next_value = 0.0
                if row >= 0:
                    next_value = table[row, 0, VALUE]
                    for other in range(1, actions):
                        next_value = max(next_value, table[row, other, VALUE])

                cell[VALUE] = updated(cell[VALUE], cell[STEP_SIZE], reward, gamma, next_value)
                cell[STEP_SIZE] /= 1 + decays[action] * cell[STEP_SIZE]  # 1 / (1 + decay × visits), without a counter
                winnings += reward
            epsilon = epsilon * beta if epsilon > 1e-300 else 0.0  # Subnormal floats are very slow.
        streams[0], streams[1] = deals, dice
        return epsilon, winnings

    return kernel(play, also=begin.__module__)


class QLearning:
    healthy = True

    def __init__(self, game: Game, config: QLearningConfig, seed: int = 0) -> None:
        self.game, self.config, self._tabular = game, config, game.tabular()
        self.table = np.zeros((self._tabular.rows, self._tabular.actions, 2))
        self.table[..., STEP_SIZE] = config.alpha or 1.0
        self.streams = np.concatenate([spawn(seed, Purpose.TRAINING, 1), spawn(seed, Purpose.EXPLORATION, 1)])
        self.epsilon = 1.0
        self.progress, self.budget = 0, config.games
        self._beta = config.beta or config.epsilon_end ** (1 / config.games)
        # An action that ends the game has a fixed target, and 1/visits averages it. The others chase
        # values that are still moving, so they forget their early targets a little faster.
        self._decays = np.where(self._tabular.final, 1.0, config.alpha_decay) * (config.alpha is None)

    def advance(self) -> dict[str, float]:
        """Play the next piece of the budget."""
        tabular, config = self._tabular, self.config
        games = min(math.ceil(self.budget / _PIECES), _MAX_PIECE, self.budget - self.progress)
        play = _training_loop(tabular.begin, tabular.advance, tabular.actions)
        settings = self._beta, float(config.gamma), self._decays
        self.epsilon, winnings = play(tabular.model, self.table, self.streams, games, self.epsilon, *settings)
        self.progress += games
        return {"epsilon": self.epsilon, "winnings": winnings / games}

    def agent(self) -> TableAgent:
        return TableAgent(self.game, self.table[..., VALUE].copy())

    def state_dict(self) -> dict[str, np.ndarray]:
        counters = {"progress": np.array(self.progress), "epsilon": np.array(self.epsilon)}
        return {"table": self.table.copy(), "streams": self.streams.copy(), **counters}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.table[:], self.streams[:] = state["table"], state["streams"]
        self.progress, self.epsilon = int(state["progress"]), float(state["epsilon"])

"""What the tabular learners share: the table, ε-greedy choice, the step sizes and the budget.

Each learner adds one loop, which is compiled with a game's functions inside it.
"""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from cardlab.agents.trained.table import TableAgent
from cardlab.core.jit import inline, kernel
from cardlab.games import abilities
from cardlab.games.streams import Purpose, spawn, uniform
from cardlab.learn.base import Metrics, Task
from cardlab.learn.tabular.config import QLearningConfig

VALUE, STEP_SIZE = 0, 1  # a cell's fields, side by side in memory
_PIECES = 200  # training reports this many times, or more often if a piece would be longer than:
_MAX_PIECE = 5_000_000

Function = Callable[..., Any]


class Recipe(NamedTuple):
    """The settings, in the form that compiled code reads."""

    beta: float
    discounts: np.ndarray  # [action]: γ, times the parts that go on. The one played next stands for them all.
    decays: np.ndarray  # [action]
    menus: np.ndarray | None  # [row]: the legal actions, and last how many there are; None if all are legal


@inline
def updated(value: float, alpha: float, reward: float, gamma: float, next_value: float) -> float:
    return (1 - alpha) * value + alpha * (reward + gamma * next_value)


@inline
def learn(table: np.ndarray, recipe: Recipe, row: int, action: int, reward: float, next_value: float) -> None:
    """Move a cell toward its target, and shrink its step size."""
    action = np.uint64(action)  # type: ignore[assignment]  # Unsigned indices skip the test for negatives.
    cell = table[np.uint64(row), action]
    cell[VALUE] = updated(cell[VALUE], cell[STEP_SIZE], reward, recipe.discounts[action], next_value)
    cell[STEP_SIZE] /= 1 + recipe.decays[action] * cell[STEP_SIZE]  # 1 / (1 + decay × visits), without a counter


@inline
def greedy(table: np.ndarray, row: int, actions: int) -> tuple[int, float]:
    """A row's best action, the first on a tie, and its value. An illegal action's value is −∞."""
    cells = table[np.uint64(row)]
    best, highest = 0, cells[0, VALUE]
    for action in range(1, actions):
        best, highest = action if cells[action, VALUE] > highest else best, max(highest, cells[action, VALUE])
    return best, highest


@inline
def choose(
    table: np.ndarray, menus: np.ndarray | None, row: int, actions: int, dice: np.uint64, epsilon: float
) -> tuple[np.uint64, int]:
    """The stream's next state, and an action: any legal one with chance ε, and otherwise the best."""
    dice, random = uniform(dice)
    best, roll = greedy(table, row, actions)[0], int(random * 2**32)
    explored = roll % actions if menus is None else menus[row, np.uint32(roll) % menus[row, actions]]
    return dice, explored if random < epsilon else best


@inline
def decayed(epsilon: float, beta: float) -> float:
    return epsilon * beta if epsilon > 1e-300 else 0.0  # Subnormal floats are very slow.


@inline
def _no_more_parts(model: Any, stream: np.uint64, position: Any) -> tuple[np.uint64, Any, int]:
    return stream, position, -1


@functools.cache
def _compiled(loop: Function, begin: Function, advance: Function, resume: Function, actions: int) -> Function:
    return kernel(loop(begin, advance, resume, actions), also=begin.__module__)


class TabularLearner(ABC):
    name: ClassVar[str]

    def __init__(self, task: Task[QLearningConfig]) -> None:
        config, seed = task.settings, task.seed
        self.game, self._tabular = task.game, abilities.table_of(task.game).tabular()
        rows, actions, legal = self._tabular.rows, self._tabular.actions, self._tabular.legal
        self.table = np.zeros((rows, actions, 2))
        self.table[..., STEP_SIZE] = config.alpha or 1.0
        self.streams = np.concatenate([spawn(seed, Purpose.TRAINING, 1), spawn(seed, Purpose.EXPLORATION, 1)])
        self.epsilon = float(config.epsilon_start)
        self.progress, self.budget = 0, config.games
        menus = None
        if legal is not None:
            self.table[~legal, VALUE] = -np.inf
            menus = np.column_stack([np.argsort(~legal, axis=1, kind="stable"), legal.sum(axis=1)])
            menus = menus.astype(np.min_scalar_type(actions))
        self._recipe = Recipe(
            beta=float(config.beta or (config.epsilon_end / config.epsilon_start) ** (1 / config.games)),
            discounts=float(config.gamma) * np.array(self._tabular.parts or [1] * actions),
            # An action that ends the game has a fixed target, and 1/visits averages it. The others chase
            # values that are still moving, so they forget their early targets faster.
            decays=np.where(self._tabular.final, 1.0, config.alpha_decay) * (config.alpha is None),
            menus=menus,
        )

    @staticmethod
    @abstractmethod
    def loop(begin: Function, advance: Function, resume: Function, actions: int) -> Function:
        """The training loop: (model, table, recipe, streams, games, epsilon) -> epsilon, winnings."""

    def _play(self, *arguments: Any) -> tuple[float, float]:
        game = self._tabular
        return _compiled(self.loop, game.begin, game.advance, game.resume or _no_more_parts, game.actions)(*arguments)

    def advance(self) -> Metrics:
        """Play the next piece of the budget."""
        games = min(math.ceil(self.budget / _PIECES), _MAX_PIECE, self.budget - self.progress)
        model = self._tabular.model
        self.epsilon, winnings = self._play(model, self.table, self._recipe, self.streams, games, self.epsilon)
        self.progress += games
        return {"epsilon": self.epsilon, "winnings": winnings / games}

    def agent(self) -> TableAgent:
        values = self.table[..., VALUE]
        return TableAgent(self.game, np.where(values == -np.inf, 0.0, values), self.name)

    def state_dict(self) -> dict[str, np.ndarray]:
        counters = {"progress": np.array(self.progress), "epsilon": np.array(self.epsilon)}
        return {"table": self.table.copy(), "streams": self.streams.copy(), **counters}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.table[:], self.streams[:] = state["table"], state["streams"]
        self.progress, self.epsilon = int(state["progress"]), float(state["epsilon"])

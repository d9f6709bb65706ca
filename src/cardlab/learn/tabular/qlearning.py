"""Q-learning (Watkins, 1989): Q(s, a) moves toward r + γ · max Q(s′, ·)."""

from typing import Any

import numpy as np

from cardlab.learn.tabular.learner import Function, Recipe, TabularLearner, choose, decayed, greedy, learn


class QLearning(TabularLearner):
    name = "qlearning"

    @staticmethod
    def loop(begin: Function, advance: Function, resume: Function, actions: int) -> Function:
        def play(model: Any, table: np.ndarray, recipe: Recipe, streams: np.ndarray, games: int, epsilon: float) -> Any:
            deals, dice, winnings = streams[0], streams[1], 0.0
            for _ in range(games):
                deals, position, row = begin(model, deals)
                while row >= 0:
                    dice, action = choose(table, recipe.menus, row, actions, dice, epsilon)
                    deals, position, next_row, reward = advance(model, deals, position, action)
                    next_value = greedy(table, next_row, actions)[1] if next_row >= 0 else 0.0
                    learn(table, recipe, row, action, reward, next_value)
                    row, winnings = next_row, winnings + reward
                    if row < 0:
                        deals, position, row = resume(model, deals, position)
                epsilon = decayed(epsilon, recipe.beta)
            streams[0], streams[1] = deals, dice
            return epsilon, winnings

        return play

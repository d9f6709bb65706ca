"""SARSA (Rummery and Niranjan, 1994): Q(s, a) moves toward r + γ · Q(s′, a′), where a′ is the action taken next."""

from typing import Any

import numpy as np

from cardlab.learn.tabular.learner import VALUE, Function, Recipe, TabularLearner, choose, decayed, learn


class Sarsa(TabularLearner):
    name = "sarsa"

    @staticmethod
    def loop(begin: Function, advance: Function, resume: Function, actions: int) -> Function:
        def play(model: Any, table: np.ndarray, recipe: Recipe, streams: np.ndarray, games: int, epsilon: float) -> Any:
            deals, dice, winnings = streams[0], streams[1], 0.0
            for _ in range(games):
                deals, position, row = begin(model, deals)
                last_row, last_action, reward = -1, 0, 0.0  # the step that waits for this one's action
                while row >= 0:
                    dice, action = choose(table, recipe.menus, row, actions, dice, epsilon)
                    if last_row >= 0:
                        learn(table, recipe, last_row, last_action, reward, table[row, action, VALUE])
                    last_row, last_action = row, action
                    deals, position, row, reward = advance(model, deals, position, action)
                    winnings += reward
                    if row < 0:
                        learn(table, recipe, last_row, action, reward, 0.0)
                        last_row = -1
                        deals, position, row = resume(model, deals, position)
                epsilon = decayed(epsilon, recipe.beta)
            streams[0], streams[1] = deals, dice
            return epsilon, winnings

        return play

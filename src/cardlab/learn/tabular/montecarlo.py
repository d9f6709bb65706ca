"""On-policy, every-visit Monte Carlo control: Q(s, a) moves toward the return that followed."""

from typing import Any

import numpy as np

from cardlab.core.errors import TrainingError
from cardlab.learn.tabular.learner import Function, Recipe, TabularLearner, choose, decayed, learn

MAX_STEPS = 1 << 16
_STEP = np.dtype([("row", np.int64), ("action", np.int64), ("reward", np.float64)])


class MonteCarlo(TabularLearner):
    name = "montecarlo"

    @staticmethod
    def loop(begin: Function, advance: Function, resume: Function, actions: int) -> Function:
        def play(
            model: Any, table: np.ndarray, recipe: Recipe, streams: np.ndarray, games: int, epsilon: float, episode: Any
        ) -> Any:
            deals, dice, winnings = streams[0], streams[1], 0.0
            for _ in range(games):
                deals, position, row = begin(model, deals)
                while row >= 0:
                    steps = 0
                    while row >= 0:
                        if steps == len(episode):
                            return epsilon, np.nan
                        step, steps = episode[steps], steps + 1
                        step["row"] = row
                        dice, step["action"] = choose(table, recipe.menus, row, actions, dice, epsilon)
                        deals, position, row, step["reward"] = advance(model, deals, position, step["action"])
                        winnings += step["reward"]

                    future = 0.0
                    for index in range(steps - 1, -1, -1):
                        step = episode[index]
                        learn(table, recipe, step["row"], step["action"], step["reward"], future)
                        future = step["reward"] + recipe.discounts[step["action"]] * future
                    deals, position, row = resume(model, deals, position)
                epsilon = decayed(epsilon, recipe.beta)
            streams[0], streams[1] = deals, dice
            return epsilon, winnings

        return play

    def _play(self, *arguments: Any) -> tuple[float, float]:
        epsilon, winnings = super()._play(*arguments, np.empty(MAX_STEPS, _STEP))
        if np.isnan(winnings):
            raise TrainingError(f"a game of {self.game.name} ran past agent=montecarlo's limit of {MAX_STEPS:,} moves")
        return epsilon, winnings

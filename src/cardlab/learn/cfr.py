"""CFR+ as a learner. It plays no games: each iteration goes over the whole tree, in `games/equilibrium.py`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cardlab.agents.trained.strategy import StrategyAgent
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded
from cardlab.games.base import Game
from cardlab.games.equilibrium import CFRPlus
from cardlab.games.tree import tree_of
from cardlab.learn.base import Metrics, Settings, Task, register_learner

_WORK = 20_000_000  # choices and ends to visit in one `advance`: about a tenth of a second
_PARTS = 100  # A shorter budget is still split into this many, for the learning curve.


@dataclass(frozen=True)
class CFRConfig(Settings):
    description = (
        "CFR+ (counterfactual regret minimisation), which goes over every way that the game can go, and prefers the "
        "moves that would have won more"
    )
    budget_key = unit = "iterations"

    iterations: int = bounded(1000, ge=1, le=10**9)

    def check(self, game: Game) -> None:
        try:
            tree_of(game)
        except CardlabError as error:
            raise CardlabError(f"agent=cfr: {error}") from None


@register_learner("cfr")
class CFR:
    Settings = CFRConfig

    def __init__(self, task: Task[CFRConfig]) -> None:
        self.game, self.tree = task.game, tree_of(task.game)
        self.solver = CFRPlus.start(self.tree)
        self.progress, self.budget = 0, task.settings.iterations

    def advance(self) -> Metrics:
        size = len(self.tree.moves) + len(self.tree.form.payoffs)
        count = max(1, min(_WORK // size, self.budget // _PARTS, self.budget - self.progress))
        self.solver.iterate(self.tree, self.progress, count)
        self.progress += count
        return {}

    def agent(self) -> StrategyAgent:
        return StrategyAgent(self.game, self.tree.keys, self.tree.table(self.solver.average(self.tree)), name="cfr")

    def state_dict(self) -> dict[str, np.ndarray]:
        return {name: array.copy() for name, array in self.solver._asdict().items()} | {"done": np.array(self.progress)}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.solver, self.progress = CFRPlus(*(state[name].copy() for name in CFRPlus._fields)), int(state["done"])

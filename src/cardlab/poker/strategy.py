"""An agent's poker strategy, one information state at a time."""

from typing import Any, NamedTuple

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.trained.base import TrainedAgent
from cardlab.arena.exploitability import strategy_of
from cardlab.games import equilibrium
from cardlab.games.poker import Poker
from cardlab.games.poker.betting import MOVES, RANKS
from cardlab.games.poker.views import View, views
from cardlab.games.tree import tree_of


class Spot(NamedTuple):
    view: View
    mix: dict[str, float]  # the probability of each legal move
    reach: float  # the product of the agent's own probabilities on the way here


def spots(agent: Agent, game: Poker) -> list[Spot]:
    """Every information state, in the order of the betting."""
    tree, every = tree_of(game), list(views(game.variant))
    strategy = strategy_of(agent, game)
    reach = equilibrium.reach_of(tree, strategy)[tree.form.parents]
    found = [Spot(every[key], {}, float(own)) for key, own in zip(tree.keys, reach, strict=True)]
    for owner, move, probability in zip(tree.owners, tree.moves, strategy, strict=True):
        found[owner].mix[MOVES[move]] = float(probability)
    return [found[row] for row in np.argsort(tree.keys)]


def table(agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
    """policy.csv: each move's probability in each information state."""
    game = agent.trained_on
    assert isinstance(game, Poker)
    rows = [
        [
            " ".join(MOVES[move] for move in view.history.moves),
            RANKS[view.card],
            "" if view.board is None else RANKS[view.board],
            *(round(mix.get(move, 0.0), 6) for move in MOVES),
        ]
        for view, mix, _ in spots(agent, game)
    ]
    return ["history", "card", "board", *MOVES], rows

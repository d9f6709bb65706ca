"""A fixed opponent that answers a learner's moves."""

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import Game, States, as_bytes, take


def let_opponent_move(game: Game, states: States, streams: np.ndarray, opponent: Agent, seats: np.ndarray) -> None:
    """Play the opponent's turns until each game is over or waits for its seat in `seats`."""
    while len(rows := np.flatnonzero((states["mover"] != seats) & ~states["done"])):
        waiting = take(states, rows)
        game.step(waiting, opponent.choose_at(game, states, streams, rows))
        as_bytes(states)[rows] = as_bytes(waiting)

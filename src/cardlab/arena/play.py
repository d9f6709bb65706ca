"""Playing batches of games to the end."""

from collections.abc import Sequence

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import Game, States


def play(game: Game, agents: Sequence[Agent], deals: np.ndarray) -> States:
    """Play each deal to its end, with one agent in each seat."""
    states = game.new(deals)
    # A seat's own dice come from the deal by a one-way hash, so they say nothing of the cards.
    streams = np.random.SeedSequence(deals).generate_state(game.seats * len(deals), np.uint64).reshape(game.seats, -1)
    moves = np.zeros(len(deals), np.int32)
    while not states["done"].all():
        for seat, agent in enumerate(agents):
            rows = np.flatnonzero((states["mover"] == seat) & ~states["done"])
            if len(rows):
                moves[rows] = agent.choose_at(game, states, streams[seat], rows)
        game.step(states, moves)
    return states

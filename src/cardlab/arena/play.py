"""Playing batches of games to the end."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import Game, States

# A seat's own dice are a stream far from the deal's, and depend on nothing else in the batch.
_DICE = np.array([0x243F6A8885A308D3, 0x13198A2E03707344], np.uint64)


def turns(game: Game, agents: Sequence[Agent], states: States) -> Iterator[np.ndarray]:
    """Play `states` to the end in place, one agent in each seat. Yields each step's moves before making them."""
    streams = states["stream"] ^ _DICE[: game.seats, None]
    moves = np.zeros(len(states), np.int32)
    while not states["done"].all():
        for seat, agent in enumerate(agents):
            rows = np.flatnonzero((states["mover"] == seat) & ~states["done"])
            if len(rows):
                moves[rows] = agent.choose_at(game, states, streams[seat], rows)
        yield moves
        game.step(states, moves)


def play(game: Game, agents: Sequence[Agent], deals: np.ndarray) -> States:
    """The finished game of each deal."""
    states = game.new(deals)
    for _ in turns(game, agents, states):
        pass
    return states

"""Many agents on one scale: each one's mean payoff against the same opponent pool."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.stats import payoffs
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

POOL_SIZE = 8  # With over twice as many agents, each meets only this many, so that the time grows with their number.
_PAIRS_PER_AGENT = 2000  # in a round robin, where each pair of games counts for two agents


def opponent_pool(agents: int) -> list[int]:
    """All of the agents or, among many, a few that are spread evenly through the list."""
    if agents <= 2 * POOL_SIZE:
        return list(range(agents))
    return [(2 * i + 1) * agents // (2 * POOL_SIZE) for i in range(POOL_SIZE)]


def pool_pairings(agents: int) -> list[tuple[int, int]]:
    pool = set(opponent_pool(agents))
    return [pair for pair in itertools.combinations(range(agents), 2) if pool.intersection(pair)]


def against_pool(
    game: Game, agents: Sequence[Agent], on_progress: Callable[[int], object] = int
) -> dict[str, np.ndarray]:
    """Each agent's mean, in each measure that decides the game. An agent counts as even against itself."""
    pairings = pool_pairings(len(agents))
    size = min(_PAIRS_PER_AGENT // min(len(agents), 3 * POOL_SIZE), 500)
    deals = spawn(0, Purpose.ARENA, len(pairings) * size).reshape(-1, size)
    duels = {}
    for (i, j), own in zip(pairings, deals, strict=True):
        duels[i, j] = Duel(game, agents[i], agents[j]).play(own).summary()
        on_progress(1)
    means = {}
    for measure in payoffs.deciding(game, duels.values()):
        table = payoffs.cross_table(len(agents), duels, measure)
        np.fill_diagonal(table, payoffs.EVEN[measure])
        means[measure] = table[:, opponent_pool(len(agents))].mean(axis=1)
    return means

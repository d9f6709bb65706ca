"""Comparing groups of trained agents, where each training seed is one observation."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

_PAIRS_PER_AGENT = 2000


def field_win_rates(game: Game, agents: Sequence[Agent], on_progress: Callable[[int], object] = int) -> np.ndarray:
    """Each agent's win rate in a round robin. It counts 50% against itself, so all face the same field."""
    pairings = list(itertools.combinations(range(len(agents)), 2))
    size = min(max(_PAIRS_PER_AGENT // len(agents), 50), 500)
    deals = spawn(0, Purpose.ARENA, len(pairings) * size).reshape(-1, size)
    rates = np.full((len(agents), len(agents)), 0.5)
    for (i, j), own in zip(pairings, deals, strict=True):
        rates[i, j] = Duel(game, agents[i], agents[j]).play(own).shares().mean()
        rates[j, i] = 1 - rates[i, j]
        on_progress(1)
    return rates.mean(axis=1)


def separated(first: np.ndarray, second: np.ndarray, groups: int) -> bool:
    """Whether two of `groups` groups differ at the 5% level, counted over all their pairs (Games and Howell, 1976).

    Among many equal groups the best-looking one stands out by chance, and a plain t test would believe it.
    """
    from scipy.stats import studentized_range

    counts = np.array([len(first), len(second)])
    if counts.min() < 2:
        return False
    gap, variances = abs(first.mean() - second.mean()), np.array([first.var(ddof=1), second.var(ddof=1)]) / counts
    if not variances.any():
        return bool(gap)
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return bool(studentized_range.sf(gap / (variances.sum() / 2) ** 0.5, groups, freedom) < 0.05)

"""Comparing groups of trained agents, where each training seed is one observation."""

import itertools
import math
import warnings
from collections.abc import Callable, Sequence

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.intervals import Estimate
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

PANEL = 8  # With over twice as many agents, each meets only this many, so that the time grows with their number.
_PAIRS_PER_AGENT = 2000  # in a round robin, where each pair of games counts for two agents


def field_pairings(agents: int) -> list[tuple[int, int]]:
    """A round robin, or every agent against one panel, spread evenly through the list."""
    panel = set(_field(agents))
    return [pair for pair in itertools.combinations(range(agents), 2) if panel.intersection(pair)]


def _field(agents: int) -> list[int]:
    return list(range(agents)) if agents <= 2 * PANEL else [(2 * i + 1) * agents // (2 * PANEL) for i in range(PANEL)]


def field_win_rates(game: Game, agents: Sequence[Agent], on_progress: Callable[[int], object] = int) -> np.ndarray:
    """Each agent's win rate against the same field. It counts 50% against itself."""
    pairings = field_pairings(len(agents))
    size = min(_PAIRS_PER_AGENT // min(len(agents), 3 * PANEL), 500)
    deals = spawn(0, Purpose.ARENA, len(pairings) * size).reshape(-1, size)
    rates = np.full((len(agents), len(agents)), 0.5)
    for (i, j), own in zip(pairings, deals, strict=True):
        rates[i, j] = Duel(game, agents[i], agents[j]).play(own).shares().mean()
        rates[j, i] = 1 - rates[i, j]
        on_progress(1)
    return rates[:, _field(len(agents))].mean(axis=1)


def gap(first: np.ndarray, second: np.ndarray, groups: int) -> Estimate:
    """The first mean less the second, with Welch's interval, widened for all pairs among `groups` (Bonferroni).

    Among many equal groups the best-looking one stands out by chance, and a plain interval would
    believe it. These hold all together in 95% of studies.
    """
    from scipy.stats import ttest_ind

    difference = float(first.mean() - second.mean())
    if min(len(first), len(second)) < 2:
        return Estimate(difference, None, None)
    with warnings.catch_warnings(action="ignore"):  # Seeds that all agree are no mistake.
        low, high = ttest_ind(first, second, equal_var=False).confidence_interval(1 - 0.05 / math.comb(groups, 2))
    return Estimate(difference, *(float(end) if np.isfinite(end) else difference for end in (low, high)))


def separated(first: np.ndarray, second: np.ndarray, groups: int) -> bool:
    """Whether the gap's interval leaves out 0."""
    _, low, high = gap(first, second, groups)
    return low is not None and high is not None and (low > 0 or high < 0)

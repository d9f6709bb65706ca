"""Ratings, on the Elo scale for wins and in points for stakes, with intervals from resampling the deals."""

from collections.abc import Callable, Mapping

import numpy as np

from cardlab.arena.stats.intervals import Estimate

_ELO = 400 / np.log(10)
_RESAMPLES = 1000
_PRIOR_GAMES = 0.5  # drawn games added to each pairing, which keep an unbeaten agent's rating finite


def fit(wins: np.ndarray) -> np.ndarray:
    """Ratings [..., agents] with mean 0, from wins [..., agents, agents] of row over column."""
    identity = np.eye(wins.shape[-1])
    wins = wins + _PRIOR_GAMES / 2 * (1 - identity)
    games = wins + wins.swapaxes(-1, -2)
    strength = np.zeros(wins.shape[:-1])
    for _ in range(200):  # Newton's method on the log-likelihood
        chance = 1 / (1 + np.exp(strength[..., None, :] - strength[..., :, None]))
        weight = games * chance * (1 - chance)
        curvature = identity * weight.sum(-1, keepdims=True) - weight + 1  # The + 1 pins the mean at 0.
        step = np.linalg.solve(curvature, (wins - games * chance).sum(-1, keepdims=True))[..., 0]
        strength += step / np.maximum(1, np.abs(step).max(-1, keepdims=True))
        if np.abs(step).max() < 1e-9:
            break
    return strength * _ELO


def elo_ratings(agents: int, shares: Mapping[tuple[int, int], np.ndarray]) -> list[Estimate]:
    """Bradley-Terry ratings. `shares[i, j]` has, for each deal, the share of its two games that i won from j."""

    def rate(played: np.ndarray, won: np.ndarray) -> np.ndarray:
        return fit(2 * (won + (played - won).swapaxes(-1, -2)))

    return _resampled(agents, shares, rate)


def point_ratings(agents: int, margins: Mapping[tuple[int, int], np.ndarray]) -> list[Estimate]:
    """Ratings whose differences fit the margins by least squares (Massey, 1997).

    `margins[i, j]` has, for each deal, the points a game that i won from j.
    """

    def rate(played: np.ndarray, won: np.ndarray) -> np.ndarray:
        met, net = played + played.swapaxes(-1, -2), won - won.swapaxes(-1, -2)
        laplacian = np.eye(agents) * met.sum(-1, keepdims=True) - met
        # The pseudo-inverse picks the solution whose mean is 0.
        return (np.linalg.pinv(laplacian, 1e-10) @ net.sum(-1, keepdims=True))[..., 0]

    return _resampled(agents, margins, rate)


def _resampled(
    agents: int, values: Mapping[tuple[int, int], np.ndarray], rate: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> list[Estimate]:
    """`rate` gives ratings from the deals played and the sums of their values, each [..., agents, agents].

    All pairings play the same deals, so their results are correlated, and a resample takes the
    same deals from each.
    """
    deals = max(map(len, values.values()))
    by_deal = np.zeros((deals, 2, agents, agents))
    for (i, j), own in values.items():
        by_deal[: len(own), 0, i, j], by_deal[: len(own), 1, i, j] = 1, own
    dice = np.random.default_rng(0)
    counts = (np.bincount(dice.integers(deals, size=deals), minlength=deals) for _ in range(_RESAMPLES))
    resampled = rate(*np.stack([np.tensordot(count, by_deal, 1) for count in counts], axis=1))
    columns = rate(*by_deal.sum(0)), *np.percentile(resampled, [2.5, 97.5], axis=0)
    return [Estimate.of(Estimate(*map(float, row))) for row in zip(*columns, strict=True)]

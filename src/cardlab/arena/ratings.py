"""Bradley-Terry ratings on the Elo scale, with intervals from resampling the deals."""

from collections.abc import Mapping

import numpy as np

from cardlab.arena.intervals import Estimate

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


def ratings(agents: int, shares: Mapping[tuple[int, int], np.ndarray]) -> list[Estimate]:
    """`shares[i, j]` has, for each deal, the share of its two games that i won from j.

    All pairings play the same deals, so their results are correlated, and a resample takes the
    same deals from each.
    """
    deals = max(map(len, shares.values()))
    played, won = np.zeros((2, deals, agents, agents))
    for (i, j), share in shares.items():
        played[: len(share), i, j], won[: len(share), i, j] = 2, 2 * share
    wins = won + (played - won).swapaxes(1, 2)
    dice = np.random.default_rng(0)
    counts = (np.bincount(dice.integers(deals, size=deals), minlength=deals) for _ in range(_RESAMPLES))
    resampled = fit(np.stack([np.tensordot(count, wins, 1) for count in counts]))
    columns = fit(wins.sum(0)), *np.percentile(resampled, [2.5, 97.5], axis=0)
    if deals < 2:
        return [Estimate(float(rating), None, None) for rating in columns[0]]
    return [Estimate(*map(float, row)) for row in zip(*columns, strict=True)]

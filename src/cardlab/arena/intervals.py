"""95% intervals over independent units: pairs of games, single hands, or training seeds."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """`low` and `high` are None where a single unit gives no interval."""

    mean: float
    low: float | None
    high: float | None


def _quantile(count: int) -> float:
    return float(stdtrit(count - 1, 0.975))


def mean_interval(values: np.ndarray) -> Estimate:
    """Student's t interval."""
    mean, count = float(np.mean(values, dtype=float)), len(values)
    if count < 2:
        return Estimate(mean, None, None)
    half = _quantile(count) * float(np.std(values, ddof=1, dtype=float)) / count**0.5
    return Estimate(mean, mean - half, mean + half)


def rate_interval(shares: np.ndarray) -> Estimate:
    """For shares between 0 and 1: Wilson's interval at the effective sample size (Kish, 1965).

    The two games of a pair are not independent, so the number of independent games that they are
    worth is taken from their variance. Unlike the t interval, this holds up near 0% and 100%.
    """
    rate, count = float(np.mean(shares, dtype=float)), len(shares)
    if count < 2:
        return Estimate(rate, 0.0, 1.0)
    variance, z = float(np.var(shares, ddof=1, dtype=float)), _quantile(count)
    effective = count * rate * (1 - rate) / variance if variance else count
    weight = z * z / effective
    centre = (rate + weight / 2) / (1 + weight)
    half = z * (rate * (1 - rate) / effective + weight / (4 * effective)) ** 0.5 / (1 + weight)
    return Estimate(rate, max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half)))

"""Comparing groups of trained agents, where each training seed is one observation."""

import math

import numpy as np

from cardlab.arena.stats.intervals import Estimate, varies


def gap(first: np.ndarray, second: np.ndarray, groups: int) -> Estimate:
    """The first mean less the second, with Welch's interval, widened for all pairs among `groups` (Bonferroni).

    Among many equal groups the best-looking one stands out by chance, and a plain interval would
    believe it. These hold all together in 95% of studies. There is no interval if a group has one
    seed, or if the seeds agree in both groups.
    """
    from scipy.stats import t

    difference, sizes = float(first.mean() - second.mean()), np.array([len(first), len(second)])
    if sizes.min() < 2 or not (varies(first) or varies(second)):
        return Estimate(difference, None, None)
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    degrees = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    low, high = t.interval(1 - 0.05 / math.comb(groups, 2), degrees, difference, variances.sum() ** 0.5)
    return Estimate(difference, float(low), float(high))

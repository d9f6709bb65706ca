"""95% intervals over independent units: pairs of games, single hands, or training seeds."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """`low` and `high` are None where there is no interval: for a single unit, or for units that all agree."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: "Estimate | Mapping[str, Any]") -> "Estimate":
        """An estimate, or its form in a JSON file, without its interval if that has no width."""
        mean, low, high = estimate if isinstance(estimate, Estimate) else (estimate[key] for key in cls._fields)
        if low is None or high is None or not varies(np.array([low, high])):
            return cls(mean, None, None)
        return cls(mean, low, high)

    @property
    def side(self) -> int:
        """+1 if the whole interval is above 0, -1 if it is below, and otherwise 0."""
        return 0 if self.low is None or self.high is None else int(self.low > 0) - int(self.high < 0)

    def shifted(self, by: float) -> "Estimate":
        if self.low is None or self.high is None:
            return Estimate(self.mean + by, None, None)
        return Estimate(self.mean + by, self.low + by, self.high + by)


def varies(values: np.ndarray) -> bool:
    """Whether the values differ by more than rounding. Values that happen to agree say nothing of their spread."""
    return not np.allclose(values, values[0], rtol=1e-6, atol=1e-12)


def _quantile(count: int) -> float:
    return float(stdtrit(count - 1, 0.975))


def mean_interval(values: np.ndarray) -> Estimate:
    """Student's t interval."""
    mean, count = float(np.mean(values, dtype=float)), len(values)
    if not varies(values):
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
    variance = float(np.var(shares, ddof=1, dtype=float))
    return _wilson(rate, count * rate * (1 - rate) / variance if variance else count, _quantile(count))


def _wilson(rate: float, effective: float, z: float) -> Estimate:
    weight = z * z / effective
    centre = (rate + weight / 2) / (1 + weight)
    half = z * (rate * (1 - rate) / effective + weight / (4 * effective)) ** 0.5 / (1 + weight)
    return Estimate(rate, max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half)))


def ratio_interval(amounts: np.ndarray, cases: np.ndarray, is_share: bool = False) -> Estimate:
    """Of Σ amounts / Σ cases, where each unit, such as a deal, gives any number of cases: by the delta method.

    A share gets Wilson's interval at the effective sample size, as in `rate_interval`.
    """
    ratio, units = float(amounts.sum() / cases.sum()), int(np.count_nonzero(cases))
    if units < 2:
        return Estimate(ratio, None, None)
    variance = float(np.square(amounts - ratio * cases).sum() / cases.sum() ** 2 * units / (units - 1))
    if is_share:
        return _wilson(ratio, ratio * (1 - ratio) / variance if variance > 1e-18 else units, _quantile(units))
    half = _quantile(units) * variance**0.5
    return Estimate.of(Estimate(ratio, ratio - half, ratio + half))

"""Estimates as text, with as many digits as their intervals need. Brackets hold 95% intervals."""

import math
from collections.abc import Mapping
from typing import Any

from cardlab.arena.stats.intervals import Estimate

EstimateLike = Estimate | Mapping[str, Any]

_MOST_DIGITS = 9
_MOST_ADDED = 2  # digits that are added so that an interval's end near 0 keeps its sign


def points(estimate: EstimateLike, digits: int = 1, signed: bool = True) -> str:
    """As in `+16.3 [+15.6, +17.0]`: at least `digits` decimals, and enough for two digits of the interval's width.

    A mean that has no interval gets two digits of its own.
    """
    mean, *ends = _numbers(estimate)
    size = ends[1] - ends[0] if ends else abs(mean)
    if size > 10**-_MOST_DIGITS:
        digits = max(digits, 1 - math.floor(math.log10(size)))
    for _ in range(_MOST_ADDED):
        digits += any(end and not round(end, digits) for end in ends)
    return _bracketed([number(value, digits, signed) for value in (mean, *ends)])


def percent(estimate: EstimateLike, signed: bool = False) -> str:
    """As in `66.4% [65.5%, 67.3%]`, with further decimals only if the two ends would read alike."""
    mean, *ends = (100 * value for value in _numbers(estimate))
    digits = 1
    while ends and round(ends[0], digits) == round(ends[1], digits) and digits < _MOST_DIGITS:
        digits += 1
    return _bracketed([number(value, digits, signed) + "%" for value in (mean, *ends)])


def number(value: float, digits: int = 1, signed: bool = True) -> str:
    """One number. A number that rounds to zero has no sign."""
    return f"{value:{'+' if signed and round(value, digits) else ''}z.{digits}f}"


def _numbers(estimate: EstimateLike) -> list[float]:
    """The mean, followed by the interval's ends if it has any width."""
    mean, low, high = Estimate.of(estimate)
    return [mean] if low is None or high is None else [mean, low, high]


def _bracketed(texts: list[str]) -> str:
    return "{} [{}, {}]".format(*texts) if len(texts) > 1 else texts[0]

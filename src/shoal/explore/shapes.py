"""Boxes, outliers, tails and normal quantiles of one group's values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special, stats

from shoal.arrays import Array
from shoal.explore.normality import LEVEL

type Tail = Literal["right", "left", "heavy", "light"]
FENCE = 1.5
"""Tukey's rule: an outlier lies more than this many box-lengths outside the box."""
FEWEST_FOR_SHAPE = 8
"""The fewest values that D'Agostino's test of skewness takes."""
_MATERIAL = 0.5
"""Skewness or excess kurtosis below this is not worth a word, however significant."""


@dataclass(frozen=True)
class Box:
    """Tukey's box: the quartiles, the whiskers' ends, and the values beyond them."""

    low: float
    first: float
    median: float
    third: float
    high: float
    outliers: Array


def box(values: Array) -> Box:
    """Whiskers reach the last values within `FENCE` box-lengths of the box."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
    reach = FENCE * (third - first)
    inside = (values >= first - reach) & (values <= third + reach)
    low, high = values[inside].min(initial=first), values[inside].max(initial=third)
    return Box(low, first, median, third, high, values[~inside])


def spaced(total: int, limit: int) -> Array:
    """At most `limit` evenly spaced positions, the first and the last among them."""
    return np.linspace(0, total - 1, min(total, limit)).round().astype(int)


def tail(values: Array) -> Tail | None:
    """How the values depart from a normal shape, by D'Agostino's and Anscombe's tests."""
    if len(values) < FEWEST_FOR_SHAPE or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return None
    z = (values - values.mean()) / values.std()
    skewness, kurtosis = (z * z * z).mean(), ((z * z) ** 2).mean() - 3
    if abs(skewness) > _MATERIAL and stats.skewtest(z).pvalue < LEVEL:
        return "right" if skewness > 0 else "left"
    if len(z) >= 20 and abs(kurtosis) > _MATERIAL and stats.kurtosistest(z).pvalue < LEVEL:
        return "heavy" if kurtosis > 0 else "light"
    return None


def normal_quantiles(values: Array, limit: int) -> tuple[Array, Array, Array]:
    """At most `limit` points of a QQ plot, and the line through the quartiles at each point.

    The points kept are evenly spaced along the normal axis, so the tails keep all of theirs.
    """
    n, ordered = len(values), np.sort(values)
    ranks = np.arange(n)
    if n > limit:
        edge = special.ndtri(0.5 / n)
        ranks = np.unique((special.ndtr(np.linspace(edge, -edge, limit)) * n).astype(int))
    normal = special.ndtri((ranks + 0.5) / n)
    first, third = np.quantile(ordered, [0.25, 0.75])
    line = (first + third) / 2 + normal * (third - first) / (2 * special.ndtri(0.75))
    return normal, ordered[ranks], line

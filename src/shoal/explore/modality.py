"""Whether values have more than one peak: the excess mass test (Müller and Sawitzki 1991)."""

from functools import cache

import numpy as np

from shoal.arrays import Array
from shoal.explore.shapes import spaced

FEWEST, _MOST = 20, 150
"""The fewest values that are tested, and the most quantiles that stand for a large group."""
_REPLICATES = 400
"""The uniform samples that give the null distribution."""
_HEIGHTS = np.geomspace(0.1, 1.5, 20)
"""The density levels at which the excess mass is measured, in units of 1 / interquartile range."""


def excess_mass(ordered: Array) -> Array:
    """The excess mass statistic of each row of sorted values; twice Hartigan's dip.

    An interval's excess mass at a density level is its share of the values less level × length. The
    statistic is the most, over levels, by which the best two intervals beat the best one.
    """
    n = ordered.shape[-1]
    unit = ordered[..., [3 * n // 4]] - ordered[..., [n // 4]]
    level = np.arange(n) / n - _HEIGHTS[:, None] * (ordered / unit)[..., None, :]
    ending = level - np.minimum.accumulate(level, axis=-1) + 1 / n
    starting = np.maximum.accumulate(level[..., ::-1], axis=-1)[..., ::-1] - level + 1 / n
    before = np.maximum.accumulate(ending, axis=-1)
    two = (before[..., :-1] + starting[..., 1:]).max(axis=-1)
    return (two - before[..., -1]).max(axis=-1)


@cache
def _flat(n: int) -> Array:
    """The statistic's null distribution under the uniform, the worst of the one-peaked shapes."""
    return excess_mass(np.sort(np.random.default_rng(n).uniform(size=(_REPLICATES, n))))


def second_peak(values: Array) -> float:
    """The p-value against a single peak; NaN where values are too few or too coarsely rounded.

    A large group is reduced to evenly spaced quantiles, so that a trivial dip is not significant.
    """
    ordered = np.sort(values)[spaced(len(values), _MOST)]
    n = len(ordered)
    if n < FEWEST or len(np.unique(ordered)) < n / 2 or ordered[n // 4] == ordered[3 * n // 4]:
        return np.nan
    return float((1 + (_flat(n) >= excess_mass(ordered)).sum()) / (1 + _REPLICATES))

"""A lone amount far below all others is likelier a token payment than a sign of a cheap level.

Where the variance grows as m², one row of 0.01 among amounts of thousands outweighs any population.
Several such rows show by their agreement that they are real. One cannot, so it is trusted less.
"""

import numpy as np
from scipy import stats

from shoal.arrays import Array
from shoal.models.moments import Moments, ratio

_USUAL = 2
"""A level this many robust standard deviations below the median level is trusted in full."""


def least_spread(groups: Moments, events: Array, level: Array) -> Array:
    """For each group, the least squared coefficient of variation of its rows: half the logarithm
    by which a level of one amount lies past the usual range. `events` counts each group's rows
    that are not zero, and `level` gives its level."""
    amounts = np.bincount(level, events)
    mean = ratio(np.bincount(level, groups.weight * groups.mean), np.bincount(level, groups.weight))
    logs = np.log(np.where(mean > 0, mean, 1))
    seen = logs[mean > 0]
    lowest = np.median(seen) - _USUAL * stats.median_abs_deviation(seen, scale="normal")
    return np.where(amounts == 1, (lowest - logs).clip(min=0) / 2, 0)[level]

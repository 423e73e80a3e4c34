"""Keep a single tiny amount from making its level look extremely cheap.

Where the variance grows as m², one row of 0.01 among amounts of thousands looks so precise that no
pooling would move it. It is more likely a token payment. So a level whose only non-zero amount is
far below the other levels gets a larger variance. Levels with several amounts are left alone.
"""

import numpy as np
from scipy import stats

from shoal.arrays import Array
from shoal.models.moments import Moments, ratio

_USUAL = 2
"""A level this many robust standard deviations below the median level is trusted in full."""


def least_spread(groups: Moments, events: Array, level: Array) -> Array:
    """For each group, a floor on its rows' squared coefficient of variation.

    For a level with one non-zero amount, it is half the distance, on a log scale, by which the
    level's mean lies below the usual range; otherwise 0. `events` counts each group's non-zero
    rows, and `level` gives its level.
    """
    amounts = np.bincount(level, events)
    mean = ratio(np.bincount(level, groups.weight * groups.mean), np.bincount(level, groups.weight))
    logs = np.log(np.where(mean > 0, mean, 1))
    seen = logs[mean > 0]
    lowest = np.median(seen) - _USUAL * stats.median_abs_deviation(seen, scale="normal")
    return np.where(amounts == 1, (lowest - logs).clip(min=0) / 2, 0)[level]

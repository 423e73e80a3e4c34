"""Posterior means of the one-way model by quadrature, for many data sets at once."""

import numpy as np
from scipy import special, stats

from analyses.marginal.model import CENTRE_SD, SPREAD_DF, SPREAD_SCALE
from shoal.arrays import Array

_SPREADS = np.geomspace(1e-4, 1e4, 150)


def posterior_means(averages: Array, se: float) -> Array:
    """Each group's posterior mean. `averages` has one row per data set, one column per group.

    Given the spread, the group means and their centre integrate out. What remains is one
    integral over the log of the spread, whose integrand is smooth enough for an even grid.
    """
    groups = averages.shape[1]
    grand = averages.mean(axis=1, keepdims=True)
    squares = ((averages - grand) ** 2).sum(axis=1, keepdims=True)
    variance = _SPREADS**2 + se**2
    grand_variance = CENTRE_SD**2 + variance / groups
    log_density = (
        stats.t.logpdf(_SPREADS, SPREAD_DF, scale=SPREAD_SCALE)
        + np.log(_SPREADS)
        - ((groups - 1) * np.log(variance) + np.log(grand_variance)) / 2
        - (squares / variance + grand**2 / grand_variance) / 2
    )
    pull = special.softmax(log_density, axis=1) * se**2 / variance
    centre_pull = pull @ (CENTRE_SD**2 / grand_variance)
    return (1 - pull.sum(axis=1))[:, None] * averages + centre_pull[:, None] * grand

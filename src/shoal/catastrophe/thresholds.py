"""Diagnostics for the choice of threshold: the mean excess plot and the stability of a generalised
Pareto's shape (Coles 2001, section 4.3)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.losses import LossLikelihood

FEWEST_EXCESSES = 15
"""The fewest losses above a threshold to which a generalised Pareto is fitted."""
_FEWEST_AVERAGED = 4
"""The fewest excesses in a mean."""
_POINTS, _DRAWS = 40, 200
"""The most thresholds in the mean excess plot, and the posterior draws behind its curves."""
_MOST_FITTED = 5_000
"""The most excesses in one maximum-likelihood fit, for speed."""


def mean_excess(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """By `threshold`: the `observed` mean excess over it with its standard `error`, and a column
    for each family's. Under a Pareto tail it rises in a straight line."""
    observations = next(iter(fits.values())).observations
    losses = np.sort(observations.y[observations.y > 0])[::-1]
    ranks = np.geomspace(min(_FEWEST_AVERAGED, len(losses) - 1), len(losses) - 1, _POINTS)
    thresholds = np.unique(losses[ranks.round().astype(int)])
    thresholds = thresholds[thresholds < losses[1]]
    excesses = [losses[losses > threshold] - threshold for threshold in thresholds]
    table = {
        "threshold": thresholds,
        "observed": [each.mean() for each in excesses],
        "error": [each.std(ddof=1) / np.sqrt(len(each)) for each in excesses],
    }
    return pd.DataFrame(table | {name: _fitted(fit, thresholds) for name, fit in fits.items()})


def _fitted(fit: Fit, thresholds: Array) -> Array:
    """The posterior median of the limited mean excess, weighting groups by their events."""
    likelihood, few, counts = fit.likelihood, fit.thin(_DRAWS).draws, fit.observations.moments.n
    assert isinstance(likelihood, LossLikelihood)
    p = fit.model.group_parameters(few, slice(None)) | {"location": fit.model.group_locations(few)}
    found = []
    for threshold in thresholds:
        above = counts * (1 - likelihood.cdf(np.array(threshold), np.ones(1), p)[1]) + 1e-300
        beyond = {"deductible": threshold, "positive": 1.0, "ceiling": likelihood.ceiling}
        mean = likelihood.mean(np.ones(1), p | {name: np.array(x) for name, x in beyond.items()})
        found.append(np.median((above * mean).sum(axis=1) / above.sum(axis=1)) - threshold)
    return np.array(found)


def stability(losses: Array) -> pd.DataFrame:
    """By `threshold`: the number of `events` above it, and the maximum-likelihood `shape` and
    `scale` of a generalised Pareto fitted to them, with the shape's standard `error`."""
    losses = np.sort(losses[losses > 0])
    columns = ["threshold", "events", "shape", "scale", "error"]
    if len(losses) <= FEWEST_EXCESSES:
        return pd.DataFrame(columns=columns)
    found = []
    for threshold in _round_numbers(losses[0], losses[-FEWEST_EXCESSES - 1]):
        excess = losses[losses > threshold] - threshold
        if len(excess) < FEWEST_EXCESSES:
            continue
        # Fit evenly spaced quantiles, in units of the mean, from a start that suits such tails.
        step = 1 + len(excess) // _MOST_FITTED
        unit = excess.mean()
        shape, _, scale = stats.genpareto.fit(
            excess[step // 2 :: step] / unit, 0.3, floc=0, scale=0.7
        )
        # The usual standard error holds for shapes above −1/2 (Smith 1985).
        error = (1 + max(shape, -0.5)) / np.sqrt(len(excess))
        found.append((threshold, len(excess), shape, scale * unit, error))
    return pd.DataFrame(found, columns=columns)


def _round_numbers(low: float, high: float) -> list[float]:
    """Round thresholds between two amounts, or six evenly spaced ones if few are round."""
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    steps = (1, 1.5, 2, 3, 5, 7) if len(powers) <= 3 else (1, 3)
    found = [x for power in powers for step in steps if low <= (x := step * 10.0**power) <= high]
    return found if len(found) > 3 else np.unique(np.linspace(low, high, 6)).tolist()

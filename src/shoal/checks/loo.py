"""Leave-one-out predictions by Pareto-smoothed importance sampling (Vehtari et al. 2017)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from shoal.arrays import Array
from shoal.checks.protocol import CheckableModel
from shoal.models.observations import Observations

_CELLS, _FEWEST_DRAWS, _MOST_DRAWS = 600_000, 1_000, 4_000
"""The draws × rows held in memory, and the fewest and the most draws that this may mean."""
_EVEN, _SAFE_K = 2.0, 0.5
"""If no draw has `_EVEN` times the average weight, Pareto k is capped at `_SAFE_K`."""


@dataclass(frozen=True)
class Loo:
    """One value per held-out row."""

    pareto_k: Array
    prediction: Array
    density: Array | None
    """The log predictive density on the data's scale, where the model has a distribution."""
    pit: Array | None
    """The predictive probability of a smaller value, with ties split at random."""
    variance: Array | None
    """The predictive variance, where the model's figures rest on means and variances alone."""


def smoothed(density: Array) -> tuple[Array, Array]:
    """From log densities as rows by draws: the log weights that leave each row out, and its k."""
    from arviz_stats.base import array_stats

    # The smoother refuses a tail of equal weights, which a certain outcome would give it.
    jitter = 1e-9 * np.random.default_rng(0).standard_normal(density.shape[1])
    with np.errstate(all="ignore"):
        log_weights, k = array_stats.psislw(density + jitter)
    # Where no draw has twice the average weight there is no tail, and k measures only rounding.
    raw = special.softmax(-density, axis=1)
    even = raw.max(axis=1) * density.shape[1] < _EVEN
    return log_weights, np.where(even, np.fmin(k, _SAFE_K), np.nan_to_num(k, nan=np.inf))


def leave_one_out(model: CheckableModel, rows: Observations, rng: np.random.Generator) -> Loo:
    """Reweight the posterior as if each row in turn had not been seen."""
    draws = model.posterior
    if not model.traits.replicated:
        draws = draws.thin(int(np.clip(_CELLS / len(rows), _FEWEST_DRAWS, _MOST_DRAWS)))
    density = np.ascontiguousarray(draws.log_density(rows).T).clip(min=-1e100)
    log_weights, k = smoothed(density)
    weights = np.exp(log_weights)
    mean = (draws.simulate(rng, rows) if model.traits.replicated else draws.mean(rows)).T
    if model.traits.statistic == "mean":
        prediction = (weights * mean).sum(axis=1)
    else:
        prediction = np.quantile(mean, 0.5, axis=1, weights=weights, method="inverted_cdf")
    variance = None
    if model.traits.origin == "default" or not model.traits.distributional:
        own = np.asarray(draws.variance(rows)).T
        variance = (weights * (own + (mean - prediction[:, None]) ** 2)).sum(axis=1)
    if not model.traits.distributional:
        return Loo(k, prediction, None, None, variance)
    below, upto = ((weights * side.T).sum(axis=1) for side in draws.cdf(rows))
    pit = below + rng.random(len(rows)) * (upto - below)
    return Loo(k, prediction, special.logsumexp(log_weights + density, axis=1), pit, variance)


def difference(first: Array, second: Array) -> tuple[float, float]:
    """The sum of paired differences, and its standard error."""
    gaps = first - second
    return float(gaps.sum()), float(np.sqrt(len(gaps) * gaps.var(ddof=1)))

"""Leave-one-out predictions by Pareto-smoothed importance sampling (Vehtari et al. 2017)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from shoal.arrays import Array
from shoal.checks.protocol import Model
from shoal.models.sample import Sample

_CELLS, _FEWEST_DRAWS, _MOST_DRAWS = 600_000, 1_000, 4_000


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
    """The predictive variance, where the model has no distribution."""


def smoothed(density: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """From log densities as rows by draws: the log weights that leave each row out, and its k."""
    from arviz_stats.base import array_stats

    # The smoother refuses a tail of equal weights, which a certain outcome would give it.
    jitter = 1e-9 * rng.standard_normal(density.shape[1])
    with np.errstate(all="ignore"):
        log_weights, k = array_stats.psislw(density + jitter)
    return log_weights, np.nan_to_num(k, nan=np.inf)


def leave_one_out(model: Model, rows: Sample, rng: np.random.Generator) -> Loo:
    """Reweight the posterior as if each row in turn had not been seen."""
    draws = model.posterior.thin(int(np.clip(_CELLS / len(rows), _FEWEST_DRAWS, _MOST_DRAWS)))
    density = np.ascontiguousarray(draws.log_density(rows).T).clip(min=-1e100)
    log_weights, k = smoothed(density, rng)
    weights = np.exp(log_weights)
    mean = (draws.simulate(rng, rows) if model.traits.replicated else draws.mean(rows)).T
    if model.traits.statistic == "mean":
        prediction = (weights * mean).sum(axis=1)
    else:
        prediction = np.quantile(mean, 0.5, axis=1, weights=weights, method="inverted_cdf")
    if not model.traits.distributional:
        own = np.asarray(draws.variance(rows)).T
        variance = (weights * (own + (mean - prediction[:, None]) ** 2)).sum(axis=1)
        return Loo(k, prediction, None, None, variance)
    below, upto = ((weights * side.T).sum(axis=1) for side in draws.cdf(rows))
    pit = below + rng.random(len(rows)) * (upto - below)
    return Loo(k, prediction, special.logsumexp(log_weights + density, axis=1), pit, None)


def difference(first: Array, second: Array) -> tuple[float, float]:
    """The sum of paired differences, and its standard error."""
    gaps = first - second
    return float(gaps.sum()), float(np.sqrt(len(gaps) * gaps.var(ddof=1)))

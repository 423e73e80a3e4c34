"""Funnel plot limits: the range of observed figures for a group whose true figure is the reference
(Spiegelhalter 2005)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.losses import LossLikelihood
from shoal.models.moments import ratio

type Shape = Literal["normal", "gamma", "poisson", "binomial"]

COVERAGES = (0.95, 0.998)
"""The customary warning and alarm limits: about two and three standard errors."""
_DRAWS, _ROWS, _FEWEST_ROWS = 25, 40_000, 30
"""The variance is averaged over this many draws and about this many rows, some of each group."""


@dataclass(frozen=True)
class Funnel:
    """The observed figure of a group of effective size n has variance `variance` / n."""

    centre: float
    variance: float
    shape: Shape

    def limits(self, size: Array, coverage: float) -> Array:
        """The lower and the upper limit at each size, as two rows."""
        tails = np.array([[1 - coverage], [1 + coverage]]) / 2
        centre, variance = self.centre, self.variance / size
        if self.shape == "normal":
            return centre + np.sqrt(variance) * stats.norm.ppf(tails)
        events = centre**2 / variance
        if self.shape == "gamma":
            return stats.gamma.ppf(tails, events, scale=centre / events)
        counts, unit, most = stats.poisson(events), centre / events, np.inf
        if self.shape == "binomial":
            trials = np.round(centre * (1 - centre) / variance).clip(min=1)
            counts, unit, most = stats.binom(trials, centre), 1 / trials, 1
        # Each count's probability is spread over the half unit either side of it, so a count lies
        # outside the limits where its mid-p value is beyond them.
        count = counts.ppf(tails)
        return ((count + 0.5 - (counts.cdf(count) - tails) / counts.pmf(count)) * unit).clip(
            0, most
        )


def sampling_variance(
    fits: Sequence[Fit], level: Array, scaling: Array | None, rng: np.random.Generator
) -> Array:
    """The variance of each level's observed figure under the model: Σ w² Var(row) / (Σ w)².

    `level` gives each combination's. With `scaling`, each level's expected values are first
    multiplied by it, and the result is relative to the square of the mean. A second fit is of
    severity, which adds one claim's relative variance over the expected number of claims.
    """
    variance, events = _of_average(fits[0], level, scaling, rng)
    for fit in fits[1:]:
        pooled = _of_average(fit, np.zeros_like(level), np.ones(1), rng)[0]
        variance = variance + ratio(pooled * fit.observations.weight.sum(), events, np.nan)
    return variance


def _of_average(
    fit: Fit, level: Array, scaling: Array | None, rng: np.random.Generator
) -> tuple[Array, Array]:
    """`sampling_variance` for one fit, and each level's expected total."""
    likelihood, size, drawn = fit.likelihood, level.max() + 1, fit.thin(_DRAWS)
    at = level[fit.observations.detailed.group]
    volume, wanted = np.bincount(at, fit.observations.weight, size), max(_ROWS / size, _FEWEST_ROWS)
    kept = np.flatnonzero(rng.random(len(at)) * np.bincount(at)[at] < wanted)
    rows, at = fit.observations.take(kept), at[kept]
    p = fit.model.row_parameters(drawn.draws, rows)
    fitted = mean = likelihood.mean(rows.weight, p)
    # A limited mean does not scale with the predictor, so losses keep their own relative variance.
    if scaling is not None and not isinstance(likelihood, LossLikelihood):
        # Start from the point estimate, so that groups of one size get the same limits.
        steady = fit.estimate[rows.group] if rows.simple and rows.tariff is None else mean
        moved = (steady * scaling[at]).clip(max=1 - 1e-9 if rows.kind == "proportion" else np.inf)
        before, after = (
            likelihood.link.forward(likelihood.scale.forward(x)) for x in (mean, moved)
        )
        p = p | {"location": p["location"] + np.nan_to_num(after - before, posinf=0, neginf=0)}
        mean = likelihood.mean(rows.weight, p)
    variance = likelihood.variance(rows.weight, p)
    if variance is None:  # A Student-t may have none, so its residuals stand in.
        before, after = (np.ones(1), np.ones(1)) if scaling is None else (fitted, mean)
        variance = np.mean(rows.weight * ((rows.y - fitted) / before) ** 2) * after**2 / rows.weight
    taken = np.bincount(at, rows.weight, size)
    row_mean = np.median(mean, axis=0)
    row_variance = np.median(np.broadcast_to(variance, mean.shape), axis=0)
    average = ratio(np.bincount(at, rows.weight * row_mean, size), taken, np.nan)
    spread = ratio(np.bincount(at, rows.weight**2 * row_variance, size), taken * volume, np.nan)
    return spread if scaling is None else spread / average**2, average * volume

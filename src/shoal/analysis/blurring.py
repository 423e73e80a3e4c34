"""Under `suppress`, round a withheld group's estimate so that its own figure cannot be recovered.

An estimate is about Z × own + (1 − Z) × complement, and its interval reveals Z, so an exact
estimate would reveal the group's own figure. Here Z is the posterior variance over the sampling
variance of the own figure. That is the credibility factor of a linear model, whatever its factors
and covariates.
"""

import numpy as np

from shoal.analysis.records import Analysis
from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.observations import Observations

MOST_WEIGHT = 0.5
"""An estimate that gives its group's own data more weight than this is not given at all."""
ERRORS, EVENTS = 2, 3
"""One step of the rounding must leave the own figure uncertain by this many standard errors, and
for counts by this many events."""
_STEPS = (1, 2, 3, 4, 5, 8, 10)
"""The leading digits that a step of the rounding may have."""


def blurred(analysis: Analysis, minimum: int) -> Array:
    """A row of estimate, lower and upper for each group; NaN where no rounding would do.

    Each interval holds the exact one.
    """
    found, observations = analysis.estimates, analysis.observations
    estimate, lower, upper = found.groups[["estimate", "lower", "upper"]].to_numpy(float).T
    positive = found.contrast == "ratio"
    weight, reach = np.zeros(len(estimate)), np.zeros(len(estimate))
    for fit in analysis.multiplied:
        own, window = _own_weight(fit.observations, fit.estimate, fit.interval, positive)
        if fit.credibility is not None:
            own = np.maximum(own, fit.credibility.factor)
        if not fit.observations.counted:
            # Use the standard error of a group of at least `minimum` rows, scaled so that the step
            # does not reveal the number of rows.
            window = window * np.sqrt(minimum / fit.observations.moments.n.clip(1, minimum))
        weight = np.maximum(weight, own)
        reach = np.maximum(reach, own * window * ratio(estimate, fit.estimate, 1.0))
    step = _round_up(np.maximum(reach, (upper - lower) / 40))
    centre = np.round(estimate / step) * step
    # The ends are measured from the rounded estimate, or they would show where in its step it lay.
    half = step / 2
    below, above = (np.ceil([estimate - lower, upper - estimate] / half) + 1) * half
    figures = np.column_stack([centre, centre - below, centre + above])
    figures = figures.clip(
        0 if positive else None, 1 if observations.kind == "proportion" else np.inf
    )
    # A population with heavy tails leaves a group that is far from the rest at its own figure.
    usual = (found.new_group["lower"] <= estimate) & (estimate <= found.new_group["upper"])
    given = (weight <= MOST_WEIGHT) & usual & (step <= estimate if positive else True)
    tidy = np.vectorize(lambda value: float(f"{value:.12g}"))
    return np.where(given[:, None], tidy(figures), np.nan)


def _own_weight(
    observations: Observations, estimate: Array, interval: Array, positive: bool
) -> tuple[Array, Array]:
    """Each group's Z, and the range within which its own figure must stay uncertain."""
    groups = observations.moments
    if observations.counted:
        variance = estimate * (1 - estimate if observations.kind == "proportion" else 1)
    else:
        # The median over groups, so that one wild group does not make all look noisy.
        size = estimate**2 if positive else np.ones(len(estimate))
        known = (groups.df > 0) & (size > 0)
        spreads = groups.squares[known] / groups.df[known] / size[known]
        variance = size * (np.median(spreads) if known.any() else 0.0)
    noise = ratio(variance, groups.weight, 0.0)
    window = ERRORS * np.sqrt(noise)
    if observations.counted:
        window = np.maximum(window, ratio(np.full(len(noise), EVENTS), groups.weight, 0.0))
    weight = ratio((np.ptp(interval, axis=0) / 3.92) ** 2, noise, 1.0)
    return np.where(groups.n > 0, weight, 0.0), window


def _round_up(values: Array) -> Array:
    """The next of 1, 2, 3, 4, 5, 8, 10, 20…"""
    values = np.maximum(values, np.finfo(float).tiny)
    power = 10.0 ** np.floor(np.log10(values))
    return power * np.array(_STEPS)[np.searchsorted(_STEPS[:-1], values / power)]

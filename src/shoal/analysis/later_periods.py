"""What a fit's periods and seasons lead one to expect of later rows. Monitoring reads this."""

import numpy as np
from scipy import sparse, stats

from shoal.analysis.monitoring.seasons import step_of
from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.moments import ratio
from shoal.models.structure.regression import Regression
from shoal.models.terms.period import OwnPeriods, Period
from shoal.models.terms.season import MONTHS
from shoal.scoring.baseline import Periods, StoredVariance

_POINTS = (np.arange(50) + 0.5) / 50
"""The quantiles in which the posterior of a scale is stored."""
_TREND_P, _FEWEST = 0.01, 5
"""The periods' effects follow a trend if its p-value is below this. Fewer periods than this leave
too little scatter about a line to be measured."""


def later_periods(fit: Fit) -> list[Periods]:
    """The chance variation of later periods, for each term that has any."""
    model, found = fit.model, []
    if not isinstance(model, Regression) or model.periods is None:
        return []
    for term in model.design.terms:
        if not isinstance(term, Period | OwnPeriods):
            continue
        scale = model.populations.scale(fit.draws, term)
        effects = fit.draws["location"][:, model.design.place[term]]
        if (own := _about_trend(term, model.periods, effects)) is not None:
            scale = own
        quantiles = list(np.quantile(scale, _POINTS))
        found.append(
            Periods(factors=list(term.factors), per_year=model.periods.per_year, scale=quantiles)
        )
    return found


def with_seasons(noise: StoredVariance, fit: Fit) -> StoredVariance:
    """Add what each month adds to the long-run predictor, and how uncertain that is.

    A month with no fitted rows is expected at the level of the fitted year, give or take the scale
    of the season's prior. Seasons last for months, so all such months are taken to err together.
    """
    model = fit.model
    if not isinstance(model, Regression) or (season := model.season) is None:
        return noise
    year = model.long_run.added_by(season, fit.draws)[:, None]
    effects = fit.draws["location"][:, model.design.place[season]] - year
    prior = np.mean(model.populations.scale(fit.draws, season) ** 2)
    # The effect of a quarter's total, or a half-year's, stands for each of its months.
    step = step_of(season.months)
    block = np.arange(MONTHS) // step
    covered = block[:, None] == block[season.months]
    unseen, draws = ~covered.any(axis=1), effects @ covered.T
    covariance = np.cov(draws.T) + (prior + year.var()) * np.outer(unseen, unseen)
    # Those months differ from each other too, in ways that cancel in the total.
    covariance += prior * (np.eye(MONTHS) - (block[:, None] == block) / step)
    found = {"seasons": draws.mean(axis=0), "season_covariance": covariance}
    found["fitted_months"] = season.months
    return noise.model_copy(update={name: values.tolist() for name, values in found.items()})


def _about_trend(term: Period | OwnPeriods, period: Period, effects: Array) -> Array | None:
    """Draws of the effects' standard deviation about their trend; None if they show no trend.
    Where each level has its own periods, it has its own line, and one F test covers them all.

    If a trend were counted as random variation, the predictive intervals would be so wide that
    nearly any later figure would pass.
    """
    keys = term.keys if isinstance(term, OwnPeriods) else np.arange(period.width)
    level, place = np.divmod(keys, period.width)
    count, time = np.bincount(level), period.periods[place]
    time = time - ratio(np.bincount(level, time), count)[level]
    slopes = np.count_nonzero(count > 1)
    left = len(keys) - np.count_nonzero(count) - slopes
    if period.width < _FEWEST or left < _FEWEST - 2:
        return None

    def explained(values: Array, by: Array) -> Array:
        """The sum of squares that a multiple of `by` in each level accounts for."""
        unit = ratio(by, np.sqrt(np.bincount(level, by**2))[level])
        return ((sparse.csr_array((unit, (level, np.arange(len(by))))) @ values.T) ** 2).sum(axis=0)

    def unexplained(values: Array) -> Array:
        lines = explained(values, np.ones(len(keys))) + explained(values, time)
        return (np.einsum("...i,...i", values, values, dtype=float) - lines).clip(min=0)

    mean = effects.mean(axis=0)
    if (
        explained(mean, time) / slopes
        <= stats.f.isf(_TREND_P, slopes, left) * unexplained(mean) / left
    ):
        return None
    # The variance's posterior is the residual sum of squares divided by a chi-squared variable.
    return np.sqrt(unexplained(effects) / stats.chi2.ppf(np.resize(_POINTS, len(effects)), left))

"""What a fit's periods and seasons lead one to expect of later rows. Monitoring reads this."""

import numpy as np
from scipy import stats

from shoal.analysis.monitoring.seasons import step_of
from shoal.arrays import Array
from shoal.models.fit import Fit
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
        if isinstance(term, Period) and (own := _about_trend(term, effects)) is not None:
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


def _about_trend(period: Period, effects: Array) -> Array | None:
    """Draws of the effects' standard deviation about their trend; None if they show no trend.

    If a trend were counted as random variation, the predictive intervals would be so wide that
    nearly any later figure would pass.
    """
    if period.width < _FEWEST:
        return None
    if stats.linregress(period.periods, effects.mean(axis=0)).pvalue >= _TREND_P:
        return None
    squares = np.polyfit(period.periods - period.periods.mean(), effects.T, 1, full=True)[1]
    # The variance's posterior is the residual sum of squares divided by a chi-squared variable.
    chi_squared = stats.chi2.ppf(np.resize(_POINTS, len(squares)), period.width - 2)
    return np.sqrt(squares / chi_squared)

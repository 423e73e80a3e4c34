"""What a fit's periods and seasons lead one to expect of later rows. Monitoring reads this."""

import numpy as np
from scipy import stats

from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.structure.regression import Regression
from shoal.models.terms.period import Period
from shoal.models.terms.season import MONTHS, Season
from shoal.scoring.baseline import Periods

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
    for term in (term for term in model.design.terms if term.transient):
        per_year, scale = model.periods.per_year, model.populations.scale(fit.draws, term)
        effects = fit.draws["location"][:, model.design.place[term]]
        if isinstance(term, Season):
            # A month has the same effect every year, so only its posterior uncertainty counts.
            per_year, scale = MONTHS, _month_effects(fit, model, term).std(axis=0)
        elif isinstance(term, Period) and (own := _about_trend(term, effects)) is not None:
            scale = own
        found.append(
            Periods(
                factors=list(term.factors),
                per_year=per_year,
                scale=list(np.quantile(scale, _POINTS)),
                seasonal=isinstance(term, Season),
            )
        )
    return found


def seasons_of(fit: Fit) -> list[float]:
    """What each month adds to the long-run predictor. A month with no fitted rows takes the effect
    of the latest month before it that has some, since a quarter is dated by its first month."""
    model = fit.model
    if not isinstance(model, Regression) or model.season is None:
        return []
    latest = np.searchsorted(model.season.months, np.arange(MONTHS), side="right") - 1
    return list(_month_effects(fit, model, model.season).mean(axis=0)[latest])


def _month_effects(fit: Fit, model: Regression, season: Season) -> Array:
    """Draws of each month's effect, measured from that of a whole year."""
    effects = fit.draws["location"][:, model.design.place[season]]
    return effects - model.long_run.added_by(season, fit.draws)[:, None]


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

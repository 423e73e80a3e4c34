"""The segments and periods that later rows are cut into."""

import numpy as np

from shoal import words
from shoal.analysis.monitoring.comparison import Cut
from shoal.analysis.monitoring.forecast import Forecast
from shoal.analysis.variables import Variable, variables_of
from shoal.models.terms.period import Period
from shoal.scoring.axes import RiskRows
from shoal.scoring.baseline import Mix

UNSEEN, ESTIMATE = "(new)", "Model’s estimate"
_LONGEST_RUN = 36
"""Runs of periods are tested for up to three years of months. Their number grows as its square."""


def by_variable(mix: Mix, rows: RiskRows) -> Cut:
    """The classes of the fitted rows, and one more for levels that those lacked."""
    if mix.edges is None:
        codes = rows.labels[mix.name].codes.clip(max=len(mix.labels))
        return Cut(mix.name, [*mix.labels, UNSEEN], codes)
    codes = Variable(mix.name, mix.labels, np.array(mix.edges)).codes(rows)
    return Cut(mix.name, mix.labels, codes, ordered=True)


def by_estimate(forecast: Forecast) -> Cut:
    """Deciles, which show a model that spreads its figures too widely or too little."""
    mean = np.exp(forecast.mean) if forecast.logged else forecast.mean
    rows = RiskRows(len(mean), {}, {ESTIMATE: mean})
    (deciles,) = variables_of(rows)
    return Cut(ESTIMATE, deciles.labels, deciles.codes(rows), ordered=True)


def by_period(forecast: Forecast, column: str | None) -> Cut | None:
    """Years; or quarters or months, where there are too few years. None with only one."""
    observations = forecast.observations
    if column is None or (period := Period.of(observations)) is None:
        return None
    labels = []
    for year, part in zip(*np.divmod(period.periods.astype(int), period.per_year), strict=True):
        within = {1: "", 4: f" Q{part + 1}", 12: f"-{part + 1:02}"}[period.per_year]
        labels.append(f"{year if year >= 0 else words.exact(year)}{within}")
    return Cut(column, labels, period.levels_of(observations), len(labels) <= _LONGEST_RUN)

"""A stored model's seasons, for later rows that each cover a month, a quarter or a year."""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.terms.period import period_number
from shoal.models.terms.season import MONTHS
from shoal.scoring.baseline import StoredVariance
from shoal.scoring.storage import StoredModel
from shoal.scoring.tariff import Formula


def months_per_row(time: Array | None, dated: bool) -> int:
    """Rows whose dates are all whole quarters, half-years or years apart are totals for those
    periods. Rows with a year and no date, or with no time, are taken to cover a year."""
    if time is None or not (dated or (time % 1).any()):
        return MONTHS
    months = np.unique(period_number(np.unique(time), MONTHS)).astype(int)
    step = int(np.gcd.reduce(np.diff(months), initial=MONTHS))
    return step if len(months) > 1 and step % 3 == 0 else 1


def averaged_over(model: StoredModel, months: int) -> StoredModel:
    """The model with each month's effect replaced by that of its quarter, half-year or year."""
    parts = zip(model.baseline.noise, model.tariff.parts, strict=False)
    noise = [_averaged(own, formula, months) for own, formula in parts]
    return replace(model, baseline=model.baseline.model_copy(update={"noise": noise}))


def _averaged(noise: StoredVariance, formula: Formula, months: int) -> StoredVariance:
    if months == MONTHS:
        periods = [each for each in noise.periods if not each.seasonal]
        return noise.model_copy(update={"seasons": [], "periods": periods})
    # A model that was itself fitted to quarters has nothing to average.
    if len(set(noise.seasons)) <= MONTHS // months:
        return noise
    base, link = formula.tables[0].values[0], formula.link
    rates = link.inverse(base + np.array(noise.seasons)).reshape(-1, months)
    seasons = (link.forward(rates.mean(axis=1)) - base).repeat(months)
    return noise.model_copy(update={"seasons": list(seasons)})

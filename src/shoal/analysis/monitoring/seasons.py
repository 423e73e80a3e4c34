"""A stored model's seasons, for later rows that each cover a month, a quarter or a year."""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.terms.period import period_number
from shoal.models.terms.season import MONTHS, month_of
from shoal.scoring.baseline import StoredVariance
from shoal.scoring.storage import StoredModel
from shoal.scoring.tariff import Formula


def months_per_row(time: Array | None, dated: bool, model: StoredModel) -> int:
    """Rows with a year and no date, or with no time, are taken to cover a year. Rows that share one
    date cover as long as the fitted rows of that month did."""
    if time is None or not (dated or (time % 1).any()):
        return MONTHS
    months = period_number(np.unique(time), MONTHS).astype(int)
    fitted = max((noise.fitted_months for noise in model.baseline.noise), key=len)
    alone = len(months) == 1 and months[0] % MONTHS in fitted
    return step_of(np.array(fitted) if alone else np.unique(months))


def step_of(months: Array) -> int:
    """The months that a row covers. Rows whose dates are all whole quarters, half-years or years
    apart are totals for those periods."""
    step = int(np.gcd.reduce(np.diff(months), initial=MONTHS))
    return step if len(months) > 1 and step % 3 == 0 else 1


def unseen_months(time: Array | None, model: StoredModel, step: int) -> tuple[int, ...]:
    """The months of the later rows, from 0, in whose period of `step` months a season had no
    fitted rows."""
    fitted = [{month // step for month in noise.fitted_months} for noise in model.baseline.noise]
    if time is None or not any(fitted):
        return ()
    seen = set.intersection(*filter(None, fitted))
    return tuple(m for m in np.unique(month_of(np.unique(time))).tolist() if m // step not in seen)


def averaged_over(model: StoredModel, months: int) -> StoredModel:
    """The model with each month's effect replaced by that of its quarter, half-year or year."""
    parts = zip(model.baseline.noise, model.tariff.parts, strict=False)
    noise = [_averaged(own, formula, months) for own, formula in parts]
    return replace(model, baseline=model.baseline.model_copy(update={"noise": noise}))


def _averaged(noise: StoredVariance, formula: Formula, months: int) -> StoredVariance:
    if months == MONTHS:
        periods = [each for each in noise.periods if not each.seasonal]
        none: dict[str, list[float]] = {
            key: [] for key in ("seasons", "season_covariance", "fitted_months")
        }
        return noise.model_copy(update={**none, "periods": periods})
    # With no covariance, a model that was fitted to quarters shows it only in its repeated effects.
    if not noise.season_covariance and len(set(noise.seasons)) <= MONTHS // months:
        return noise
    base, link = formula.tables[0].values[0], formula.link
    block = np.arange(MONTHS) // months
    averaging = (block[:, None] == block) / months
    found = {
        "seasons": link.forward(averaging @ link.inverse(base + np.array(noise.seasons))) - base
    }
    if noise.season_covariance:
        found["season_covariance"] = averaging @ np.array(noise.season_covariance) @ averaging
    return noise.model_copy(update={name: values.tolist() for name, values in found.items()})

"""What a stored model expects of later rows, and how sure it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.arrays import Array
from shoal.models.observations import Observations
from shoal.models.terms.period import period_number
from shoal.models.terms.season import MONTHS, month_of
from shoal.scoring.axes import RiskRows
from shoal.scoring.baseline import Periods, StoredVariance
from shoal.scoring.table import matrix_of
from shoal.scoring.tariff import Formula

DRAWS = 1_000
"""The most posterior draws that are used."""

type Source = tuple[sparse.csr_array, Array]
"""One source of uncertainty: the derivative of each row's figure in each of some effects, and those
effects' draws less their point values."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """Per row, per unit of its weight."""

    observations: Observations
    rows: RiskRows
    mean: Array
    variance: Array
    """Of the row's own value, were the model's parameters known."""
    sources: Sequence[Source]
    """The tariff's entries, and the effects of the rows' periods and months."""
    signed: bool
    logged: bool = False


def forecast(
    observations: Observations,
    rows: RiskRows,
    formula: Formula,
    noise: StoredVariance,
    rng: np.random.Generator,
) -> Forecast:
    """The forecast of one part of the model, such as frequency. `rows` holds the observations'
    factors and covariates, under the tariff's own labels."""
    formula = formula.thinned(DRAWS)
    offset = 1.0 if observations.tariff is None else observations.tariff
    predictor = formula.predictor(rows)
    if noise.seasons and observations.time is not None:
        predictor += np.array(noise.seasons)[month_of(observations.time)]
    mean, slope = formula.figure(predictor) * offset, formula.link.slope(predictor) * offset
    if noise.logged:
        mean, slope = predictor, np.ones(rows.size)
        observations = observations.with_y(np.log(observations.y + formula.shift))
    n = formula.deviations.shape[1]
    sources = [(matrix_of([table.grid for table in formula.tables], rows), formula.deviations)]
    sources += [_periods(observations, rows, periods, rng, n) for periods in noise.periods]
    if noise.season_covariance and observations.time is not None:
        # The covariance is singular, so rounding can make an eigenvalue slightly negative.
        errors = rng.multivariate_normal(
            np.zeros(MONTHS), noise.season_covariance, n, "ignore", method="eigh"
        )
        sources.append((_membership(month_of(observations.time), MONTHS), errors.T))
    variance = noise.variance(rows, mean + formula.shift * (not noise.logged), observations.weight)
    signed = noise.values == "any" or formula.shift != 0
    return Forecast(
        observations, rows, mean, variance, _scaled(sources, slope), signed, noise.logged
    )


def product(observations: Observations, frequency: Forecast, severity: Forecast) -> Forecast:
    """The pure premium, as a sum of a random number N of claims X. `severity` is of one claim.

    Var = Var(N) E(X)² + E(N) Var(X)
    """
    rate, cost = frequency.mean, severity.mean
    variance = frequency.variance * cost**2 + rate * severity.variance / observations.weight
    sources = [*_scaled(frequency.sources, cost), *_scaled(severity.sources, rate)]
    return Forecast(observations, frequency.rows, rate * cost, variance, sources, severity.signed)


def _scaled(sources: Sequence[Source], by: Array) -> list[Source]:
    return [(sparse.diags_array(by).tocsr() @ matrix, draws) for matrix, draws in sources]


def _periods(
    observations: Observations, rows: RiskRows, periods: Periods, rng: np.random.Generator, n: int
) -> Source:
    """Each later period has a fresh effect, but the error in a month's effect is the same each
    year. Rows with no time are taken to be of one period."""
    kind = np.zeros(rows.size, int)
    if observations.time is not None:
        number = period_number(observations.time, periods.per_year)
        kind = pd.factorize(number % periods.per_year if periods.seasonal else number)[0]
    for name in periods.factors:
        codes, labels = rows.labels[name]
        kind = pd.factorize(kind * len(labels) + codes)[0]
    draws = np.resize(periods.scale, n) * rng.standard_normal((kind.max() + 1, n), np.float32)
    return _membership(kind, len(draws)), draws


def _membership(kind: Array, kinds: int) -> sparse.csr_array:
    size = len(kind)
    return sparse.csr_array((np.ones(size), kind, np.arange(size + 1)), (size, kinds))

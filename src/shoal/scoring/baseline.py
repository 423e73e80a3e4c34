"""What monitoring needs besides the tariff: the rows' variance, and the mix of the fitted data."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from shoal.arrays import Array
from shoal.scoring.axes import RiskRows

type Range = Literal["any", "positive", "share"]


def variance_pieces(values: Range, mean: Array, weight: Array) -> Array:
    """The terms of a row's variance, one to a column, for mean m and weight w.

    any:       1/w, 1
    positive:  m/w, m²/w, m²
    share:     v/w, v(1 − 1/w), v²(1 − 1/w), where v = m(1 − m)
    """
    if values == "any":
        return np.column_stack([1 / weight, np.ones(len(weight))])
    if values == "positive":
        return np.column_stack([mean / weight, mean**2 / weight, mean**2])
    one, shared = mean * (1 - mean), (1 - 1 / weight).clip(min=0)
    return np.column_stack([one / weight, one * shared, one**2 * shared])


class Periods(BaseModel, frozen=True):
    """A random effect of each period, shared by all rows or else by those of one level."""

    factors: list[str]
    per_year: int
    scale: list[float]
    """Evenly spaced quantiles of the posterior of their standard deviation."""
    seasonal: bool = False
    """Whether it stands only for the uncertainty of the months' effects, as it does in a model that
    was stored with no `season_covariance`."""


class StoredVariance(BaseModel, frozen=True):
    """How one part's rows vary about the tariff, in one form for every family."""

    values: Range
    parts: list[float]
    """What each of the `variance_pieces` is multiplied by."""
    multipliers: dict[str, list[float]]
    """By factor, one for each of the tariff's levels and one for any other."""
    periods: list[Periods]
    seasons: list[float] = []
    """What each month, from January, adds to the predictor. Empty if the model has no seasons."""
    season_covariance: list[list[float]] = []
    """The covariance of the errors in `seasons`."""
    fitted_months: list[int] = []
    """The months in which the fitted rows were dated, from 0, if the model has seasons."""
    logged: bool
    """Whether the model has no mean, so that all this is of the rows' logarithms."""

    def variance(self, rows: RiskRows, mean: Array, weight: Array) -> Array:
        """Each row's variance. Its labels must be in the tariff's order, with any others last."""
        variance = variance_pieces(self.values, mean, weight) @ self.parts
        for name, by_level in self.multipliers.items():
            variance *= np.take(by_level, rows.labels[name].codes, mode="clip")
        return variance


class Mix(BaseModel, frozen=True):
    """One variable's classes, and the share of the fitted volume in each."""

    name: str
    labels: list[str]
    edges: list[float] | None
    shares: list[float]


class Baseline(BaseModel, frozen=True):
    """The fitted rows, in a few numbers."""

    rows: int
    effective_rows: float
    """Kish's (1965) effective sample size: (Σ volume)² / Σ volume²."""
    average: float
    """The tariff's average rate over the rows, weighted by volume."""
    mix: list[Mix]
    noise: list[StoredVariance]
    """The rows' variance for each of the tariff's parts, apart from the load."""
    last_time: float | None = None
    """When the rows end, in the units of their time column."""
    checksum: int | None = None
    """By which monitoring knows the same rows again."""

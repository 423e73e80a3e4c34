"""How well some predictions fit some rows: deviance, the Lorenz curve, and lift."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import xlogy

from shoal.arrays import Array
from shoal.spec import Kind

TWEEDIE_POWER = 1.5
"""Halfway between the Poisson (1) and the gamma (2), and a usual choice for pure premiums."""


@dataclass(frozen=True)
class Measure:
    """A deviance, and the variance and link of the GLM that minimises it."""

    name: str
    """As `results.json` gives it."""
    title: str
    power: float
    """The variance is the mean to this power; under the logit, also times one less the mean."""
    link: Literal["log", "logit", "identity"] = "log"

    def variance(self, mean: Array) -> Array:
        """Of one unit of volume, up to the dispersion."""
        return mean * (1 - mean) if self.link == "logit" else mean**self.power

    def deviance(self, y: Array, mean: Array) -> Array:
        """Of each row, for one unit of volume."""
        p = self.power
        if self.link == "logit":
            mean = mean.clip(1e-12, 1 - 1e-12)
            return 2 * (xlogy(y, y / mean) + xlogy(1 - y, (1 - y) / (1 - mean)))
        if p == 0:
            return (y - mean) ** 2
        if p == 1:
            return 2 * (xlogy(y, y / mean) - y + mean)
        if p == 2:
            return 2 * (y / mean - np.log(y / mean) - 1)
        own = y ** (2 - p) / ((1 - p) * (2 - p))
        return 2 * (own - y * mean ** (1 - p) / (1 - p) + mean ** (2 - p) / (2 - p))


POISSON = Measure("poisson", "Poisson deviance", 1)
BINOMIAL = Measure("binomial", "binomial deviance", 1, "logit")
GAMMA = Measure("gamma", "gamma deviance", 2)
TWEEDIE = Measure("tweedie", f"Tweedie deviance (power {TWEEDIE_POWER:g})", TWEEDIE_POWER)
SQUARED_ERROR = Measure("squared-error", "squared error", 0, "identity")


def measure_for(kind: Kind, y: Array, predicted: Array) -> Measure:
    """The usual deviance of a kind of estimate. Squared error takes what the others cannot."""
    if kind == "proportion":
        return BINOMIAL
    if kind == "known-se" or y.min() < 0 or predicted.min() <= 0:
        return SQUARED_ERROR
    if kind == "frequency":
        return POISSON
    if kind == "mean":
        return GAMMA if y.min() > 0 else SQUARED_ERROR
    return GAMMA if kind == "severity" and y.min() > 0 else TWEEDIE


def lorenz(predicted: Array, totals: Array, weight: Array) -> tuple[Array, Array]:
    """The running shares of volume and of the actual total, from the lowest prediction up.

    Rows with one prediction make one straight piece, so their order does not matter.
    """
    rank = _ranks(predicted)
    volume, actual = (np.append(0, np.bincount(rank, x).cumsum()) for x in (weight, totals))
    return volume / volume[-1], actual / actual[-1]


def gini(volume: Array, actual: Array) -> float:
    """Twice the area between a Lorenz curve and the diagonal."""
    return float(1 - 2 * np.trapezoid(actual, volume))


def by_decile(key: Array, weight: Array, sums: dict[str, Array]) -> pd.DataFrame:
    """n, volume and each of `sums`, for tenths of the volume in order of `key`.

    Rows with one key stay together, so there are fewer than ten where keys are few.
    """
    rank = _ranks(key)
    volume = np.bincount(rank, weight)
    tenth = (10 * (volume.cumsum() - volume / 2) / volume.sum()).astype(int)[rank]
    rows = pd.DataFrame({"n": 1, "volume": weight} | sums)
    table = rows.groupby(tenth).sum().reset_index(drop=True)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="band")).reset_index()


def _ranks(values: Array) -> Array:
    """Dense ranks, in which values that differ only by rounding are equal."""
    mantissa, exponent = np.frexp(values)
    return np.unique(np.ldexp(mantissa.round(12), exponent), return_inverse=True)[1]

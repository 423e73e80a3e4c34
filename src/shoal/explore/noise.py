"""Sampling error of counts, proportions and values with known errors, before any pooling."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from shoal.arrays import Array
from shoal.spec import Kind

_TAIL = 0.025


def own_interval(kind: Kind, mean: Array, volume: Array) -> tuple[Array, Array]:
    """Each group's exact 95% confidence interval: Garwood's, Clopper and Pearson's, or normal."""
    if kind == "known-se":
        reach = -special.ndtri(_TAIL) / np.sqrt(volume)
        return mean - reach, mean + reach
    events = np.rint(mean * volume)
    if kind == "frequency":
        lower = np.nan_to_num(special.gammaincinv(events, _TAIL))
        return lower / volume, special.gammaincinv(events + 1, 1 - _TAIL) / volume
    others = np.rint(volume) - events
    lower = np.where(events > 0, special.betaincinv(events, others + 1, _TAIL), 0)
    return lower, np.where(others > 0, special.betaincinv(events + 1, others, 1 - _TAIL), 1)


def unit_variance(kind: Kind, mean: float) -> float:
    """The variance of one unit of volume."""
    return {"frequency": mean, "proportion": mean * (1 - mean)}.get(kind, 1.0)


def funnel(kind: Kind, overall: float, volume: Array) -> tuple[Array, Array]:
    """The normal approximation to the 95% range of a group's figure, if all groups were alike."""
    reach = -special.ndtri(_TAIL) * np.sqrt(unit_variance(kind, overall) / volume)
    floor = -np.inf if kind == "known-se" else 0
    ceiling = 1 if kind == "proportion" else np.inf
    return (overall - reach).clip(min=floor), (overall + reach).clip(max=ceiling)


@dataclass(frozen=True)
class Homogeneity:
    """Pearson's, or Cochran's, test that all groups share one value."""

    statistic: float
    df: int
    p: float
    outside: int
    """How many groups lie outside the funnel."""
    sparse: bool
    """Whether over a fifth of the groups expect fewer than five events, so that `p` is rough."""


def homogeneity(kind: Kind, mean: Array, volume: Array) -> Homogeneity:
    """Compare the groups' scatter with what chance alone would give.

    The statistic is the sum of volume × (mean − overall)² / unit variance. If all groups are alike,
    it is chi-squared with one degree of freedom fewer than there are groups.
    """
    overall = float(volume @ mean / volume.sum())
    statistic = float(volume @ (mean - overall) ** 2 / unit_variance(kind, overall))
    lower, upper = funnel(kind, overall, volume)
    rarer = min(overall, 1 - overall) if kind == "proportion" else overall
    return Homogeneity(
        statistic,
        len(mean) - 1,
        float(stats.chi2.sf(statistic, len(mean) - 1)),
        int(((mean < lower) | (mean > upper)).sum()),
        kind != "known-se" and bool((rarer * volume < 5).mean() > 0.2),
    )

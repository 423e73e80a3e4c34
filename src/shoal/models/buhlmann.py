"""Bühlmann–Straub credibility, the benchmark that every reviewer knows."""

from dataclasses import dataclass

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.observations import Observations


@dataclass(frozen=True)
class BuhlmannStraub:
    """Unbiased structure parameters, and each group's factor and premium."""

    collective: float
    within: float
    between: float
    """As estimated; a negative value is floored at zero in the factors."""
    factor: Array
    premium: Array
    within_basis: str
    """`rows`, or, where groups have one row each, `Poisson`, `binomial` or `known`."""


def buhlmann_straub(observations: Observations) -> BuhlmannStraub | None:
    """The unbiased estimators of Bühlmann and Straub (1970), with each group as one risk.

        between = (Σ w (x̄ − overall)² − (J − 1) · within) / (Σ w − Σ w² / Σ w)
        factor = w · between / (w · between + within)

    Here w and x̄ are the volume and average of each of J groups. None where the variance within
    groups cannot be estimated.
    """
    groups = observations.against_tariff().moments
    weight, overall = groups.weight, groups.overall
    if observations.kind == "known-se":
        within, basis = 1.0, "known"
    elif groups.df.any():
        within, basis = groups.squares.sum() / groups.df.sum(), "rows"
    elif observations.kind == "frequency":
        within, basis = overall, "Poisson"
    elif observations.kind == "proportion":
        within, basis = overall * (1 - overall), "binomial"
    else:
        return None
    excess = weight @ (groups.mean - overall) ** 2 - (len(groups.seen) - 1) * within
    between = float(ratio(excess, weight.sum() - weight @ weight / weight.sum()))
    signal = weight * max(between, 0)
    factor = ratio(signal, signal + within)
    collective = np.average(groups.mean, weights=factor) if factor.any() else overall
    premium = collective + factor * (groups.mean - collective)
    premium *= ratio(weight, observations.moments.weight, 1.0)
    return BuhlmannStraub(float(collective), float(within), between, factor, premium, basis)

"""Stand-ins for the amounts of open claims, so that observed figures cover every claim."""

import numpy as np

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.moments import ratio
from shoal.models.observations import Observations


def priced(observations: Observations) -> tuple[Array, Array]:
    """For each row, the total of its claims that have an amount, and their number."""
    if observations.amounts is not None:
        row, amounts = observations.single_claims()
        paid, settled = (np.bincount(row, each, len(observations)) for each in (amounts, None))
        return paid, settled.astype(float)
    known = (
        np.ones(len(observations), dtype=bool)
        if observations.unpriced is None
        else ~observations.unpriced
    )
    claims = 1.0 if observations.claims is None else observations.claims
    return np.where(known, observations.y * observations.weight, 0), known * claims


def at_average_cost(observations: Observations) -> Observations:
    """The rows with each unpriced claim at the average cost of its group's priced claims.

    A group's observed figure is then its observed frequency times its observed severity. A group
    with no priced claim takes the overall average, scaled for each of its levels in turn.
    """
    if observations.unpriced is None:
        return observations
    if observations.combinations:
        return observations.with_y(at_average_cost(observations.detailed).y)
    claims = np.ones(len(observations)) if observations.claims is None else observations.claims
    known, number = priced(observations)
    paid, settled = (
        np.bincount(observations.group, each, observations.n_groups) for each in (known, number)
    )
    if not settled.any():
        raise ShoalError(
            f"No claim has an amount yet: {observations.cite(observations.unpriced)} still blank. "
            "Include rows whose claims have been priced."
        )
    cost = np.full(observations.n_groups, paid.sum() / settled.sum())
    for factor in observations.levels:
        level = observations.factor(str(factor))[0]
        cost *= ratio(np.bincount(level, paid), np.bincount(level, settled * cost), 1.0)[level]
    cost = np.where(settled > 0, ratio(paid, settled), cost)
    filled = (known + cost[observations.group] * (claims - number)) / observations.weight
    return observations.with_y(np.where(observations.unpriced, filled, observations.y))


def grossed_up(observations: Observations) -> Observations:
    """The same group totals, with the priced claims scaled up to cover the unpriced ones.

    This is inverse-probability weighting. A model of the whole premium needs it, because filling
    every unpriced claim with the average would understate how much costs vary.
    """
    if observations.unpriced is None:
        return observations
    amounts, known = observations.y * observations.weight, priced(observations)[0]
    group = observations.group
    total, paid = (np.bincount(group, each, observations.n_groups) for each in (amounts, known))
    scaled = known / observations.weight * ratio(total, paid)[group]
    return observations.with_y(np.where(paid[group] > 0, scaled, observations.y))

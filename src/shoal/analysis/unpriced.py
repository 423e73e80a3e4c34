"""Stand-ins for the amounts of open claims, so that observed figures cover every claim."""

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.sample import Sample


def priced(sample: Sample) -> tuple[Array, Array]:
    """For each row, the total of its claims that have an amount, and their number."""
    if sample.amounts is not None:
        row, amounts = sample.single_claims()
        paid, settled = (np.bincount(row, each, len(sample)) for each in (amounts, None))
        return paid, settled.astype(float)
    known = np.ones(len(sample), dtype=bool) if sample.unpriced is None else ~sample.unpriced
    claims = 1.0 if sample.claims is None else sample.claims
    return np.where(known, sample.y * sample.weight, 0), known * claims


def at_average_cost(sample: Sample) -> Sample:
    """The rows with each unpriced claim at the average cost of its group's priced claims.

    A group's observed figure is then its observed frequency times its observed severity. A group
    with no priced claim takes the overall average, scaled for each of its levels in turn.
    """
    if sample.unpriced is None:
        return sample
    if sample.combinations:
        return sample.with_y(at_average_cost(sample.detailed).y)
    claims = np.ones(len(sample)) if sample.claims is None else sample.claims
    known, number = priced(sample)
    paid, settled = (np.bincount(sample.group, each, sample.n_groups) for each in (known, number))
    cost = np.full(sample.n_groups, paid.sum() / settled.sum())
    for factor in sample.levels:
        level = sample.factor(str(factor))[0]
        cost *= ratio(np.bincount(level, paid), np.bincount(level, settled * cost), 1.0)[level]
    cost = np.where(settled > 0, ratio(paid, settled), cost)
    filled = (known + cost[sample.group] * (claims - number)) / sample.weight
    return sample.with_y(np.where(sample.unpriced, filled, sample.y))


def grossed_up(sample: Sample) -> Sample:
    """The same group totals, carried by the priced claims alone.

    This is inverse-probability weighting. A model of the whole premium needs it, because claims
    that all stand at the average would pass for evidence that costs hardly vary.
    """
    if sample.unpriced is None:
        return sample
    amounts, known = sample.y * sample.weight, priced(sample)[0]
    paid = np.bincount(sample.group, known, sample.n_groups)
    scale = ratio(np.bincount(sample.group, amounts, sample.n_groups), paid)[sample.group]
    carried = known / sample.weight * scale
    return sample.with_y(np.where(paid[sample.group] > 0, carried, sample.y))

"""Stand-ins for the amounts of open claims, so that observed figures cover every claim."""

import numpy as np

from shoal.models.moments import ratio
from shoal.models.sample import Sample


def at_average_cost(sample: Sample) -> Sample:
    """The rows with each unpriced claim at the average cost of its group's priced claims.

    A group's observed figure is then its observed frequency times its observed severity. A group
    with no priced claim takes the overall average, scaled for each of its levels in turn.
    """
    if sample.unpriced is None:
        return sample
    claims = np.ones(len(sample)) if sample.claims is None else sample.claims
    priced = ~sample.unpriced
    paid, settled = (
        np.bincount(sample.group[priced], values[priced], sample.n_groups)
        for values in (sample.y * sample.weight, claims)
    )
    cost = np.full(sample.n_groups, paid.sum() / settled.sum())
    for factor in sample.levels:
        level = sample.factor(str(factor))[0]
        cost *= ratio(np.bincount(level, paid), np.bincount(level, settled * cost), 1.0)[level]
    cost = np.where(settled > 0, ratio(paid, settled), cost)
    return sample.with_y(np.where(priced, sample.y, cost[sample.group] * claims / sample.weight))


def grossed_up(sample: Sample) -> Sample:
    """The same group totals, carried by the priced claims alone.

    This is inverse-probability weighting. A model of the whole premium needs it, because claims
    that all stand at the average would pass for evidence that costs hardly vary.
    """
    if sample.unpriced is None:
        return sample
    amounts = sample.y * sample.weight
    paid = np.bincount(sample.group, np.where(sample.unpriced, 0, amounts), sample.n_groups)
    scale = ratio(np.bincount(sample.group, amounts, sample.n_groups), paid)[sample.group]
    carried = np.where(sample.unpriced, 0, sample.y * scale)
    return sample.with_y(np.where(paid[sample.group] > 0, carried, sample.y))

"""What a model expects of each row."""

from dataclasses import dataclass

import numpy as np

from shoal.arrays import Array
from shoal.checks.protocol import CheckableModel
from shoal.models.observations import Observations

_CELLS, _FEWEST, _MOST = 1_500_000, 8, 400
"""The draws × rows held in memory, and the fewest and the most draws that this may mean."""
KEPT = 40
"""Fewer draws than this say too little of a total's posterior variance to be worth keeping."""


@dataclass(frozen=True)
class Expectation:
    """Per row, per unit of its weight."""

    mean: Array
    variance: Array
    draws: Array
    """Draws of `mean`: many where the rows are few, and otherwise one."""
    n: int
    """The number of draws behind `mean`."""


def expectation(model: CheckableModel, rows: Observations) -> Expectation:
    """Each row's mean and variance, from as many draws as fit in memory. Many rows leave room for
    few draws, but then the posterior is narrow and few are needed."""
    few = model.posterior.thin(int(np.clip(_CELLS / len(rows), _FEWEST, _MOST)))
    draws = few.mean(rows)
    mean = model.traits.summarise(draws)
    variances = few.thin(max(len(few) // 4, 2)).variance(rows)
    variance = None if variances is None else model.traits.summarise(variances)
    if variance is None or not np.isfinite(variance).all():
        variance = np.mean(rows.weight * (rows.y - mean) ** 2) / rows.weight
    kept = draws if len(draws) >= KEPT else draws[:1].copy()
    return Expectation(mean, np.broadcast_to(variance, mean.shape), kept, len(draws))

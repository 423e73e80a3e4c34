"""The skewness and kurtosis of the rows, which say how to read their squared residuals."""

from typing import NamedTuple

import numpy as np

from shoal.arrays import Array
from shoal.models.families.means.variance import Variance
from shoal.models.moments import ratio
from shoal.models.structure.cells import Cells

_ROWS = 100_000
"""The shape is estimated from at most this many evenly spaced rows, for speed."""
_STEP = 0.01
"""The relative step in the mean by which the variance's derivative is found."""
_LEAST_SKEW = -3
"""Under a log, `Shape.skewness` is kept from this to 1. Tails longer than a gamma's need no
allowance: their kurtosis already leaves the groups' multipliers nearly equal."""


class Shape(NamedTuple):
    """Both are measured on residuals that the variance formula has standardised."""

    kurtosis: float
    """A row's excess kurtosis over its squared coefficient of variation: 1 for a Poisson, 6 for a
    gamma. The heavier the tails, the less a square says of a variance."""
    skewness: float
    """For signed values, the rows' skewness. Under a log, their third moment over V·dV/dm, which is
    the exponential family's: 1 for a gamma and 0 for a normal. Counts are taken to have 1."""


def shape_of(cells: Cells, variance: Variance, fitted: Array, leverage: Array) -> Shape:
    """From the rows' residuals about their cells' fitted means."""
    rows, link = cells.observations, variance.link
    some = slice(None, None, 1 + len(rows) // _ROWS)
    weight, cell = rows.weight[some], cells.index[some]
    mean, multiplier = fitted[cell], variance.multiplier[cells.rows.group[cell]]
    expected = variance.of_row(mean, weight, multiplier)
    residual = (rows.y[some] - mean) / np.sqrt(expected)
    own = leverage[cell] * weight / cells.moments.weight[cell]

    identity = link.name == "identity"
    spread = np.ones(len(cell)) if identity else expected / link.slope(link.forward(mean)) ** 2
    kurtosis = _kurtosis(residual**2 / (1 - own).clip(min=0.1), spread, own, variance.counted)
    if variance.counted:
        return Shape(kurtosis, 1.0)

    # A residual of leverage h keeps (1 − h)(1 − 2h) of its row's third moment. The estimate moves
    # by one standard error towards the usual shape, which is a normal's or under a log a gamma's.
    cubes, kept = residual**3, (1 - own) * (1 - 2 * own).clip(min=0)
    third, error = cubes.sum(), np.sqrt(cubes @ cubes)
    if identity:
        return Shape(kurtosis, float(ratio(third - np.clip(third, -error, error), kept.sum())))
    growth = (variance.of_row(mean * (1 + _STEP), weight, multiplier) - expected) / (_STEP * mean)
    share = ratio(third + error, kept @ (growth / np.sqrt(expected)), 1.0)
    return Shape(kurtosis, float(np.clip(share, _LEAST_SKEW, 1)))


def _kurtosis(squares: Array, spread: Array, leverage: Array, counted: bool) -> float:
    emphasis = (1 - leverage) / (1 + spread)
    if not (second := emphasis @ squares):
        return 0.0
    fourth = (emphasis @ squares**2) * (emphasis.sum() / second) ** 2
    return max((fourth - 3 * emphasis.sum()) / (emphasis @ spread), float(counted))

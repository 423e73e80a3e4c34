"""The skewness and kurtosis of the rows, which say how to read their squared residuals."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.structure.cells import Cells

if TYPE_CHECKING:
    from shoal.models.families.means.variance import Variance

_ROWS = 100_000
"""The shape is estimated from at most this many evenly spaced rows, for speed."""
_STEP = 0.01
"""The relative step in the mean by which the variance's derivative is found."""


class Shape(NamedTuple):
    """Both are relative to what the variance formula gives."""

    kurtosis: float
    """A row's excess kurtosis over its squared coefficient of variation: 1 for a Poisson, 6 for a
    gamma. The heavier the tails, the less a square says of a variance."""
    skewness: float
    """The rows' third moment over V·dV/dm, which is the exponential family's, kept from 0 to 1. It
    is 1 for a gamma and 0 for a normal, and is measured only for amounts under a log."""


def shape_of(cells: Cells, variance: "Variance", fitted: Array, leverage: Array) -> Shape:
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
    if link.name != "log" or variance.counted:
        return Shape(kurtosis, 1.0)
    growth = (variance.of_row(mean * (1 + _STEP), weight, multiplier) - expected) / (_STEP * mean)
    return Shape(kurtosis, _skewness(residual**3, growth / np.sqrt(expected), own))


def _kurtosis(squares: Array, spread: Array, leverage: Array, counted: bool) -> float:
    emphasis = (1 - leverage) / (1 + spread)
    if not (second := emphasis @ squares):
        return 0.0
    fourth = (emphasis @ squares**2) * (emphasis.sum() / second) ** 2
    return max((fourth - 3 * emphasis.sum()) / (emphasis @ spread), float(counted))


def _skewness(cubes: Array, implied: Array, leverage: Array) -> float:
    """A residual of leverage h keeps (1 − h)(1 − 2h) of its row's third moment. A sample usually
    understates its skewness, so the estimate is raised by one standard error."""
    kept = (1 - leverage) * (1 - 2 * leverage).clip(min=0)
    return float(np.clip(ratio(cubes.sum() + np.sqrt(cubes @ cubes), implied @ kept, 1.0), 0, 1))

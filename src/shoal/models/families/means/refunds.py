"""What becomes of refunds where terms multiply, and so no mean can be negative.

A refund is a row like any other: it lowers its cell's average, and adds to the variance. Only a
negative average needs mending, since the quasi-likelihood would pull its mean down without end.
"""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.structure.cells import Cells


def net_cells(cells: Cells) -> Cells:
    """The same rows, with no cell's average below zero."""
    own = cells.moments
    return replace(cells, moments=replace(own, mean=_net(own.mean, own.weight, cells.rows.group)))


def net_rows(rows: Observations) -> Observations:
    """The rows with none below zero."""
    return rows.with_y(_net(rows.y, rows.weight, rows.group)) if rows.y.min() < 0 else rows


def _net(y: Array, weight: Array, group: Array) -> Array:
    """Negative values become zeros, and reduce their group's others in proportion. What a group
    cannot absorb reduces all the values, so that the total is unchanged."""
    if y.min() >= 0:
        return y
    paid, net = y.clip(min=0), np.bincount(group, weight * y)
    kept = ratio(net.clip(min=0), np.bincount(group, weight * paid))
    return paid * kept[group] * net.sum() / net.clip(min=0).sum()


def plain_netting(by_row: bool) -> list[str]:
    """`net_rows` or `net_cells` in plain Python."""
    averaged = "x = np.bincount(cell, w * x)[cell] / volume[cell]  # Each row's cell's average."
    return [
        *[averaged] * (not by_row),
        "# A negative value becomes zero, and reduces its group's others in proportion.",
        "of = pd.factorize(group)[0][cell]",
        "net, gross = np.bincount(of, w * x), np.bincount(of, w * x.clip(0)) + 1e-100",
        "x = x.clip(0) * (net.clip(0) / gross)[of] * net.sum() / net.clip(0).sum()",
    ]

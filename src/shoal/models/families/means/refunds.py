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

_LEAST = 0.5
"""A group's total is taken as at least this share of the root sum of squares of its refunds, which
is the doubt that they bring to it. Where variance grows with the mean, a total that refunds have
cancelled by chance would otherwise look like a precise figure near zero."""


def net_cells(cells: Cells) -> Cells:
    """The same rows, with no cell's average below zero."""
    own, rows = cells.moments, cells.observations
    if rows.y.min() >= 0:
        return cells
    # The tiny addition lets a group's cells share its total even where none is above zero.
    mean = _scaled(own.mean.clip(min=0) + 1e-100, own.weight, cells.rows.group, rows)
    return replace(cells, moments=replace(own, mean=mean * (own.n > 0)))


def net_rows(rows: Observations) -> Observations:
    """The rows with none below zero."""
    if rows.y.min() >= 0:
        return rows
    return rows.with_y(_scaled(rows.y.clip(min=0), rows.weight, rows.group, rows))


def _scaled(paid: Array, weight: Array, group: Array, rows: Observations) -> Array:
    """Scale each group's values to its net total. What a group cannot absorb reduces all of them,
    so that the sum is that of the rows."""
    totals, size = rows.weight * rows.y, rows.n_groups
    summed = (totals, totals.clip(min=0), totals.clip(max=0) ** 2)
    net, gross, squares = (np.bincount(rows.group, x, size) for x in summed)
    net = np.minimum(np.maximum(net, _LEAST * np.sqrt(squares)), gross)
    kept = ratio(net, np.bincount(group, weight * paid, size))
    return paid * kept[group] * totals.sum() / net.sum()


def plain_netting(by_row: bool) -> list[str]:
    """`net_rows` or `net_cells` in plain Python."""
    averaged = "(np.bincount(cell, w * x)[cell] / volume[cell]).clip(0) + 1e-100"
    return [
        "# Refunds count in their group's total, which is kept clear of zero.",
        "of = pd.factorize(group)[0][cell]",
        "net, gross = np.bincount(of, w * x), np.bincount(of, w * x.clip(0))",
        f"least = {_LEAST} * np.sqrt(np.bincount(of, (w * x.clip(max=0)) ** 2))",
        "net = np.minimum(np.maximum(net, least), gross)",
        f"paid = {'x.clip(0)' if by_row else averaged}",
        "x = paid * (net / (np.bincount(of, w * paid) + 1e-200))[of] * (w @ x) / net.sum()",
    ]

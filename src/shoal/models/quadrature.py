"""A few weighted points that stand for many values in a sum of a smooth function."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.moments import moments, ratio

_WIDTH = 0.7
"""Of a bin, in its cell's standard deviations. The error in a mean of f is then under 1e-4 of the
fourth derivative of f, measured in those units."""


def gauss_points(values: Array, cell: Array) -> tuple[Array, Array, Array]:
    """The cell, value and weight of each point.

    Each cell's values are cut into bins, and each bin is replaced by the two points that have its
    count, mean, variance and skewness (Gaussian quadrature; Golub and Welsch 1969). That is exact
    for a cubic, and for a bin of one or two distinct values.
    """
    ones = np.ones(len(values))
    cells = moments(values, ones, cell, cell.max(initial=-1) + 1)
    sd = np.sqrt(ratio(cells.squares, cells.weight))
    place = np.floor(ratio(values - cells.mean[cell], _WIDTH * sd[cell])).astype(np.int64)
    span = 2 * np.abs(place).max(initial=0) + 1
    index, keys = pd.factorize(cell.astype(np.int64) * span + place + span // 2, sort=True)
    bins, owner = moments(values, ones, index, len(keys)), keys // span
    spread = np.sqrt(bins.squares / bins.n)
    varied = spread > 1e-9 * sd[owner]
    cubes = np.bincount(index, (values - bins.mean[index]) ** 3, len(keys))
    half_skew = ratio(cubes, 2 * bins.n * spread**3 * varied)
    root = np.sqrt(1 + half_skew**2)
    upper_share = varied * (1 - half_skew / root) / 2
    lower = bins.mean + varied * spread * (half_skew - root)
    upper = bins.mean + spread * (half_skew + root)
    return (
        np.append(owner, owner[varied]),
        np.append(lower, upper[varied]),
        np.append(bins.n * (1 - upper_share), (bins.n * upper_share)[varied]),
    )

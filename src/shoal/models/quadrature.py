"""Gaussian quadrature on binned data, so that a log likelihood summed over many rows can be
computed from a few weighted points."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.moments import combined, examples, moments, ratio


def gauss_points(values: Array, cell: Array, width: Array | float) -> tuple[Array, Array, Array]:
    """The cell, value and weight of each point.

    Each cell's values are cut into bins of some `width`, which may differ by row, and each bin is
    replaced by the two points that have its count, mean, variance and skewness (Golub and Welsch
    1969). That is exact for a cubic, and for a bin of one or two distinct values. Otherwise the
    error in the mean of f is about its fourth derivative times width⁴ / 4,320.
    """
    ones, width = np.ones(len(values)), np.broadcast_to(width, values.shape)
    place = pd.factorize(np.where(width > 0, np.floor(ratio(values, width)), values), sort=True)[0]
    span = place.max(initial=0) + 1
    index, keys = pd.factorize(cell.astype(np.int64) * span + place, sort=True)
    bins, owner = moments(values, ones, index, len(keys)), keys // span
    spread = np.sqrt(bins.squares / bins.n)
    varied = spread > 1e-6 * np.bincount(index, width, len(keys)) / bins.n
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


def tallied(values: Array, width: Array | float, **keys: Array) -> tuple[dict[str, Array], Array]:
    """Gauss points within each combination of some keys: the keys and `repeats` of each point, and
    its value."""
    combination = combined(*(pd.factorize(key, sort=True)[0] for key in keys.values()))
    owner, points, repeats = gauss_points(values, combination, width)
    example = examples(combination)[owner]
    return {name: key[example] for name, key in keys.items()} | {"repeats": repeats}, points

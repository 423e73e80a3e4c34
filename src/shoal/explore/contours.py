"""Highest-density regions of pairs of draws."""

from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from shoal.arrays import Array

_GRID = 96
"""The bins of the density along each axis."""


def regions(x: Array, y: Array, shares: Sequence[float]) -> list[tuple[float, Array]]:
    """The outlines of the smallest regions that hold each of `shares` of the pairs.

    Each result is a share and an array of (x, y) points. The density is a Gaussian kernel estimate
    with Scott's bandwidth, n^(-1/6). It is fitted to x and to the residual of y on x, so that
    smoothing does not widen a narrow ridge.
    """
    u = (x - x.mean()) / x.std()
    slope = (u * (y - y.mean())).mean()
    rest = y - y.mean() - slope * u
    unit = max(rest.std(), 1e-6 * y.std())
    v = rest / unit
    bandwidth = len(x) ** (-1 / 6)
    ends = [(w.min() - 4 * bandwidth, w.max() + 4 * bandwidth) for w in (u, v)]
    counts, *edges = np.histogram2d(u, v, _GRID, ends)
    smooth = ndimage.gaussian_filter(counts, [bandwidth / (e[1] - e[0]) for e in edges])
    # Count draws, and not smoothed mass, to set the contour levels: smoothing spreads the mass.
    order = np.argsort(smooth, axis=None)[::-1]
    held = np.cumsum(counts.flat[order]) / len(x)
    smooth[[0, -1]] = smooth[:, [0, -1]] = 0
    across, up = ((e[1:] + e[:-1]) / 2 for e in edges)
    lines = contour_generator(across, up, smooth.T)
    found = []
    for share in shares:
        for outline in lines.lines(smooth.flat[order[np.searchsorted(held, share)]]):
            a, b = np.asarray(outline).T
            points = [x.mean() + a * x.std(), y.mean() + slope * a + unit * b]
            found.append((share, np.column_stack(points)))
    return found

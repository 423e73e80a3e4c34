"""Summaries of draws that are robust to heavy tails, and histograms and densities to plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from shoal.arrays import Array

_GRID = 256
"""The points at which a density is estimated."""
_TRIM, _REACH = 0.001, 6
"""An axis leaves out this share of the draws at each end, and any that lie more than this many
interquartile ranges beyond the quartiles."""
_MOST_LOST = 0.05
"""If a linear axis would leave out a larger share of the draws, a logarithmic one is used."""
_NORMAL_HALF = 1.349
"""The length of the central half of a normal distribution, in standard deviations."""


def shortest(ordered: Array, share: float) -> tuple[float, float]:
    """The highest-density interval of sorted draws: the shortest that holds `share` of them."""
    span = min(int(share * len(ordered)), len(ordered) - 1)
    start = int(np.argmin(ordered[span:] - ordered[: len(ordered) - span]))
    return ordered[start], ordered[start + span]


def density(draws: Array, low: float, high: float, bandwidth: float) -> tuple[Array, Array]:
    """A Gaussian kernel density estimate from `low` to `high`, reflected at both ends."""
    counts, edges = np.histogram(draws, _GRID, (low, high))
    step = edges[1] - edges[0]
    smooth = ndimage.gaussian_filter1d(counts / len(draws) / step, max(bandwidth / step, 0.5))
    return edges[:-1] + step / 2, smooth


def mode(draws: Array) -> float:
    """The posterior mode (MAP), as the peak of a kernel density estimate.

    The grid and bandwidth come from the densest half of the draws, so a long tail cannot stretch
    them. The bandwidth shrinks as n^(-1/7), the rate that suits a mode. The result is kept within
    the 95% highest-density interval.
    """
    ordered = np.sort(draws[np.isfinite(draws)])
    if not len(ordered):
        return np.nan
    low, high = shortest(ordered, 0.5)
    width = high - low
    if width <= 1e-12 * abs(high):
        return float(low)
    ends = max(low - width, ordered[0]), min(high + width, ordered[-1])
    x, height = density(ordered, *ends, 0.9 * width / _NORMAL_HALF * len(ordered) ** (-1 / 7))
    return float(np.clip(x[height.argmax()], *shortest(ordered, 0.95)))


def simulation_errors(draws: Array, effective: float) -> tuple[Array, Array]:
    """The Monte Carlo errors of each column's median and `mode`, assuming a normal shape.

    A median's is sqrt(pi / 2) = 1.25 times a mean's. A kernel mode's falls as n^(-2/7).
    """
    spread = np.ptp(quantiles(draws, [0.25, 0.75]), axis=0) / _NORMAL_HALF
    return 1.25 * spread * effective**-0.5, 0.7 * spread * effective ** (-2 / 7)


def quantiles(draws: Array, shares: Sequence[float]) -> Array:
    """Quantiles of each column, without interpolation, which an infinite draw would make NaN."""
    return np.quantile(draws, shares, axis=0, method="closest_observation")


def window(draws: Array) -> tuple[float, float]:
    """Axis limits that hold nearly every draw, and stop short of a far tail."""
    finite = draws[np.isfinite(draws)]
    low, first, third, high = np.quantile(finite, [_TRIM, 0.25, 0.75, 1 - _TRIM])
    if len(finite) * _TRIM < 1:
        low, high = finite.min(), finite.max()
    if third > first:
        reach = _REACH * (third - first)
        low, high = max(low, first - reach), min(high, third + reach)
    margin = 0 if high - low > 1e-9 * abs(high) else abs(high) / 100 or 1
    return low - margin, high + margin


@dataclass(frozen=True)
class AxisDraws:
    """Draws with axis limits. On a logarithmic axis, `values` and the limits are base-10 logs."""

    values: Array
    low: float
    high: float
    log: bool

    @property
    def inside(self) -> Array:
        """Whether each draw lies on the axis."""
        return (self.values >= self.low) & (self.values <= self.high)

    @property
    def off(self) -> int:
        """How many draws lie off the axis."""
        return int((~self.inside).sum())

    def back(self, x: Array) -> Array:
        """Positions on the axis, in the draws' own units."""
        return 10.0**x if self.log else x

    def bins(self, n: int) -> tuple[Array, Array]:
        """A histogram's edges and counts."""
        counts, edges = np.histogram(self.values[self.inside], n, (self.low, self.high))
        return self.back(edges), counts

    def curve(self) -> tuple[Array, Array]:
        """A smooth density, by Silverman's rule."""
        kept = self.values[self.inside]
        spread = np.ptp(np.quantile(kept, [0.25, 0.75])) / _NORMAL_HALF
        x, height = density(kept, self.low, self.high, 1.06 * spread * len(kept) ** -0.2)
        return self.back(x), height


def on_axis(draws: Array, log: bool = False) -> AxisDraws:
    """One set of draws on an axis of its own."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log10(draws) if log else draws
    return AxisDraws(values, *window(values), log)


def on_axes(columns: Sequence[Array], log: bool = False) -> list[AxisDraws]:
    """Each set of draws on its own axis.

    The axes are logarithmic if no draw is negative, and either `log` is set or a linear axis would
    cut off over 5% of some set.
    """
    linear = [on_axis(draws) for draws in columns]
    lossy = any(f.off > _MOST_LOST * len(f.values) for f in linear)
    if (log or lossy) and all((draws >= 0).all() and draws.any() for draws in columns):
        return [on_axis(draws, log=True) for draws in columns]
    return linear

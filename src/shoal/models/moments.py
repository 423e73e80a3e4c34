"""Sufficient statistics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array

TIE_SHARE = 0.1
"""A group of identical values is given this share of the typical group's variance."""


@dataclass(frozen=True)
class Moments:
    """Per group or cell: rows, volume, weighted mean and weighted sum of squares about it."""

    n: Array
    weight: Array
    mean: Array
    squares: Array

    @property
    def df(self) -> Array:
        """Degrees of freedom within each group."""
        return np.maximum(self.n - 1, 0)

    @property
    def seen(self) -> Array:
        """The positions that have rows."""
        return np.flatnonzero(self.n)

    @property
    def by_size(self) -> Array:
        """The positions that have rows, from the smallest volume to the largest."""
        return self.seen[np.argsort(self.weight[self.seen], kind="stable")]

    @property
    def overall(self) -> float:
        """The weighted mean of all rows."""
        return float(self.weight @ self.mean / self.weight.sum())

    @property
    def row_weight(self) -> Array:
        """The average volume of a row."""
        return ratio(self.weight, self.n, self.weight.sum() / self.n.sum())

    @property
    def tied(self) -> Array:
        """Whether a group has several rows and, but for rounding, one value."""
        return (self.n > 1) & (self.squares <= 1e-24 * self.weight * self.mean**2)

    @property
    def total_sd(self) -> float:
        """The standard deviation of a row of average volume about the overall mean."""
        between = self.weight @ (self.mean - self.overall) ** 2
        return float(np.sqrt((self.squares.sum() + between) / self.weight.sum()))

    def imbalance(self, estimate: Array) -> float:
        """The fitted total less the actual, as a share of the groups' absolute totals."""
        seen = self.seen
        gap = self.weight[seen] @ (estimate - self.mean)[seen]
        return float(ratio(gap, self.weight @ np.abs(self.mean)))


def moments(y: Array, weight: Array, index: Array, size: int) -> Moments:
    """Summarise rows by `index`. An empty position has mean zero."""
    volume = np.bincount(index, weight, size)
    # One scratch array serves every step, since new memory for many rows is slow to get.
    scratch = np.multiply(weight, y, dtype=float)
    mean = ratio(np.bincount(index, scratch, size), volume)
    mean.take(index, out=scratch, mode="clip")
    scratch -= y
    scratch *= scratch
    scratch *= weight
    squares = np.bincount(index, scratch, size)
    return Moments(np.bincount(index, minlength=size), volume, mean, squares)


def ratio(top: Array, bottom: Array, otherwise: float = 0.0) -> Array:
    """`top / bottom` where `bottom` is above zero."""
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    return np.divide(top, bottom, out=np.full(shape, otherwise, dtype=float), where=bottom > 0)


def tie_squares(groups: Moments, squares: Array, scale: float) -> Array:
    """What to add to the tied groups' `squares` so that their spread cannot collapse.

    Where every group is tied, the typical spread is taken as a thousandth of `scale`.
    """
    varied = (groups.n > 1) & ~groups.tied
    typical = np.median(squares[varied] / groups.df[varied]) if varied.any() else scale**2 / 1e6
    return np.where(groups.tied, TIE_SHARE * typical * groups.df, 0.0)


def combined(first: Array, *others: Array) -> Array:
    """Number, in order, the combinations of some codes that occur."""
    for codes in others:
        both = first.astype(np.int64) * (int(codes.max(initial=0)) + 1) + codes
        if 0 <= both.min(initial=0) <= both.max(initial=0) < len(both):
            first = (np.cumsum(np.bincount(both) > 0) - 1)[both]  # Counting beats hashing.
        else:
            first = pd.factorize(both, sort=True)[0]
    return first


def examples(codes: Array) -> Array:
    """For each of the codes 0, 1, 2, …, the position of one row that has it."""
    found = np.zeros(codes.max(initial=-1) + 1, int)
    found[codes] = np.arange(len(codes))
    return found


def systematic_sample(volume: Array, order: Array, n: int) -> Array:
    """The positions of `n` rows, at equal steps of volume when the rows are taken in `order`.
    Each stands for the same share of the volume, so a large row can occur several times."""
    total = np.cumsum(volume[order])
    return order[np.searchsorted(total, (np.arange(n) + 0.5) / n * total[-1])]

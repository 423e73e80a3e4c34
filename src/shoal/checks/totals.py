"""Actual and expected totals in each place, and how surprising their gap is."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse, special

from shoal.arrays import Array
from shoal.checks.expectation import KEPT, Expectation
from shoal.models.moments import ratio
from shoal.models.observations import Observations

_AMPLE = 20
"""With this many events, or rows, a total is near enough normal for its score to be rescaled."""
_FLOOR = 0.25
"""The least share of a total's variance left in its residual, so that `_unfitted` can at most
double a score."""


@dataclass(frozen=True)
class Totals:
    """Sums over the rows of each place. A row's residual is its actual less its expected total."""

    rows: Array
    volume: Array
    actual: Array
    expected: Array
    variance: Array
    """Of `actual`, as the model has it."""
    squares: Array
    """Of the residuals."""
    products: Array
    """Of each residual and its row's expected total."""
    expected_squares: Array
    draws: Array
    """Of `expected`, as places by draws."""
    largest: Array
    """The largest squared residual."""

    @classmethod
    def of(cls, rows: Observations, model: Expectation) -> "Totals":
        """Each row as a place of its own."""
        w = rows.weight
        actual, expected = w * rows.y, w * model.mean
        gap = actual - expected
        draws = np.ascontiguousarray((w * model.draws).T)
        moments = w**2 * model.variance, gap**2, gap * expected, expected**2
        return cls(np.ones(len(w)), w, actual, expected, *moments, draws, gap**2)

    def pooled(self, codes: Array, size: int) -> "Totals":
        """Merge places: `codes` gives the new place of each."""
        n = len(codes)
        member = sparse.csc_array((np.ones(n), codes, np.arange(n + 1)), (size, n))
        largest = np.zeros(size)
        np.maximum.at(largest, codes, self.largest)
        return self.summed(member, largest)

    def summed(self, member: Array | sparse.sparray, largest: Array) -> "Totals":
        """Sums over sets of places, which may overlap: `member` is sets by places."""
        sums = {f.name: member @ getattr(self, f.name) for f in fields(self) if f.name != "largest"}
        return Totals(**sums, largest=largest)

    def runs(self) -> tuple["Totals", Array, Array]:
        """Every run of neighbouring places but the whole, with the first and last place of each."""
        n = len(self.rows)
        first, last = (np.delete(ends, n - 1) for ends in np.triu_indices(n))
        member = (first[:, None] <= np.arange(n)) & (np.arange(n) <= last[:, None])
        return self.summed(member, (member * self.largest).max(axis=1)), first, last

    def robust_variance(self, counted: bool) -> Array:
        """The model's variance of `actual`, or the rows' `scatter` where that is larger."""
        scatter = self.scatter
        if counted:
            # A count's variance grows with its mean, so scale the scatter to the expected level.
            scatter = scatter * ratio(self.expected, self.actual, 1.0).clip(max=1)
        return np.maximum(self.variance, scatter)

    @property
    def scatter(self) -> Array:
        """The variance of `actual` that the rows show about their place's own level."""
        scale = ratio(self.actual - self.expected, self.expected)
        about = self.squares - 2 * scale * self.products + scale**2 * self.expected_squares
        return np.minimum(about.clip(min=0), self.squares)


def scores(totals: Totals, kind: str, signed: bool, draws: int) -> Array:
    """Each gap as a normal score; `draws` is the number behind the expected totals.

    The variance is the model's, or the rows' own where that is larger, so that a wrong variance
    is not taken for a wrong mean. Among amounts, one large row cannot make a place stand out.
    """
    actual, expected = totals.actual, totals.expected
    counted = kind in ("frequency", "proportion")
    variance = totals.robust_variance(counted)
    if draws < KEPT:
        variance = variance * (1 + 1 / draws)
    with np.errstate(all="ignore"):
        if counted:
            trials = totals.volume if kind == "proportion" else None
            found = count_scores(np.rint(actual), expected, variance, trials)
        else:
            if kind != "known-se":
                variance = np.maximum(variance, totals.largest)
            found = (actual - expected) / np.sqrt(variance)
            if not signed:
                found = np.where(expected > 0, amount_scores(actual, expected, variance), found)
        ample = totals.rows >= _AMPLE if signed else expected**2 >= _AMPLE * variance
        return np.nan_to_num(np.where(ample, found / np.sqrt(_unfitted(totals)), found))


def _unfitted(totals: Totals) -> Array:
    """The variance of a total's residual, as a share of the total's own variance.

    The model was fitted to these same rows, which shrinks the residual. In a linear model,
    Var(residual) = Var(total) − the posterior variance of the expected total. That last is lowered
    by two Monte Carlo standard errors, to be safe.
    """
    if (n := totals.draws.shape[1]) == 1:
        return np.ones(1)
    least = totals.draws.var(axis=1) * (1 - 2 * np.sqrt(2 / n))
    return np.nan_to_num(1 - ratio(least, totals.variance), nan=1).clip(_FLOOR, 1)


def count_scores(count: Array, mean: Array, variance: Array, trials: Array | None = None) -> Array:
    """From the exact tails of the Poisson, the binomial or, with more variance than those have,
    the negative binomial. A sum of unlike binomials has thinner tails (Hoeffding 1956)."""
    sign = np.ones(len(count))
    if trials is not None:
        # Count whichever outcome is the rarer.
        sign = np.where(mean > trials / 2, -1, 1)
        count = np.where(sign < 0, np.rint(trials - count), count)
        mean = np.where(sign < 0, trials - mean, mean)
    mean = mean.clip(min=1e-300)
    spread = np.maximum(variance / mean, 1 + 1e-6)
    shape = mean / (spread - 1)
    upto = special.betainc(shape, count + 1, 1 / spread)
    beyond = special.betainc(count, shape, 1 - 1 / spread)
    if trials is not None:
        plain = variance <= 1.001 * mean * (1 - mean / trials)
        upto = np.where(plain, special.betainc(trials - count, count + 1, 1 - mean / trials), upto)
        beyond = np.where(plain, special.betainc(count, trials - count + 1, mean / trials), beyond)
    return sign * _score(upto, np.where(count > 0, beyond, 1), (count - mean) / np.sqrt(variance))


def amount_scores(total: Array, mean: Array, variance: Array) -> Array:
    """The normal score of a total of amounts, from a gamma's upper tail or a scaled Poisson's lower
    tail.

    The Poisson is conservative: no compound Poisson total with this mean and variance is likelier
    to be zero.
    """
    scale = variance / mean
    shape, x = mean / scale, total.clip(min=0) / scale
    upto, beyond = special.gammaincc(x + 1, shape), special.gammaincc(shape, x)
    normal = (total - mean) / np.sqrt(variance)
    return _score(upto, np.maximum(beyond, special.ndtr(-normal)), normal)


def _score(upto: Array, beyond: Array, normal: Array) -> Array:
    """The normal score of the smaller tail, or `normal` where that tail is too small to hold."""
    size = -special.ndtri(np.minimum(np.minimum(upto, beyond), 0.5))
    size = np.where(np.isinf(size), np.maximum(np.abs(normal), 38), size)
    return np.where(upto < beyond, -size, size)

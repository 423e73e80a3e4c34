"""How rows scatter about a model, as normal scores for any set of places.

Under a posterior draw, a correct model's quantile residuals are independent standard normals
(Johnson 2007), for counts too once ties are split at random. Each statistic is computed per draw
and its median judged, so tail probabilities far below one over the number of draws need no
simulation. A model that claims only a mean and a variance gets tests that assume no more.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special, stats

from shoal.arrays import Array
from shoal.checks.measures import TINY, tail
from shoal.checks.protocol import CheckableModel
from shoal.models.moments import ratio
from shoal.models.observations import Observations

_CELLS, _SHAPE_ROWS, _NARROW_DF = 300_000, 20, 3
"""The draws × rows of quantile residuals; the fewest rows for which SciPy's test of kurtosis is
valid; and the fewest degrees of freedom at which tied values count as too little spread."""
_CAP = 9
"""Squared residuals are capped here, which bounds their sum's tail whatever their distribution."""
_STEADY, _STEADY_DF = 10, 5
"""Rows count as varying too little only if their standard deviation is under one `_STEADY`th of the
model's, tested on at most `_STEADY_DF` degrees of freedom."""

type NormalScores = dict[str, tuple[Array, Array]]
"""By statistic: a signed normal score and a measure of size, for each place."""


@dataclass(frozen=True)
class Residuals:
    """The residuals of `rows` under one model. `gap` is each value less its expected value."""

    rows: Observations
    gap: Array
    variance: Array
    quantile: Array | None
    """Draws by rows, where the model has a distribution."""
    zero: Array | None
    """Each row's chance of a zero, where the data could hold one and the model allows one."""
    discrete: bool
    averaged: bool
    """Whether the quantiles are over all draws at once. Each row has then pulled its own
    prediction toward it, so a shortfall of spread proves nothing."""

    def scores(self, codes: Array, size: int) -> NormalScores:
        """Every statistic that the model's claims allow. NaN marks a place that has none."""
        member = sparse.csc_array(
            (np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (size, len(codes))
        )
        n = np.bincount(codes, minlength=size)
        with np.errstate(all="ignore"):
            found = (
                self._by_moments(member, n)
                if self.quantile is None
                else self._by_distribution(member, n)
            )
            if self.discrete:
                found["dispersion"] = self._dispersion(member)
        return {name: (np.where(n > 0, z, np.nan), size) for name, (z, size) in found.items()}

    def widening(self, codes: Array, size: int) -> Array:
        """The standard error of each place's average by its rows' scatter, over the model's."""
        squares = self.rows.weight**2
        own, modelled = (
            np.bincount(codes, squares * v, size) for v in (self.gap**2, self.variance)
        )
        return np.sqrt(ratio(own, modelled, 1.0))

    def _by_distribution(self, member: sparse.csc_array, n: Array) -> NormalScores:
        assert self.quantile is not None
        sums, squares = member @ self.quantile.T, member @ self.quantile.T**2
        score, size = _chi_squared(np.median(squares - sums**2 / n[:, None], axis=1), n - 1)
        # Two or three rounded values can tie by chance, which says nothing of their spread.
        tied = (n - 1 < _NARROW_DF) & ((size < 1e-6) | self.discrete)
        found = {"spread": (np.where(tied | self.averaged, np.maximum(score, 0), score), size)}
        if not self.discrete:
            centre = np.median(sums, axis=1) / n
            found["location"] = centre * np.sqrt(n), centre
        if self.zero is not None:
            # A binomial at the average probability has the wider tails, so the test is safe.
            count, share = member @ (self.rows.y == 0), (member @ self.zero / n).clip(0, 1)
            sides = stats.binom.cdf(count - 1, n, share), stats.binom.cdf(count, n, share)
            found["zeros"] = tail(*sides)[1], count / n - share
        return found

    def _by_moments(self, member: sparse.csc_array, n: Array) -> NormalScores:
        """A test of spread that assumes no distribution.

        Each squared Pearson residual is capped and divided by `_CAP`, so that it lies between 0 and
        1. The upper tail of a sum of such terms is no heavier than that of a Poisson with the same
        mean.
        """
        squares = self.gap**2 / self.variance
        capped = member @ squares.clip(max=_CAP)
        beyond = special.gammainc((capped / _CAP).clip(min=1e-9), n / _CAP)
        wide = -special.ndtri(beyond.clip(TINY, 0.5))
        steady, shortfall = self._steady(member, n)
        size = np.sqrt(member @ squares / n)
        narrow = steady < -wide
        return {"spread": (np.where(narrow, steady, wide), np.where(narrow, shortfall, size))}

    def _steady(self, member: sparse.csc_array, n: Array) -> tuple[Array, Array]:
        """A test for rows that vary far less than the model says.

        With long tails or many zeros, most samples understate the true variance. So only a standard
        deviation well under a tenth of the model's counts, in rows that hold no zero and are not
        all equal.
        """
        y, precision = self.rows.y, 1 / self.variance
        centre = member @ (precision * y) / (member @ precision)
        share = member @ (precision * (y - member.T @ np.nan_to_num(centre)) ** 2) / (n - 1)
        df = (n - 1).clip(1, _STEADY_DF)
        score = _chi_squared(df * share * _STEADY**2, df)[0].clip(max=0)
        usable = (member @ (y == 0) == 0) & (n > 1) & (share > 1e-20) & (not self.discrete)
        return np.where(usable, score, 0.0), np.sqrt(share)

    def _dispersion(self, member: sparse.csc_array) -> tuple[Array, Array]:
        """A test for overdispersed counts, which quantile residuals miss where counts are sparse.

        The score is Σd / √Σd², where d is a row's squared residual less its variance. Since d is
        skewed to the right, this self-normalised sum is conservative.
        """
        own, modelled = self.rows.weight**2 * self.gap**2, self.rows.weight**2 * self.variance
        score = member @ (own - modelled) / np.sqrt(member @ (own - modelled) ** 2)
        return score.clip(min=0), np.sqrt(member @ own / (member @ modelled))

    def shape(self) -> NormalScores:
        """The skewness and excess kurtosis of all the quantile residuals together."""
        z = self.quantile
        if z is None or z.shape[1] < _SHAPE_ROWS or np.ptp(z, axis=1).min() == 0:
            return {}
        z = z[:: 1 + len(z) // 25]
        tests = {
            "skew": (stats.skewtest, stats.skew),
            "tails": (stats.kurtosistest, stats.kurtosis),
        }
        return {
            name: (np.median(test(z, axis=1).statistic)[None], np.median(size(z, axis=1))[None])
            for name, (test, size) in tests.items()
        }


def residuals(
    model: CheckableModel,
    rows: Observations,
    mean: Array,
    variance: Array,
    rng: np.random.Generator,
) -> Residuals:
    """`mean` and `variance` are the model's, for each row."""
    traits, quantile, zero = model.traits, None, None
    if traits.distributional:
        few = model.posterior.thin(
            1_000 if traits.replicated else np.clip(_CELLS // len(rows), 7, 101)
        )
        below, upto = few.cdf(rows)
        if traits.replicated:
            # The row's rank among its replicates, of which it would be one more.
            below, upto = (
                (side.sum(axis=0)[None] + k) / (len(few) + 1)
                for k, side in enumerate((below, upto))
            )
        quantile = special.ndtri(
            (below + rng.random(below.shape) * (upto - below)).clip(TINY, 1 - TINY)
        )
        if rows.y.min() >= 0 and rows.kind != "known-se" and traits.shift != 0:
            few = few if traits.replicated else few.thin(25)
            zero = few.cdf(rows.with_y(np.zeros(len(rows))))[1].mean(axis=0)
            zero = zero if zero.any() else None
    return Residuals(
        rows,
        rows.y - mean,
        variance.clip(min=1e-300),
        quantile,
        zero,
        traits.discrete,
        traits.replicated,
    )


def _chi_squared(squares: Array, df: Array) -> tuple[Array, Array]:
    """The score of a chi-squared statistic, and the ratio of standard deviations."""
    below = stats.chi2.cdf(squares, np.where(df > 0, df, np.nan))
    return tail(below, below)[1], np.sqrt(ratio(squares.clip(min=0), df, np.nan))

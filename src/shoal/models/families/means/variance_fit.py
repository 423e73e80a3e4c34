"""Fit the variance formula to the squared residuals.

This is a double generalised linear model (Smyth 1989), fitted by quasi-likelihood. The squares are
Pearson's, because the variance of an average depends on the rows' variance whatever their shape; a
gamma's or a negative binomial's own estimate is far too low where the tails are heavy.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize

from shoal.arrays import Array
from shoal.models.families.means.multipliers import Multipliers
from shoal.models.families.means.rarity import least_linear_part
from shoal.models.families.means.shape import shape_of
from shoal.models.families.means.strays import least_spread
from shoal.models.families.means.variance import Variance
from shoal.models.moments import TIE_SHARE, combined, examples, moments, ratio
from shoal.models.scales import Link
from shoal.models.structure.cells import Cells
from shoal.models.terms.factor import Factor

_BAND = np.log(2.5)
"""Rows of a cell whose weights lie within this factor are summed before fitting."""
_CHANCE = 2.0
"""Overdispersion of counts is set to zero unless its squared z-score exceeds this. It is what AIC
charges for one parameter."""
_EVENTS = 4
"""A group with this many non-zero rows has its variance measured about its own average. With fewer,
the average of its level of the finest factor is used."""
_LONE_ROW = 0.01
"""The weight in the variance fit of a row that is alone in its level, where other rows have about
1. Its residual is mostly absorbed by the level's effect."""
_LARGEST_RISE = 2
"""The limit on the logarithm of the rise in `_refit_multipliers`, which holds to first order."""
_STEADIEST = 1e-4
"""The least standard deviation of a row, as a share of its mean, or of the data's standard
deviation for signed values. It keeps exactly fitting data from having infinite precision."""


class VarianceFit:
    """Estimates the variance formula during a pilot fit, as its `CellVariance`.

    It works on units: the rows of one cell that have about the same weight. A unit's sum of squared
    residuals has the formula as its expectation, so a, b and c come from a weighted, non-negative
    least-squares regression of those sums on `Variance.pieces`. Each `refit` is one iteration.
    """

    def __init__(self, cells: Cells, link: Link) -> None:
        observations = cells.observations
        self.cells = cells
        self.link = link
        self.counted = observations.counted
        weight = observations.weight
        if observations.weighted or not cells.moments.n.all():
            unit = combined(cells.index, (np.log(weight / weight.max()) // -_BAND).astype(int))
            self.volume, self.cell = np.bincount(unit, weight), cells.index[examples(unit)]
            self.units = moments(observations.y, weight**2, unit, len(self.cell))
        else:  # The units are the cells.
            unit, self.cell = cells.index, np.arange(len(cells))
            self.units, self.volume = cells.moments, cells.moments.weight
        self.squared_weight = np.bincount(self.cell, self.units.weight, len(cells))
        self.group = cells.rows.group[self.cell]
        factors = [Factor.of(observations, str(name)) for name in observations.levels]
        self.multipliers = Multipliers(cells, factors, link)
        finest = max(factors, key=lambda factor: factor.width).level
        multiplied = link.name == "log" and not self.counted
        events = np.bincount(observations.group, observations.y != 0, observations.n_groups)
        self.least_spread = (
            least_spread(observations.moments, events, finest) if multiplied else np.zeros(1)
        )
        self.level = finest[self.group]
        """Each unit's level of the finest factor. It is refined below."""
        # A row's residual is informative only as far as other rows share its fitted effect. For
        # counts an interaction can fit each group exactly, so those rows must be in its group.
        alone = self.group if self.counted else self.level
        share = ratio(self.volume, self.units.n * np.bincount(alone, self.volume)[alone], 1.0)
        self.replicates = self.units.n * (1 - share).clip(min=0 if self.counted else _LONE_ROW)
        # Measure a group with enough non-zero rows about its own average. Otherwise an interaction
        # that the model lacks would be mistaken for a larger variance.
        ample = events[self.group] >= _EVENTS
        self.level = combined(self.level, np.where(ample, self.group + 1, 0))
        self.tied = (
            observations.moments.tied & (observations.moments.mean != 0) & (not self.counted)
        )
        # The linear part a·m/w comes from the number of claims: from counts, zeros or refunds.
        linear = link.name != "identity" and (self.counted or observations.y.min() <= 0)
        zeros = linear and not (self.counted or observations.y.all())
        self.paid = np.bincount(unit, observations.y != 0) if zeros else None
        """Each unit's rows that are not zero, for amounts that can be."""
        self.used = np.array([linear, True, not self.counted])
        self.variance = Variance(link, self.counted, np.zeros(3), np.ones(observations.n_groups))
        self.df = 0.0
        """The effective degrees of freedom of the variance's estimate: those of a normal sample
        that would estimate it as precisely."""

    @property
    def fitted(self) -> Variance:
        """The formula, with each multiplier raised to allow for its own uncertainty."""
        # (t quantile / normal quantile)² is about 1 + 2.5 / df at 95%. One huge row can make
        # `self.df` tiny, but has then already inflated the variance; so df is kept at the number of
        # replicate rows or more, up to 8.
        df = max(self.df, np.clip(self.replicates.sum(), 2, 8))
        allowance = self.multipliers.allowance * (1 + 2.5 / df)
        _, b, c = self.variance.parts
        least = ratio(self.least_spread, b + c / self.cells.observations.moments.row_weight)
        multiplier = np.maximum(self.variance.multiplier * allowance, least)
        return replace(self.variance, multiplier=multiplier)

    def _of_cells(self, variance: Variance, fitted: Array) -> tuple[Array, Array]:
        """The variance of each cell's total, and the part of it that grows as V₂ does."""
        cells, multiplier = self.cells.moments, variance.multiplier[self.cells.rows.group]
        pieces = variance.pieces(fitted, cells.n, cells.weight, self.squared_weight)
        square = multiplier * (variance.parts[1] * pieces[2] + variance.parts[2] * pieces[3])
        return variance.of_total(pieces, multiplier), square

    def precision(self, fitted: Array) -> Array:
        """One over the variance of each cell's average."""
        return ratio(self.cells.moments.weight**2, self._of_cells(self.fitted, fitted)[0])

    def square_share(self, fitted: Array) -> Array:
        """The share of each cell's variance that grows as V₂ does."""
        total, square = self._of_cells(self.fitted, fitted)
        return ratio(square, total)

    def refit(self, fitted: Array, leverage: Array) -> None:
        """One step for a, b and c, and one for the multipliers."""
        units, cells, mean = self.units, self.cells.moments, fitted[self.cell]
        pieces, first = self._pieces(mean), not self.df
        if not (self.counted or self.variance.parts.any()):
            sizes = np.array([piece.sum() for piece in pieces[1:]])
            self._set_parts(np.array([0, 0.5, 0.5]) * ratio(self._squares(mean).sum(), sizes))
        old, multiplier = self.variance, self.variance.multiplier[self.group]
        total = old.of_total(pieces, multiplier)
        spread = ratio(total, units.weight * self._slope(mean) ** 2)
        spread = np.ones(1) if self.link.name == "identity" else spread
        shape = shape_of(self.cells, old, fitted, leverage)
        df = self.replicates / (1 + shape.kurtosis * spread / 2)
        df = self._emphasised(df, total)
        self.df = df.sum()
        if not self.df:
            return
        error = (leverage * ratio(self._of_cells(old, fitted)[0], cells.weight**2))[self.cell]
        pull = leverage[self.cell] * ratio(self.volume, units.n * cells.weight[self.cell])
        excess = self._corrected(mean, pieces, total, pull, error) - pieces[0]
        least, linear = np.zeros(3), 0.0
        if self.paid is not None:
            row_weight = ratio(self.volume, units.n, 1.0)
            least[0], linear = least_linear_part(units.n, self.paid, row_weight, mean)
        excess -= least[0] * multiplier * pieces[1]
        root = ratio(np.sqrt(df / 2), total)
        columns = np.column_stack(pieces[1:]) * self.used * (multiplier * root)[:, None]
        size = np.sqrt((columns**2).sum(axis=0))
        parts = ratio(optimize.nnls(ratio(columns, size), excess * root)[0], size)
        if self.counted and parts.any():
            # Spurious overdispersion would hide real differences between groups. So shrink it by
            # the factor max(1 − 2 / z², 0): the non-negative garrote (Breiman 1995).
            parts *= max(1 - _CHANCE / ((columns @ parts) ** 2).sum(), 0)
        parts += least
        # A large claim raises its own fitted mean, which biases the fit toward the parts in m². So
        # move variance to the linear part until it has the share that the zeros imply.
        worth = columns.T @ np.sqrt(df / 2)
        if (held := worth[1:] @ parts[1:]) > (allowed := (1 - linear) * (worth @ parts)) and linear:
            parts = np.append(parts[0] + (held - allowed) / worth[0], parts[1:] * allowed / held)
        # Move halfway to the new estimates, since the regression's weights depend on them. If the
        # variance has fallen by more than half, move further.
        now = ratio(replace(old, parts=parts).of_total(pieces, multiplier), total)
        kept = min(0.5, df @ now / self.df) if old.parts.any() else 0
        self._set_parts(kept * old.parts + (1 - kept) * parts)
        if not first and self.variance.parts.any():
            self._refit_multipliers(fitted, df, shape.skewness)

    def _refit_multipliers(self, fitted: Array, df: Array, skewness: float) -> None:
        """From the squares about each level's own average. Squares about the fitted mean would be
        largest where a skewed average happens to be high, which would then count for too little.

        Skewed rows' squares rise and fall with their average: by the factor exp(skewness · z) where
        it lies z of a row's standard deviations above the fitted mean. That rise is expected, and
        does not count towards the multiplier; otherwise chance would decide both a level's average
        and its weight, and bias the total. Under a log, it is the formula at a shifted mean.
        """
        link, level, mean = self.link, self.level, fitted[self.cell]
        groups, volume = self.cells.observations.moments, np.bincount(level, self.volume)
        of_group = np.zeros(len(groups.n), int)
        of_group[self.group] = level
        totals = self.cells.by_group(self.cells.moments.weight * self.cells.moments.mean)
        own = ratio(np.bincount(of_group, totals), volume)
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = link.forward(own) - link.forward(np.bincount(level, self.volume * mean) / volume)
        # A level of nothing but zeros shows no spread.
        shown = (np.isfinite(gap) & ((own > 0) | (link.name == "identity")))[level]
        eta, shift = link.forward(mean), np.where(shown, gap[level], 0)
        mean, scale = link.inverse(eta + shift), link.inverse(eta + skewness * shift)
        pieces, slope = self._pieces(scale), self._slope(scale)
        multiplier = self.multipliers.values[self.group]
        if link.name == "identity":
            sd = np.sqrt(
                self.variance.of_row(mean, ratio(self.volume, self.units.n, 1), multiplier)
            )
            rise = np.exp(np.clip(skewness * shift / sd, -_LARGEST_RISE, _LARGEST_RISE))
            pieces = [piece * rise for piece in pieces]
        total = self.variance.of_total(pieces, multiplier)
        leaning = np.bincount(level, self.volume * slope)[level]
        pull = ratio(self.volume * slope, self.units.n * leaning)
        error = np.bincount(level, total)[level] * ratio(slope, leaning) ** 2
        extra = total - pieces[0]
        residual = self._corrected(mean, pieces, total, pull, error, skewness) - total
        weight = ratio(shown * (pull < 1 - _LONE_ROW) * df / 2 * extra, total**2)
        information, score = (
            np.bincount(self.group, weight * x, len(groups.n)) for x in (extra, residual)
        )
        self.multipliers.update(information, score, fitted)
        # One very volatile level lowers all the others' multipliers. The parts rise to match at
        # once; left to the next steps they would lag, and understate every variance.
        before, after = self.variance.multiplier, self.multipliers.relative
        kept = np.exp(df @ np.log(before / after)[self.group] / df.sum())
        self.variance = replace(self.variance, parts=kept * self.variance.parts, multiplier=after)

    def _emphasised(self, df: Array, total: Array) -> Array:
        """Reweight the units' degrees of freedom within each group.

        A few large rows can dominate the variance of a group's average, and need not vary as the
        many small ones do. So each row is weighted by its standard deviation, and the weights are
        scaled to sum to the effective sample size (Σ sd)² / Σ sd² (Kish 1965).
        """
        sd = np.sqrt(ratio(total, self.units.n))
        first, second = (np.bincount(self.group, df * sd**power) for power in (1, 2))
        return df * sd * ratio(first, second)[self.group]

    def _slope(self, mean: Array) -> Array:
        return self.link.slope(self.link.forward(mean))

    def _pieces(self, mean: Array) -> list[Array]:
        return self.variance.pieces(mean, self.units.n, self.volume, self.units.weight)

    def _squares(self, mean: Array) -> Array:
        return self.units.squares + self.units.weight * (self.units.mean - mean) ** 2

    def _corrected(
        self,
        mean: Array,
        pieces: list[Array],
        total: Array,
        pull: Array,
        error: Array,
        power: float = 1.0,
    ) -> Array:
        """Each unit's sum of squares, corrected for the mean having been fitted to the same rows.

        For a row of leverage h (`pull`), E(x − m̂)² = Var(x) (1 − 2h) + Var(m̂), where Var(m̂) is
        `error`. Dividing by the ratio of that to Var(x) gives an unbiased estimate of `total`.
        """
        kept = (1 - 2 * pull + ratio(self.units.weight * error, total)).clip(min=0.02)
        if self.link.name == "log" and not self.counted:
            # `total` holds the fitted mean to twice this power, which overstates the true mean's.
            kept /= 1 + max(power * (2 * power - 1), 0) * error / mean**2
        floor = TIE_SHARE * self.variance.of_total(pieces, np.ones(1))
        return self._squares(mean) / kept + self.tied[self.group] * floor

    def _set_parts(self, parts: Array) -> None:
        if not self.counted:
            unit = self.cells.moments.total_sd if self.link.name == "identity" else 1
            parts = np.maximum(parts, [0, (_STEADIEST * unit) ** 2, 0])
        self.variance = replace(self.variance, parts=parts)

"""The posterior precisions, alone and with the means."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.content import Topic
from shoal.explore.distributions import precisions
from shoal.explore.draws import quantiles
from shoal.explore.shapes import FEWEST_FOR_SHAPE
from shoal.models.moments import ratio
from shoal.topics.common.columns import fixed
from shoal.topics.technical import helpers
from shoal.topics.technical.posteriors.means import overlap, skewness

_SLIGHT = 0.1
"""A smaller rank correlation is not worth a mention."""
_MISFIT = 2
"""A fitted SD is mentioned if it differs from the group's own by this factor."""


class Precisions(Topic):
    """The precisions of the groups drawn, where the requested model gives each its own."""

    per_part = True

    @cached_property
    def _groups(self) -> Array:
        return helpers.shown(self.c)[0]

    @cached_property
    def _draws(self) -> Any:
        return precisions(self.c.part.requested, self._groups)

    @cached_property
    def _medians(self) -> Array:
        return np.median(self._draws, axis=0)

    @cached_property
    def _rho(self) -> Array:
        """Spearman's correlation of each group's mean with its precision, over the draws."""
        pairs = zip(self.c.part.requested.expected[:, self._groups].T, self._draws.T, strict=True)
        return np.array([stats.spearmanr(mean, precision).statistic for mean, precision in pairs])

    @property
    def _slight(self) -> float:
        """`_SLIGHT`, or three standard errors of a correlation if the draws are few."""
        return max(_SLIGHT, 3 / len(self.c.part.requested) ** 0.5)

    def _range(self, values: Array, write: Callable[[float], str]) -> str:
        ends = (values.argmin(), values.argmax())
        return " to ".join(
            f"{write(values[j])} for {helpers.name(self.c, self._groups[j])}" for j in ends
        )

    def applies(self) -> object:
        return self._draws is not None

    def median_range(self) -> str:
        """The least and greatest posterior median, with their groups."""
        return self._range(self._medians, helpers.rough)

    def as_standard_deviations(self) -> str:
        """The same two as SDs: *520 g and 62 g*."""
        ends = (self._medians.min(), self._medians.max())
        return " and ".join(self.c.amount(value**-0.5) for value in ends)

    def misfit(self) -> str | None:
        """The group whose fitted SD is furthest from its own, if twice or half of it."""
        c, groups, fitted = self.c, self._groups, self._medians**-0.5
        m = c.part.observations.moments
        judged = (m.n[groups] >= FEWEST_FOR_SHAPE) & ~m.tied[groups]
        own = np.sqrt(ratio(m.squares, m.df * m.row_weight))[groups]
        gap = np.abs(np.log(np.where(judged, own, fitted) / fitted))
        if gap[j := int(gap.argmax())] < np.log(_MISFIT):
            return None
        return (
            f"{helpers.name(c, groups[j])} is {c.amount(fitted[j])}, although that of its "
            f"{c.rows(m.n[groups[j]])} is {c.amount(own[j])}"
        )

    def skewness(self) -> str:
        """A finding on their shapes."""
        return skewness(self.c, self._groups, self._draws)

    def overlap(self) -> str:
        """How far their intervals overlap."""
        return overlap(self.c, *quantiles(self._draws, [0.025, 0.975]))

    def correlation_range(self) -> str:
        """The least and greatest rank correlation of a group's mean with its precision."""
        return self._range(self._rho, fixed(2))

    def depend_on_means(self) -> bool:
        """Whether any of those correlations is clearly away from zero."""
        return bool((np.abs(self._rho) > self._slight).any())

    def negatively_correlated(self) -> str | None:
        """Where it is negative, if nowhere positive: *throughout*, or *for three species*."""
        n = int((self._rho < -self._slight).sum())
        if not n or (self._rho > self._slight).any():
            return None
        return "throughout" if n == len(self._rho) else f"for {self.c.groups(n)}"

    def draw_count(self) -> str:
        """How many draws of a precision there are."""
        return f"{self._draws.size:,}"

    def zero_count(self) -> str:
        """How many are zero: *none is*."""
        n = int((self._draws == 0).sum())
        return f"{words.spelt(n)} {words.agree(max(n, 1), 'is', 'are')}"

    def smallest_draw(self) -> str:
        """The smallest, and its group."""
        j = self._groups[self._draws.min(axis=0).argmin()]
        return f"{helpers.rough(self._draws.min())}, for {helpers.name(self.c, j)}"

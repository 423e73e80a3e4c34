"""A slope on the log volume of a factor's levels, so that a small level is pooled toward other
small levels. Its prior is named `lean`."""

from dataclasses import dataclass

import numpy as np

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.factor import Factor
from shoal.models.terms.term import DesignColumns, Plain, Term, single

FEWEST_LEVELS = 10
"""Fewer levels cannot tell a trend from their own differences."""
_FLOOR = 0.05
"""This share of the median volume is added before the logarithm, so that a level with next to no
volume is not carried far along the trend."""


@dataclass(frozen=True, eq=False)
class Size(Term):
    """One slope on the standardised logarithm of a level's volume."""

    factor: Factor
    score: Array
    """Per level. A level that the model has not seen is of typical size, and scores 0."""

    prior = "lean"

    @classmethod
    def of(cls, observations: Observations, factor: Factor) -> "Size | None":
        """None where the levels are few, or all of one size."""
        volume = np.bincount(factor.level, observations.moments.weight, factor.width)
        logs = np.log(volume + _FLOOR * np.median(volume[volume > 0]))
        if np.count_nonzero(volume) < FEWEST_LEVELS:
            return None
        # Winsorise each end. A level whose size is like no other's would have the slope to itself,
        # and the posterior would have two modes: one where the level is odd, and one with a trend.
        logs = logs.clip(*np.sort(logs)[[1, -2]])
        if logs.std() < 0.01:
            return None
        # Divide by at least 1, so that small differences in size are not magnified.
        return cls(f"size of {factor.label}", factor, (logs - logs.mean()) / max(logs.std(), 1))

    @property
    def width(self) -> int:
        return 1

    @property
    def source(self) -> str:
        return self.factor.label

    def columns(self, rows: Observations) -> DesignColumns:
        level = self.factor.levels_of(rows).clip(max=len(self.score))
        return single(np.append(self.score, 0)[level])

    def describe(self) -> Description:
        return Description(
            predictor=(r"\sum_f t_f\, s_{f,j}",),
            symbols={
                "s_{f,j}": "the standardised log volume of group j’s level of factor f",
                "t_f": "how far that factor’s population leans on size",
            },
            assumptions=(
                "Large and small levels may differ in their typical figure; a thin level is drawn "
                "toward levels of its own size.",
            ),
        )

    def plain(self) -> Plain:
        return Plain(numbers=(f"log_size(codes(cells, {list(self.factor.within)!r}), volume)",))


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and a slope on size for each factor that can have one."""
    sizes = (Size.of(observations, term) for term in terms if isinstance(term, Factor))
    return [*terms, *filter(None, sizes)]

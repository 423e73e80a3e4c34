"""A numeric covariate's smooth departure from its straight line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.slope import Slope
from shoal.models.terms.term import DesignColumns, Term

_FEWEST_KNOTS, _MOST_KNOTS = 5, 30
"""Between these, a curve has as many knots as the cube root of the number of rows."""
_DIRECTIONS = {"rising": 1, "falling": -1}


def knots_of(values: Array, most: int) -> Array:
    """Up to `most` of the values, from the least to the greatest.

    They are evenly spaced in a blend of rank and value, so that neither a pile of equal values nor
    a long tail takes them all.
    """
    distinct, repeats = np.unique(values, return_counts=True)
    if len(distinct) <= most:
        return distinct
    rank = np.cumsum(np.minimum(repeats, len(values) / most))
    place = 3 * (rank - rank[0]) / np.ptp(rank) + (distinct - distinct[0]) / np.ptp(distinct)
    chosen = np.rint(np.interp(np.linspace(0, 4, most), place, np.arange(len(distinct))))
    return distinct[np.unique(chosen.astype(int))]


def interpolation(values: Array, knots: Array) -> DesignColumns:
    """The weights on the two knots beside each value. Past the ends, the last segment goes on."""
    left = (np.searchsorted(knots, values) - 1).clip(0, len(knots) - 2)
    share = (values - knots[left]) / np.diff(knots)[left]
    return DesignColumns(np.column_stack([left, left + 1]), np.column_stack([1 - share, share]))


@dataclass(frozen=True, eq=False)
class Curve(Term):
    """Straight between knots, whose heights follow a second-order random walk: a P-spline of
    degree one (Lang and Brezger 2004). Its coefficients are the changes of direction."""

    slope: Slope
    knots: Array
    """In the slope's standardised units."""

    prior = "departure"

    @classmethod
    def of(cls, observations: Observations, slope: Slope) -> "Curve | None":
        """None for a category, or where a straight line was asked for."""
        if slope.category is not None or slope.covariate.shape == "line":
            return None
        most = int(np.clip(len(observations) ** (1 / 3), _FEWEST_KNOTS, _MOST_KNOTS))
        knots = knots_of(slope.standardised(observations), most)
        if len(knots) < 3 and slope.covariate.shape == "curve":
            return None
        return cls(f"curve in {slope.label}", slope, knots)

    @property
    def width(self) -> int:
        return len(self.knots)

    @property
    def disjoint(self) -> bool:
        return False

    @property
    def source(self) -> str:
        return self.slope.source

    @property
    def direction(self) -> int:
        """1 if line and curve together may only rise, −1 if only fall, and otherwise 0."""
        return _DIRECTIONS.get(self.slope.covariate.shape, 0)

    @cached_property
    def basis(self) -> Array:
        """A bend at each knot, less its straight-line part, scaled to a typical height of 1."""
        position = np.arange(self.width)
        bends = (position[:, None] - position[:-1]).clip(min=0)
        line = np.column_stack([np.ones(self.width), self.knots])
        bends = bends - line @ np.linalg.lstsq(line, bends)[0]
        return bends / np.sqrt((bends**2).sum() / self.width + 1e-9)

    def columns(self, rows: Observations) -> DesignColumns:
        return interpolation(self.slope.standardised(rows), self.knots)

    def describe(self) -> Description:
        kept = "A covariate that is set to rise or to fall is level where its curve would turn."
        return Description(
            predictor=(r"\sum_c g_c(z_{c,ij})",),
            symbols={"g_c": "the smooth departure of covariate c from its straight line"},
            assumptions=(
                "A curve bends only as far as the data support, and goes straight on past them.",
                *([kept] if self.direction else []),
            ),
        )


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and a curve for each slope that may bend."""
    curves = (Curve.of(observations, term) for term in terms if isinstance(term, Slope))
    return [*terms, *filter(None, curves)]

"""Arithmetic and phrases that several checks share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from shoal import words
from shoal.arrays import Array
from shoal.checks.protocol import CheckableModel
from shoal.models.moments import ratio

if TYPE_CHECKING:
    from shoal.checks.context import CheckContext

TINY = 1e-15
"""The smallest probability used, since 1 − p rounds to 1 not far below it."""


def two_sided(score: Array | float) -> Array:
    """The chance of a normal score at least this far from zero."""
    return 2 * special.ndtr(-np.abs(score))


def critical(level: float, tests: int = 1) -> float:
    """The two-sided critical z-score for several tests, by Bonferroni's correction."""
    return float(-special.ndtri(level / 2 / max(tests, 1)))


def tail(below: Array, upto: Array) -> tuple[Array, Array]:
    """From P(less) and P(less or equal): a two-sided p, and the signed normal score it implies."""
    above = 1 - below
    p = (2 * np.minimum(upto, above)).clip(TINY, 1)
    return p, np.where(upto < above, 1, -1) * special.ndtri(p / 2)


def chance(p: float) -> str:
    """`p = 0.012` or `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {words.number(min(p, 1), digits=2)}"


def change(new: float, old: float) -> str:
    """`32% higher`, `4.1 times as high` or, where a ratio means nothing, `1.5 lower`."""
    side = "higher" if new > old else "lower"
    if old <= 0 or new < 0:
        return f"{words.number(abs(new - old), digits=2)} {side}"
    if new >= 2 * old:
        return f"{words.number(new / old, digits=2)} times as high"
    return f"{words.percent(abs(new / old - 1))} {side}"


@dataclass(frozen=True)
class Movement:
    """How far each of a model's estimates lies from another fit's."""

    ours: Array
    theirs: Array
    share: Array
    """Of the size of the other fit's estimate."""
    score: Array
    """In the other fit's posterior standard deviations."""
    material: Array
    """Whether the gap is large enough to matter, and beyond the other fit's own uncertainty."""
    error: Array
    """The smaller of the two fits' uncertainties, by which the figures are rounded."""

    @property
    def worst(self) -> int:
        """The group that moves most, among the material ones if there are any."""
        return int(np.argmax(np.where(self.material | ~self.material.any(), self.share, -1)))

    def figures(self, group: int) -> tuple[str, str]:
        """The two estimates, in the digits that their uncertainty supports."""
        error = self.error[group]
        return words.number(self.ours[group], error), words.number(self.theirs[group], error)


def movement(context: "CheckContext", other: CheckableModel) -> Movement:
    """Compare the checked model's estimates with another fit's."""
    own, rival, seen = context.model.figures, other.figures, context.observations.moments.n > 0
    ours, theirs = own.estimate, rival.estimate
    gap = np.abs(ours - theirs)
    side = np.where(ours > theirs, rival.interval[1] - theirs, theirs - rival.interval[0])
    share, score = gap / context.size(theirs), ratio(gap, side / 1.96)
    material = (share > context.material) & (score > 1.96) & seen
    error = np.minimum(own.sd, rival.sd)
    if not context.traits.additive:
        error = np.minimum(error, np.minimum(np.abs(ours), np.abs(theirs)))
    return Movement(ours, theirs, share * seen, score, material, error)


def pair(first: float, second: float) -> tuple[str, str]:
    """Two figures in three digits, or as many more, up to seven, as it takes to tell them apart."""
    for digits in range(3, 8):
        texts = words.number(first, digits=digits), words.number(second, digits=digits)
        if texts[0] != texts[1]:
            return texts
    return words.number(first), words.number(second)

"""What every term of a linear predictor provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.priors import NORMAL

UNPOOLED = ("mean", "slope", "lean")
"""The priors of the intercept, of slopes, and of slopes on size. These have no population."""
POOLED = ("between", "departure", "period")
"""The priors of a population's scale: for factors, for curves and pairs, and for periods."""
PLACE = "place"
"""The prior that the two terms of a place share. They are pooled too."""


class DesignColumns(NamedTuple):
    """The columns that each row uses and what it multiplies them by, both as rows by entries.

    A column at or past the term's `width` stands for a level that the model has not seen.
    """

    column: Array
    value: Array


class Plain(NamedTuple):
    """A term's columns in plain Python, for the data frame `cells`: the product of all of these."""

    by: tuple[str, ...] = ()
    """The columns whose combinations each have an effect."""
    numbers: tuple[str, ...] = ()
    """Expressions for a number per cell."""
    matrices: tuple[str, ...] = ()
    """Expressions for several numbers per cell."""


def indicator(level: Array) -> DesignColumns:
    """One column per level."""
    return DesignColumns(level[:, None], np.ones((len(level), 1)))


def single(value: Array) -> DesignColumns:
    """One column of numbers."""
    return DesignColumns(np.zeros((len(value), 1), int), value[:, None])


@dataclass(frozen=True, eq=False)
class Term(ABC):
    """Adds `columns(rows)` times its values to each row's predictor."""

    label: str
    """The user's words for it."""

    prior: ClassVar[str]
    """The name of its prior: one of `UNPOOLED`, `POOLED` or `PLACE`."""
    transient: ClassVar[bool] = False
    """Whether it belongs to a period, and so is no part of a long-run figure."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of its columns."""

    @abstractmethod
    def columns(self, rows: Observations) -> DesignColumns:
        """Its columns for any rows."""

    @abstractmethod
    def describe(self) -> Description:
        """Its part of the predictor and its population."""

    def over_time(self, effects: Array) -> tuple[Array, Array]:
        """For a `transient` term, what a long-run figure averages over: draws of some effects, and
        each one's share. The periods seen are a sample, so by default their effects are centred."""
        return effects - effects.mean(axis=1, keepdims=True), np.full(self.size, 1 / self.size)

    def plain_over_time(self) -> list[str]:
        """`over_time` in plain Python: lines that set `effects` and `shares`."""
        return [
            "# The long run averages over periods like these, whose effects are centred on zero.",
            "effects, shares = effects - effects.mean(), 1 / effects.size",
        ]

    def plain(self) -> Plain:
        """Its columns in plain Python."""
        return Plain()

    @property
    def basis(self) -> Array | None:
        """Columns by coefficients; None where each column has a coefficient of its own."""
        return None

    @property
    def size(self) -> int:
        """The number of its coefficients."""
        return self.width if self.basis is None else self.basis.shape[1]

    @property
    def pooled(self) -> bool:
        """Whether its coefficients share a population whose scale is learned."""
        return self.prior not in UNPOOLED

    @property
    def tails(self) -> float | None:
        """In a heavy-tailed model, its degrees of freedom; None if they are learned."""
        return NORMAL if self.transient else None

    @property
    def factors(self) -> tuple[str, ...]:
        """The factors by whose levels its coefficients differ."""
        return ()

    @property
    def disjoint(self) -> bool:
        """Whether each row uses just one of its columns."""
        return True

    @property
    def source(self) -> str:
        """The name under which its share of the variance is reported."""
        return self.label

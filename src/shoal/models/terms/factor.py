"""One pooled effect for each level of a factor, crossed with the others or nested in them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.description import Description
from shoal.models.observations import Observations, folded
from shoal.models.terms.term import DesignColumns, Plain, Term, indicator


@dataclass(frozen=True, eq=False)
class Factor(Term):
    """Its `label` is the factor's column."""

    groups: pd.DataFrame
    """The `levels` of the observations that it was made for."""
    level: Array
    """Each of those groups' position in `labels`."""
    labels: list[str]
    within: tuple[str, ...]
    """The columns that name a level: its own, after any that it is nested in."""

    prior = "between"

    @classmethod
    def of(cls, observations: Observations, name: str) -> Self:
        """The term for one of the factors."""
        observations, names = observations.detailed, [str(column) for column in observations.levels]
        within = names[: names.index(name) + 1] if observations.nested else [name]
        return cls(name, observations.levels, *observations.factor(name), tuple(within))

    @property
    def width(self) -> int:
        return len(self.labels)

    @property
    def factors(self) -> tuple[str, ...]:
        return (self.label,)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {folded(label): position for position, label in enumerate(self.labels)}

    def levels_of(self, rows: Observations) -> Array:
        """Each row's level. Labels that the model has not seen are numbered on from `width`."""
        rows = rows.detailed
        if rows.levels is self.groups:
            return self.level[rows.group]
        level, labels = rows.factor(self.label)
        known = (self._positions.get(folded(x), self.width + k) for k, x in enumerate(labels))
        return np.fromiter(known, int, len(labels))[level][rows.group]

    def columns(self, rows: Observations) -> DesignColumns:
        return indicator(self.levels_of(rows))

    def describe(self) -> Description:
        return Description(
            predictor=(r"\sum_f u_{f,j}",),
            symbols={"u_{f,j}": "the effect of group j’s level of factor f"},
        )

    def plain(self) -> Plain:
        return Plain(self.within)


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and one for each factor."""
    factors = [Factor.of(observations, str(name)) for name in observations.levels]
    for first, second in combinations(factors, 2):
        if first.width == second.width == len(np.unique(first.level * second.width + second.level)):
            raise ShoalError(
                f"'{first.label}' and '{second.label}' divide the rows in the same way, so "
                "their effects cannot be told apart. Group by one of them."
            )
    return [*terms, *factors]

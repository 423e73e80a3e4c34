"""A covariate's straight line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.term import DesignColumns, Plain, Term, single
from shoal.spec import Covariate

MAX_COLUMNS = 200
"""The most slopes. They are solved as a dense matrix, whose cost grows as their cube."""


@dataclass(frozen=True, eq=False)
class Slope(Term):
    """A standardised numeric covariate, or one category against the commonest."""

    covariate: Covariate
    centre: float
    scale: float = 1.0
    category: str | None = None

    prior = "slope"

    @classmethod
    def of(cls, observations: Observations, covariate: Covariate) -> list["Slope"]:
        """The terms for one covariate."""
        raw, name = observations.covariates[covariate], covariate.column
        if isinstance(raw, pd.Categorical):
            share = (
                np.bincount(raw.codes, observations.weight, len(raw.categories))
                / observations.weight.sum()
            )
            base = raw.categories[share.argmax()]
            return [
                cls(f"{name}: {label} against {base}", covariate, share[level], category=label)
                for level, label in enumerate(raw.categories)
                if label != base
            ]
        if covariate.log and (raw <= 0).any():
            raise ShoalError(
                f"The log of '{name}' needs values above 0, which {observations.cite(raw <= 0)} "
                "not. Filter them out, or remove `log` from the covariate."
            )
        if np.ptp(raw) == 0:
            raise ShoalError(f"Covariate '{name}' has one value in every row. Remove it.")
        values = np.log(raw) if covariate.log else raw
        label = f"ln {name}" if covariate.log else name
        return [
            cls(label, covariate, np.average(values, weights=observations.weight), values.std())
        ]

    @property
    def width(self) -> int:
        return 1

    @property
    def source(self) -> str:
        return self.covariate.column

    def standardised(self, rows: Observations) -> Array:
        """Each row's value. One that is missing is held at the average, which is 0."""
        raw = rows.covariates[self.covariate]
        if isinstance(raw, pd.Categorical):
            chosen = np.asarray(raw.categories == self.category)[raw.codes]
            return np.where(raw.codes < 0, 0, chosen - self.centre)
        values = np.log(raw) if self.covariate.log else raw
        return np.nan_to_num((values - self.centre) / self.scale)

    def columns(self, rows: Observations) -> DesignColumns:
        return single(self.standardised(rows))

    def describe(self) -> Description:
        return Description(
            predictor=(r"\sum_c \beta_c\, z_{c,ij}",),
            symbols={"z_{c,ij}": "covariate c in row i, centred, and scaled if it is numeric"},
            limits=("A group’s estimate holds for its own mix of covariates, as observed.",),
        )

    @property
    def expression(self) -> str:
        """`standardised` in plain Python."""
        column = f"cells[{self.covariate.column!r}].to_numpy()"
        if self.category is not None:
            return f"(({column} == {self.category!r}) - {self.centre:.5g})"
        values = f"np.log({column})" if self.covariate.log else column
        return f"({values} - {self.centre:.10g}) / {self.scale:.6g}"

    def plain(self) -> Plain:
        return Plain(numbers=(self.expression,))


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and the slopes of every covariate."""
    slopes = [slope for key in observations.covariates for slope in Slope.of(observations, key)]
    if len(slopes) > MAX_COLUMNS:
        raise ShoalError(
            f"The covariates make {len(slopes):,} columns, and the limit is "
            f"{MAX_COLUMNS}. Give a column with many labels as a --group instead."
        )
    return [*terms, *slopes]

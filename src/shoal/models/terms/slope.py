"""A covariate's straight line, and how its slope differs between the levels of a factor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.factor import Factor
from shoal.models.terms.term import DesignColumns, Plain, Term, single
from shoal.spec import Covariate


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


@dataclass(frozen=True, eq=False)
class VaryingSlope(Term):
    """Each level's pooled departure from a common slope."""

    slope: Slope
    factor: Factor

    prior = "between"

    @property
    def width(self) -> int:
        return self.factor.width

    @property
    def factors(self) -> tuple[str, ...]:
        return self.factor.factors

    def columns(self, rows: Observations) -> DesignColumns:
        return DesignColumns(self.factor.levels_of(rows)[:, None], self.slope.columns(rows).value)

    def describe(self) -> Description:
        return Description(
            predictor=(r"\sum_c v_{c,j}\, z_{c,ij}",),
            symbols={"v_{c,j}": "how far the slope in group j’s level departs from the common one"},
            assumptions=("A level’s slope is independent of its intercept.",),
        )

    def plain(self) -> Plain:
        return Plain(self.factor.within, (self.slope.expression,))

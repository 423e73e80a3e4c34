"""The level that all rows share."""

from dataclasses import dataclass

import numpy as np

from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.term import DesignColumns, Term, single


@dataclass(frozen=True, eq=False)
class Intercept(Term):
    """The centre of every population."""

    label: str = "intercept"
    prior = "mean"

    @property
    def width(self) -> int:
        return 1

    def columns(self, rows: Observations) -> DesignColumns:
        return single(np.ones(len(rows)))

    def describe(self) -> Description:
        return Description(predictor=(r"\alpha",))


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and the intercept."""
    return [*terms, Intercept()]

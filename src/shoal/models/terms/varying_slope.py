"""How a covariate's slope differs between the levels of a factor."""

from dataclasses import dataclass

from shoal.models.description import Description
from shoal.models.observations import Observations, find_label
from shoal.models.terms.factor import Factor
from shoal.models.terms.slope import Slope
from shoal.models.terms.term import DesignColumns, Plain, Term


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


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, and one for each slope whose covariate names a factor under `by`."""
    factors, found = [term for term in terms if isinstance(term, Factor)], list(terms)
    for slope in terms:
        if isinstance(slope, Slope) and (by := slope.covariate.by):
            factor = factors[find_label(by, [own.label for own in factors], "covariates.by")]
            found.append(VaryingSlope(f"{slope.label} by {factor.label}", slope, factor))
    return found

"""Places borrow from their neighbours: the BYM2 model (Riebler et al. 2016).

A place's effect is ω (√(1 − ρ) a + √ρ b). a is its own, and b is an intrinsic autoregression over
neighbours, scaled to a typical variance of 1. So ω is the spread between places, and ρ the share of
their variance that neighbours have in common. Each of the two parts is a term.
"""

from dataclasses import dataclass, replace
from typing import Any

from shoal.models.description import Description
from shoal.models.graph import Graph
from shoal.models.observations import Observations
from shoal.models.places import Places
from shoal.models.priors import NORMAL
from shoal.models.terms.factor import Factor
from shoal.models.terms.term import PLACE, DesignColumns, Plain, Term


def place_scales(spread: Any, share: Any) -> list[Any]:
    """The scales of the two terms, from ω and ρ."""
    return [spread * (1 - share) ** 0.5, spread * share**0.5]


@dataclass(frozen=True, eq=False)
class Place(Factor):
    """The unstructured part a of a place's effect, which is independent between places."""

    prior = PLACE

    @property
    def tails(self) -> float:
        """Normal in every model. Heavy tails would trade off against ρ, and mix very slowly."""
        return NORMAL

    def describe(self) -> Description:
        return Description(
            predictor=(r"\omega \sqrt{1 - \rho}\, a_j",),
            symbols={"a_j": "the part of the effect of group j’s place that is its own"},
            population=(r"a_j \sim \text{Normal}(0,\ 1)",),
        )


@dataclass(frozen=True, eq=False)
class Neighbours(Term):
    """What a place has in common with its neighbours. Places with no data have a column too."""

    places: Factor
    graph: Graph

    prior = PLACE

    @classmethod
    def of(cls, factor: Factor, places: Places) -> "Neighbours":
        """The term that goes with a `Place`."""
        label = f"neighbours of {factor.label}"
        return cls(label, replace(factor, labels=places.labels), places.graph)

    @property
    def width(self) -> int:
        return self.graph.size

    @property
    def factors(self) -> tuple[str, ...]:
        return self.places.factors

    @property
    def source(self) -> str:
        return self.places.label

    @property
    def disjoint(self) -> bool:
        """Each row uses one column, but the columns cannot be solved one at a time."""
        return False

    @property
    def tails(self) -> float:
        return NORMAL

    def columns(self, rows: Observations) -> DesignColumns:
        return self.places.columns(rows)

    def describe(self) -> Description:
        return Description(
            predictor=(r"\omega \sqrt{\rho}\, b_j",),
            population=(
                r"p(b) \propto \exp\Big(-\frac{h}{2} \sum_{j \sim k} (b_j - b_k)^2\Big), "
                r"\quad \sum_j b_j = 0",
            ),
            symbols={
                "b_j": "the part of the effect of group j’s place that its neighbours share",
                r"j \sim k": "each pair of neighbouring places",
                "h": "the constant that gives b a typical variance of 1",
            },
            assumptions=(
                "Places follow the BYM2 model: each is drawn toward its neighbours, as far as the "
                "data show neighbours to be alike.",
                *(
                    [
                        "Each connected set of places is centred and scaled apart. For a place "
                        "with no neighbour, b is standard normal."
                    ]
                    if self.graph.component.any()
                    else []
                ),
            ),
            limits=("Drawing places toward their neighbours blurs any sharp border.",),
        )

    def plain(self) -> Plain:
        return Plain(self.places.within)


def added(observations: Observations, terms: list[Term]) -> list[Term]:
    """The terms, with a factor that has neighbours split into its two parts."""
    if not (places := observations.smoothed):
        return terms
    own = Place.of(observations, places.factor)
    others = (own if isinstance(t, Factor) and t.label == own.label else t for t in terms)
    return [*others, Neighbours.of(own, places)]

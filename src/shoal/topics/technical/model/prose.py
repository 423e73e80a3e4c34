"""A model's equations, its weights and its code."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from shoal import words
from shoal.content import Bullets, Code, Equation, Prose, Topic, math
from shoal.models.description import Credibility
from shoal.models.fit import Fit
from shoal.script.assembly import abridged, script
from shoal.script.figures import function_of
from shoal.topics.common.phrases import unstopped
from shoal.topics.technical import helpers


def _equations(equations: Sequence[str]) -> Prose:
    return list(map(Equation, equations))


class Model(Topic):
    """The requested model."""

    per_part = True

    @property
    def _fit(self) -> Fit:
        return self.c.part.requested

    def name(self) -> str:
        """Its name: *conjugate model*."""
        return f"{self._fit.family.title} model"

    def target(self) -> str:
        """What it estimates: *mean weight*, or a median if it has no mean."""
        return helpers.target(self.c)

    def statistic(self) -> str:
        """The summary of a posterior that is reported: *mean* or *median*."""
        return self._fit.likelihood.statistic

    def reason(self) -> str | None:
        """Why it was chosen."""
        return unstopped(self.c.part.choice.reason)

    def likelihood(self) -> Prose:
        """The equations of its likelihood."""
        return _equations(self._fit.description.likelihood)

    def sufficient_statistics(self) -> Prose:
        """The equations of its sufficient statistics."""
        return _equations(self._fit.description.statistics)

    def population(self) -> Prose:
        """The equations of its terms and their populations."""
        return _equations(self._fit.description.population)

    def hyperpriors(self) -> Prose:
        """The equations of its hyperpriors."""
        return _equations([prior.latex for prior in self._fit.model.priors.values()])

    def hyperprior_basis(self) -> str:
        """Where those come from: *scaled to the data*."""
        priors = self._fit.model.priors.values()
        bases = list(dict.fromkeys(prior.basis for prior in priors))
        if len(bases) > 1:
            own = {b: words.listing(math(p.symbol) for p in priors if p.basis == b) for b in bases}
            bases = [f"{basis} for {symbols}" for basis, symbols in own.items()]
        return "; ".join(bases)

    def conditional_posterior(self) -> Prose:
        """The equations of a group's posterior, where it has a closed form."""
        return _equations(self._fit.description.posterior)

    def expected_value(self) -> Prose:
        """The equations that lead back to the data's scale."""
        return _equations(self._fit.description.expected)

    def assumptions(self) -> Prose:
        """Its assumptions, as a list."""
        return Bullets(self._fit.description.assumptions)

    def limits(self) -> str | None:
        """What it cannot say."""
        return unstopped(" ".join(self._fit.description.limits))

    def tied_groups(self) -> str:
        """The groups whose values are all the same."""
        return words.listing(
            helpers.name(self.c, j) for j in np.flatnonzero(self._fit.model.tied).tolist()
        )

    def method(self) -> str | None:
        """How its posterior is computed."""
        return unstopped(" ".join(self._fit.description.method))

    def code(self) -> Prose:
        """Its PyMC code, unless it leads and so is printed as `model.py`."""
        if self._fit is self.c.part.recommended:
            return None
        return Code(abridged(function_of(self._fit)), f"The PyMC code of the {self.name()}")

    def leads(self) -> bool:
        """Whether the reported figures are its own."""
        return self._fit is self.c.part.recommended


class LeadingModel(Topic):
    """The model behind the reported figures. Its equations are given if it replaced another."""

    per_part = True

    @property
    def _fit(self) -> Fit:
        return self.c.part.recommended

    def name(self) -> str:
        """Its name: *gamma model*."""
        return f"{self._fit.family.title} model"

    def equations(self) -> Prose:
        """Its likelihood, populations, hyperpriors and expected value."""
        if self._fit is self.c.part.requested:
            return None
        found, priors = self._fit.description, self._fit.model.priors.values()
        hyperpriors = (prior.latex for prior in priors)
        return _equations([*found.likelihood, *found.population, *hyperpriors, *found.expected])


class Script(Topic):
    """`model.py`, which regenerates the reported figures."""

    def code(self) -> Prose:
        """The whole file, less any long table of numbers by group."""
        return Code(abridged(self._text), "model.py")

    def is_abridged(self) -> bool:
        """Whether such a table was left out."""
        return abridged(self._text) != self._text

    @cached_property
    def _text(self) -> str:
        return script(self.c.analysis)


def _tex(value: float) -> str:
    """A number in TeX, in brackets if it is negative."""
    text, _, power = words.number(value, digits=4).replace("−", "-").partition("e")
    if "," in text:  # TeX would put a space after a thousands separator.
        text = rf"\text{{{text.replace('-', '−')}}}"
    if power:
        text += rf" \times 10^{{{power}}}"
    return f"({text})" if value < 0 else text


class Weights(Topic[Credibility]):
    """The requested model's shrinkage weights, for the groups with least and most data."""

    per_part = True

    def applies(self) -> Credibility | None:
        return self.c.part.requested.credibility

    @cached_property
    def _ends(self) -> list[int]:
        """The positions of the smallest and largest group; just one if all are of one size."""
        groups = self.c.part.observations.moments
        small, large = groups.seen[np.argsort(groups.weight[groups.seen], kind="stable")][[0, -1]]
        return [small, large] if groups.weight[small] < groups.weight[large] else [small]

    def _group(self, j: int) -> str:
        c, observations = self.c, self.c.part.observations
        size = f" ({c.rows(observations.moments.n[j])})" * (not observations.weighted)
        return helpers.name(c, j) + size

    def _arithmetic(self, j: int) -> Prose:
        found = self.record
        z, other = float(found.factor[j]), np.broadcast_to(found.complement, found.own.shape)[j]
        places = 3 if z < 0.9995 else 6
        mixed = (
            rf"{z:.{places}f} \times {_tex(found.own[j])} + {1 - z:.{places}f} \times {_tex(other)}"
        )
        return Equation(rf"{mixed} \approx {_tex(found.pooled[j]).strip('()')}")

    def scale(self) -> str:
        """The scale of the weighted average: *the scale of ln x*."""
        scale = self.record.scale
        return f"{scale} scale" if scale.startswith("the") else f"the scale of {scale}"

    def are_exact(self) -> bool:
        """Whether the weighted average is the posterior mean itself."""
        return bool(self.record.exact)

    def smallest_group(self) -> str:
        """The group with least data: *Whitefish (six fish)*."""
        return self._group(self._ends[0])

    def smallest_weight(self) -> str:
        """The weight on its own data."""
        return words.number(self.record.factor[self._ends[0]], places=2)

    def smallest_arithmetic(self) -> Prose:
        """Its weighted average, as an equation."""
        return self._arithmetic(self._ends[0])

    def largest_group(self) -> str | None:
        """The group with most data, unless all are of one size: *Perch (56 fish)*."""
        return self._group(self._ends[1]) if self._ends[1:] else None

    def largest_weight(self) -> str:
        """The weight on its own data."""
        return words.number(self.record.factor[self._ends[-1]], places=2)

    def largest_arithmetic(self) -> Prose:
        """Its weighted average, as an equation."""
        return self._arithmetic(self._ends[1]) if self._ends[1:] else None

"""What the priors and hyperpriors say, and how far the data moved them."""

from functools import cached_property
from typing import Any

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.content import Topic, math
from shoal.explore.distributions import group_priors, hyperprior, locations
from shoal.explore.draws import quantiles, shortest
from shoal.models.fit import Fit
from shoal.topics.technical import helpers

_ENDS = (0.025, 0.975)
_BARELY_NARROWED = 0.5
"""A posterior interval wider than this share of the prior's owes much to the prior."""


class Priors(Topic):
    """The priors of the groups drawn, under the requested model."""

    per_part = rates = True

    @cached_property
    def _groups(self) -> Array:
        return helpers.shown(self.c)[0]

    @cached_property
    def _prior(self) -> Any:
        return group_priors(self.c.part.requested, tuple(self._groups))

    @cached_property
    def _own(self) -> list[int]:
        """The positions of the groups that the settings give a prior of their own."""
        fit = self.c.part.requested
        return [
            fit.observations.position(label, "priors.groups")
            for label in fit.settings.priors.groups
        ]

    @cached_property
    def _narrowing(self) -> Array:
        """For each group, the width of its prior's 95% interval over that of its posterior's."""
        both = (self._prior.location, locations(self.c.part.requested.thin(2000), self._groups))
        before, after = (np.ptp(quantiles(draws, _ENDS), axis=0) for draws in both)
        return before / after

    def _ends(self, draws: Array) -> Array:
        """The central 95% of the draws, over the groups that have no prior of their own."""
        own = np.isin(self._groups, self._own)
        return quantiles(draws[:, ~own | own.all()].ravel(), _ENDS)

    def draw_count(self) -> str:
        """How many draws are taken from the prior."""
        return f"{len(self._prior.location):,}"

    def scale(self) -> str:
        """The model's scale: *the log scale*."""
        return helpers.model_scale(self.c)

    def mean_range(self) -> str:
        """The central 95% of the prior of one group's mean, on that scale."""
        return helpers.span(self._ends(self._prior.location))

    def least_narrowing(self) -> str | None:
        """How many times narrower every posterior is, if at least twice."""
        least = self._narrowing.min()
        return helpers.rough(least, 2) if least > 1 / _BARELY_NARROWED else None

    def most_influenced(self) -> str | None:
        """Otherwise, the group whose posterior is least narrowed."""
        j = self._groups[self._narrowing.argmin()]
        return None if self.least_narrowing() else helpers.name(self.c, j)

    def width_kept(self) -> str:
        """That posterior's width, as a share of its prior's."""
        return words.percent(1 / self._narrowing.min())

    def set_for(self) -> str:
        """The groups that the settings give a prior of their own."""
        return words.listing(helpers.name(self.c, j) for j in self._own)

    def are_all_alike(self) -> bool:
        """Whether every group has the same prior."""
        observations = self.c.part.observations
        return not self._own and observations.simple and observations.tariff is None

    def are_vague(self) -> bool:
        """Whether the prior reaches a trillion times the largest observed figure."""
        groups = self.c.part.observations.moments
        return self._ends(self._prior.expected)[1] > 1e12 * np.abs(groups.mean[groups.seen]).max()

    def range_on_data_scale(self) -> str | None:
        """The same 95% in the data's units, where that is another scale and is not vague."""
        likelihood = self.c.part.requested.likelihood
        if (not likelihood.scale.log and likelihood.link.name == "identity") or self.are_vague():
            return None
        return helpers.span(self._ends(self._prior.expected) * self.c.per)

    def observed_range(self) -> str:
        """The least and greatest observed figure."""
        c, groups = self.c, self.c.part.observations.moments
        observed = groups.mean[groups.seen]
        return f"{words.number(observed.min() * c.per)} to {c.amount(observed.max())}"

    def precision_range(self) -> str | None:
        """The central 95% of the prior of a precision."""
        draws = self._prior.precision
        return None if draws is None else helpers.span(quantiles(draws.ravel(), _ENDS))

    def posterior_precision_range(self) -> str | None:
        """The range of the posterior medians, on the same scale."""
        if self._prior.precision is None:
            return None
        medians = np.median(self.c.part.requested.draws["sigma"][:, self._groups], axis=0) ** -2
        return helpers.span(quantiles(medians, (0, 1)))


def _kept(fit: Fit) -> list[tuple[str, float, bool]]:
    """For each hyperparameter: its name, its posterior's width as a share of its prior's, and
    whether the posterior's 95% interval lies wholly outside the prior's densest 95%."""
    priors = {name: np.sort(hyperprior(fit, prior)) for name, prior in fit.model.priors.items()}
    found = []
    for p in fit.parameters:
        if p.prior:
            before, (lower, upper) = priors[p.name], quantiles(p.draws, _ENDS)
            low, high = shortest(before, 0.95)
            # Ignore the low side if the prior's densest region starts at its lower bound.
            outside = lower > high or (upper < low and low > before[len(before) // 200])
            name = math(p.symbol) + f" of {p.label}" * (len(p.prior.labels or ()) > 1)
            found.append((name, (upper - lower) / np.ptp(quantiles(before, _ENDS)), outside))
    return found


class Hyperpriors(Topic):
    """How much the data teach about each hyperparameter of the requested model."""

    per_part = True

    @cached_property
    def _found(self) -> list[tuple[str, float, bool]]:
        return sorted(_kept(self.c.part.requested), key=lambda found: found[1])

    def applies(self) -> object:
        return self._found

    def width_kept(self) -> str:
        """The least and greatest share of a prior's width that a posterior keeps."""
        ends = dict.fromkeys((self._found[0], self._found[-1]))
        return " to ".join(f"{words.percent(share)} for {name}" for name, share, _ in ends)

    def barely_learned(self) -> str:
        """Those whose posterior keeps over half."""
        return words.listing(name for name, share, _ in self._found if share > _BARELY_NARROWED)

    def in_conflict(self) -> str:
        """Those whose posterior lies outside the densest 95% of the prior."""
        return words.listing(name for name, _, outside in self._found if outside)

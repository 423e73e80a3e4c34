"""Priors that the user gives to named groups, in place of the population."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood
from shoal.models.literals import by_group
from shoal.models.observations import Observations
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.penalised import PriorRows
from shoal.models.terms.factor import Factor
from shoal.spec import ModelSettings


@dataclass(frozen=True)
class OwnPriors:
    """Per group: whether it has a prior of its own, and that prior's mean and SD."""

    given: Array
    mean: Array
    sd: Array

    @classmethod
    def of(
        cls, observations: Observations, settings: ModelSettings, likelihood: Likelihood
    ) -> "OwnPriors":
        """In the units that are modelled: the data's, or multiples of the user's tariff."""
        size = observations.n_groups
        own = cls(
            np.zeros(size, bool), np.full(size, 0.5) - likelihood.scale.shift, np.full(size, 0.1)
        )
        for label, prior in settings.priors.groups.items():
            j = observations.position(label, "priors.groups")
            with np.errstate(all="ignore"):
                possible = np.isfinite(
                    likelihood.link.forward(likelihood.scale.forward(np.array(prior.mean)))
                )
            if not possible:
                raise ShoalError(
                    f"priors.groups gives '{label}' a mean of {prior.mean:g}, which this model "
                    "cannot take. Give the mean in the data's own units."
                )
            own.given[j], own.mean[j], own.sd[j] = True, prior.mean, prior.sd
        tariff = observations.group_tariff
        return cls(own.given, own.mean / tariff, own.sd / tariff)

    def on_scale_of(self, likelihood: Likelihood) -> "OwnPriors":
        """As a normal prior on the linear predictor; under a log, with the same two moments."""
        if likelihood.scale.log or likelihood.link.name == "log":
            mean = self.mean + likelihood.scale.shift
            variance = np.log1p((self.sd / mean) ** 2)
            return OwnPriors(self.given, np.log(mean) - variance / 2, np.sqrt(variance))
        centre = likelihood.link.forward(self.mean)
        return OwnPriors(self.given, centre, self.sd / likelihood.link.slope(centre))

    def as_data(self, design: Design, cells: Cells) -> PriorRows | None:
        """For a regression with one factor; None if no group has a prior of its own."""
        if not (groups := np.flatnonzero(self.given)).size:
            return None
        rows = replace(cells.rows.take(groups), group=groups, time=None)
        effects = design.place[design.of_kind(Factor)[0]].start + groups
        return PriorRows(design.matrix(rows), self.mean[groups], self.sd[groups] ** -2, effects)

    def data(self) -> dict[str, ArrayLike]:
        """For the PyMC model."""
        return {"own": self.given, "own_mean": self.mean, "own_sd": self.sd}

    def plain(self, observations: Observations, adjustment: str = "") -> list[str]:
        """Plain PyMC that puts these priors in place of the population in `eta`."""
        if not self.given.any():
            return []
        mean, sd = (
            by_group(observations.labels, self.given * x, 0, 8) for x in (self.mean, self.sd)
        )
        return [
            "# Some groups have priors of their own.",
            f"own_mean = {mean}{adjustment}",
            f"own_sd = {sd}",
            "index = pd.factorize(group)[0]",
            'own = own_mean + own_sd * pm.Normal("own", shape=len(set(group)))[index]',
            "eta = pt.where(own_sd > 0, own, eta)",
        ]

    def describe(self) -> Description:
        """Nothing, unless some group has its own prior."""
        note = (
            "A group with a prior of its own takes that prior in place of the population, and "
            "does not inform the population's mean."
        )
        return Description(assumptions=(note,) if self.given.any() else ())

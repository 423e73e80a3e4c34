"""How much more, or less, each group's rows vary than the variance formula says."""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.scales import Link, exp
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.penalised import Penalised
from shoal.models.terms.factor import Factor
from shoal.models.terms.intercept import Intercept
from shoal.models.terms.size import Size


class Multipliers:
    """ln s = a pooled effect for each factor's level, and a slope on the group's predictor.

    The slope lets the variance grow with any power of the mean.
    """

    def __init__(self, cells: Cells, factors: list[Factor], link: Link) -> None:
        self.cells, self.factors, self.link = cells, factors, link
        self.groups = Cells.of(replace(cells.observations, covariates={})).rows
        design = self._design(np.zeros(len(self.groups)))
        self.model = Penalised(design, design.matrix(self.groups), 0.0)
        # Squared residuals are noisy, so the scales start small and their prior counts as two
        # levels. Dividing by √(factors) keeps the prior variance of ln s the same for any number of
        # factors.
        self.model.scales /= 2 * np.sqrt(len(factors))
        self.model.expected, self.model.worth = self.model.scales * 0.8, 2.0

    def _design(self, score: Array) -> Design:
        groups = self.groups
        every = Factor("group", groups.levels, groups.group, groups.labels, ())
        return Design([Intercept(), *self.factors, Size("mean", every, score)])

    def update(self, information: Array, score: Array, fitted: Array) -> None:
        """One Newton step, from each group's information and score for ln s."""
        model, cells = self.model, self.cells
        working = model.predictor + ratio(score, information)
        if self.link.name != "identity":
            weight = cells.moments.weight
            mean = ratio(cells.by_group(weight * fitted), cells.by_group(weight), fitted.mean())
            eta = self.link.forward(mean)
            model.matrix = self._design(eta - eta.mean()).matrix(self.groups)
        model.update(information, working, limit=1.0, rounds=2)

    @property
    def values(self) -> Array:
        """Each group's multiplier s, including the intercept."""
        return exp(self.model.predictor)

    @property
    def relative(self) -> Array:
        """Each group's multiplier without the intercept, which a, b and c already carry."""
        return exp(self.model.predictor - self.model.coefficients[self.model.design.origin])

    @property
    def allowance(self) -> Array:
        """The factor exp(Var(ln s)) by which each multiplier is raised for being only an estimate.

        To keep 95% coverage, a t interval needs about 1 + 1.2 Var(ln s) times the variance, and a
        lognormal s about 1 + 0.7 Var(ln s). This lies between them, and is capped at e.
        """
        model = self.model
        pooled = model.design.term_of < len(model.design.pooled)
        log_variance = model.matrix.power(2) @ (model.variances * pooled)
        return np.exp(log_variance.clip(max=1))

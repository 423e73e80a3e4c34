"""Draws of a model's parameters, and what they say about rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shoal.arrays import Array, Draws
from shoal.models.likelihood import Likelihood
from shoal.models.model import Model
from shoal.models.observations import Observations


@dataclass(frozen=True, eq=False)
class ModelDraws:
    """Draws from a posterior, a prior, or a population.

    `rows` is any `Observations` with the model's groups. Each result is draws by rows, so thin the
    draws or the rows first where both are many.
    """

    model: Model
    draws: Draws

    def __len__(self) -> int:
        return len(self.draws["location"])

    @property
    def observations(self) -> Observations:
        """The rows that the model is bound to."""
        return self.model.observations

    @property
    def likelihood(self) -> Likelihood:
        """The likelihood."""
        return self.model.likelihood

    @cached_property
    def expected(self) -> Array:
        """Each group's expected value on the data's scale, as draws by groups."""
        return self.model.expected(self.draws)

    @property
    def centre(self) -> "ModelDraws":
        """One draw, in which each parameter is at its mean."""
        means = {name: values.mean(axis=0, keepdims=True) for name, values in self.draws.items()}
        return ModelDraws(self.model, means)

    def thin(self, n: int) -> "ModelDraws":
        """At most `n` evenly spaced draws."""
        kept = np.linspace(0, len(self) - 1, min(n, len(self))).astype(int)
        return ModelDraws(self.model, {name: values[kept] for name, values in self.draws.items()})

    def marginal(self, rng: np.random.Generator) -> "ModelDraws":
        """The same hyperparameters, with every group drawn afresh from the population."""
        return ModelDraws(self.model, self.model.generate(self.draws, rng))

    def prior(self, rng: np.random.Generator, n: int) -> "ModelDraws":
        """`n` draws from the prior alone."""
        hyper = {name: prior.draw(rng, n) for name, prior in self.model.priors.items()}
        return ModelDraws(self.model, self.model.generate(hyper, rng))

    def log_prior(self) -> Array:
        """The hyperpriors' log density per draw, up to a constant."""
        priors = self.model.priors.items()
        return np.sum([prior.log_density(self.draws[name]) for name, prior in priors], axis=0)

    def mean(self, rows: Observations) -> Array:
        """Each row's expected value."""
        return self.likelihood.mean(rows.weight, self.model.row_parameters(self.draws, rows))

    def variance(self, rows: Observations) -> Array | None:
        """Each row's variance, where the likelihood has one."""
        return self.likelihood.variance(rows.weight, self.model.row_parameters(self.draws, rows))

    def log_density(self, rows: Observations) -> Array:
        """On the data's scale; a quasi-likelihood unless the likelihood is `distributional`."""
        p = self.model.row_parameters(self.draws, rows)
        return self.likelihood.log_density(rows.y, rows.weight, p)

    def cdf(self, rows: Observations) -> tuple[Array, Array]:
        """The probability of a value below each row's, and of one at or below it."""
        return self.likelihood.cdf(rows.y, rows.weight, self.model.row_parameters(self.draws, rows))

    def simulate(self, rng: np.random.Generator, rows: Observations) -> Array:
        """A new `y` for each row."""
        return self.likelihood.simulate(
            rng, rows.weight, self.model.row_parameters(self.draws, rows)
        )

"""One factor with gamma-distributed group rates, which are integrated out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError
from shoal.inference.definition import ModelDefinition
from shoal.models.description import Credibility, Description, linear_credibility
from shoal.models.likelihood import Likelihood
from shoal.models.literals import by_group
from shoal.models.model import Model
from shoal.models.observations import Observations
from shoal.models.priors import Forms, Hyperpriors, Prior, default, prior_inputs
from shoal.models.scales import exp
from shoal.models.structure.group_priors import OwnPriors
from shoal.spec import ModelSettings


def _shape(between: Any) -> Any:
    """Held below 1e8, past which a difference of log-gamma functions is mostly rounding."""
    return 1 / (between**2 + 1e-8)


def gamma_rates(data: Any, forms: Forms) -> None:
    """The groups' totals, with their true rates integrated out: a negative binomial."""
    import pymc as pm
    import pytensor.tensor as pt

    priors = Hyperpriors(data, forms)
    if "shape" in priors:
        shape, rate = priors.declare("shape"), priors.declare("rate")
    else:
        shape = _shape(priors.declare("between"))
        rate = shape / pt.exp(priors.declare("mean"))
    a = pt.where(data.own, data.own_shape, shape)
    b = pt.where(data.own, data.own_rate, rate)
    totals = (
        pt.gammaln(a + data.events)
        - pt.gammaln(a)
        - a * pt.log1p(data.volume / b)
        - data.events * pt.log1p(b / data.volume)
    )
    pm.Potential("totals", totals.sum())


class GammaRates(Model):
    """Gamma rates under a Poisson likelihood."""

    def __init__(
        self, observations: Observations, settings: ModelSettings, likelihood: Likelihood
    ) -> None:
        super().__init__(observations, settings, likelihood)
        self.groups = groups = observations.against_tariff().moments
        own = OwnPriors.of(observations, settings, likelihood)
        self.own, self.own_shape = own, (own.mean / own.sd) ** 2
        self.own_rate = own.mean / own.sd**2
        self.volume = groups.weight
        # Rough rates, for the default prior and the start. Half an event is added at the overall
        # rate, so that empty and tiny groups do not dominate.
        rough = (self.volume * groups.mean + 0.5) / (self.volume + 0.5 / groups.overall)
        self.centre, self.cv = np.log(rough.mean()), max(rough.std() / rough.mean(), 0.02)
        shape, rate = settings.priors.shape, settings.priors.rate
        if shape and rate:
            self.add_prior(Prior("shape", "a", "the population’s shape", shape, lower=0))
            self.add_prior(Prior("rate", "b", "the population’s rate", rate, lower=0))
        elif shape or rate:
            raise ShoalError("priors.shape and priors.rate go together. Give both or neither.")
        else:
            meaning = "the log of the population’s mean"
            self.add_prior(Prior("mean", r"\alpha", meaning, default("normal", self.centre, 1.5)))
            meaning = "the coefficient of variation between groups"
            self.add_prior(Prior("between", r"\kappa", meaning, default("half-t", 3, 1), lower=0))

    def definition(self) -> ModelDefinition:
        """The marginal model."""
        seen = self.groups.seen
        data, forms = prior_inputs(self.priors)
        data |= {
            "own": self.own.given[seen],
            "own_shape": self.own_shape[seen],
            "own_rate": self.own_rate[seen],
            "volume": self.volume[seen],
            "events": (self.volume * self.groups.mean)[seen],
        }
        log_cv = np.log(self.cv)
        starts: dict[str, tuple[ArrayLike, ArrayLike]] = {
            "mean": (self.centre, min(self.cv, 0.5)),
            "between": (log_cv, 0.5),
            "shape": (-2 * log_cv, 0.5),
            "rate": (-2 * log_cv - self.centre, 0.5),
        }
        return ModelDefinition(
            gamma_rates, data, {n: starts[n] for n in self.priors}, {"forms": forms}
        )

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """Draw each rate from its gamma conditional."""
        shape, rate = self._population(sampled)
        return sampled | _log_gamma(rng, shape + self.volume * self.groups.mean, rate + self.volume)

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Draw groups from the population."""
        shape, rate = self._population(hyper, own=size is None)
        shape = np.broadcast_to(shape, (len(shape), size or self.observations.n_groups))
        return hyper | _log_gamma(rng, shape, rate)

    def credibility(self, draws: Draws) -> Credibility:
        """The weight in the conditional mean."""
        shape, rate = self._population(draws)
        own, centre = self.observations.moments.mean, shape / rate * self.tariff
        return linear_credibility(self.volume / (self.volume + rate), own, centre, "the data's own")

    def _population(self, draws: Draws, own: bool = True) -> tuple[Array, Array]:
        if "shape" in self.priors:
            shape, rate = draws["shape"][:, None], draws["rate"][:, None]
        else:
            shape = _shape(draws["between"][:, None])
            rate = shape / exp(draws["mean"][:, None])
        if not (own and self.own.given.any()):
            return shape, rate
        given = self.own.given
        return np.where(given, self.own_shape, shape), np.where(given, self.own_rate, rate)

    def plain(self) -> list[str]:
        """With every group's rate sampled."""
        lines, labels = [prior.plain() for prior in self.priors.values()], self.observations.labels
        if "shape" not in self.priors:
            lines.append("shape, rate = between**-2, between**-2 / pt.exp(mean)")
        if self.own.given.any():
            lines.append("# Some groups have priors of their own.")
            for name, values in (("shape", self.own_shape), ("rate", self.own_rate)):
                lines += [
                    f"own = {by_group(labels, np.where(self.own.given, values, 0), 0, 5)}",
                    f"{name} = pt.where(own > 0, own, {name})",
                ]
        rates = 'eta = long_run = pt.log(pm.Gamma("rates", shape, rate, shape=len(cells)))'
        return [*lines, rates, *self.likelihood.plain(self.observations)]

    def describe(self) -> Description:
        """The population and its conditional posterior."""
        moments = r", \quad a = 1 / \kappa^2, \quad b = a e^{-\alpha}"
        tariff = (
            "Each group's rate multiplies the user's expected values, so a group with little "
            "data stays near the tariff, adjusted for the overall level."
        )
        population = Description(
            statistics=(
                r"W_j = \sum_i w_{ij}, \quad \bar x_j = \frac{1}{W_j} \sum_i w_{ij} x_{ij}",
            ),
            population=(
                r"m_j = e^{\eta_j} \sim \text{Gamma}(a,\ b)"
                + ("" if "shape" in self.priors else moments),
            ),
            posterior=(
                r"m_j \mid \text{rest} \sim \text{Gamma}(a + \bar x_j W_j,\ b + W_j)",
                r"Z_j = \frac{W_j}{b + W_j}, \quad "
                r"\text{E}(m_j \mid \text{rest}) = Z_j \bar x_j + (1 - Z_j)\, a / b",
            ),
            symbols={
                "W_j": "the volume of group j",
                "a, b": "the shape and rate of the population",
                "Z_j": "the credibility of group j: the weight on its own average",
            },
            assumptions=(
                "The groups’ expected values are independent draws from one gamma population.",
                *(() if self.observations.tariff is None else (tariff,)),
            ),
            method=(
                "The groups’ expected values are integrated out of the sampler’s target, and "
                "each is then drawn from its conditional gamma distribution.",
            ),
        )
        return self.likelihood.describe(self.observations) + population + self.own.describe()


def _log_gamma(rng: np.random.Generator, shape: Array, rate: Array) -> Draws:
    return {"location": np.log((rng.standard_gamma(shape) / rate).clip(min=1e-100))}

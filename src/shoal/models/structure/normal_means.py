"""One factor with normal group means, which are integrated out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition
from shoal.models.description import Credibility, Description, linear_credibility
from shoal.models.likelihood import Likelihood
from shoal.models.literals import by_group
from shoal.models.model import Model
from shoal.models.observations import Observations
from shoal.models.priors import Forms, Hyperpriors, Prior, default, prior_inputs
from shoal.models.structure.group_priors import OwnPriors
from shoal.models.structure.spreads import Spreads, fresh_spreads, group_spreads
from shoal.spec import ModelSettings

_ANTITHETIC = 0.4
"""Minus the correlation ρ of successive draws of a group's mean. It multiplies the Monte Carlo
variance of their average by (1 + ρ) / (1 − ρ) = 0.43, and that of their squares by only 1.4."""


def normal_means(data: Any, forms: Forms) -> None:
    """The groups' averages, with their true means integrated out."""
    import pymc as pm
    import pytensor.tensor as pt

    priors = Hyperpriors(data, forms)
    mean, between = priors.declare("mean"), priors.declare("between")
    if "spread" in priors:
        sigma = group_spreads(data, priors)
        pm.Potential("within", -(data.df * pt.log(sigma) + data.squares / sigma**2 / 2).sum())
    else:
        sigma = data.known_sigma
    centre = pt.where(data.own, data.own_mean - data.own_skew * sigma**2, mean)
    width = pt.where(data.own, data.own_sd, between)
    error = pt.sqrt(width[data.seen] ** 2 + sigma[data.seen] ** 2 / data.weight)
    pm.Normal("averages", centre[data.seen], error, observed=data.average)


def location_priors(centre: float, sd: float) -> tuple[Prior, Prior]:
    """Default priors of a normal population, given the rows' centre and spread."""
    mean = Prior("mean", r"\alpha", "the population’s mean", default("normal", centre, 2.5 * sd))
    meaning = "the standard deviation between groups"
    return mean, Prior("between", r"\kappa", meaning, default("half-t", 3, sd), lower=0)


def _overrelaxed(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Standard normal draws, each negatively correlated with the one before (Adler 1981). As with
    NUTS's own draws, their mean then has less Monte Carlo error than independent draws give."""
    from scipy import signal

    noise = rng.standard_normal(shape)
    noise[0] /= np.sqrt(1 - _ANTITHETIC**2)
    return signal.lfilter([np.sqrt(1 - _ANTITHETIC**2)], [1, _ANTITHETIC], noise, axis=0)


class NormalMeans(Model):
    """Normal group means; the spreads are learned per group unless the likelihood knows them."""

    def __init__(
        self, observations: Observations, settings: ModelSettings, likelihood: Likelihood
    ) -> None:
        super().__init__(observations, settings, likelihood)
        groups = observations.with_y(likelihood.working(observations)).moments
        self.groups = groups
        self.own = OwnPriors.of(observations, settings, likelihood).on_scale_of(likelihood)
        # Under a log, a prior on the expected value is one on the location plus half a variance.
        self.skew = likelihood.scale.log / groups.row_weight / 2
        averages = groups.mean[groups.seen]
        self.sd = max(groups.total_sd, averages.std())
        self.spreads, self.known = None, np.ones(observations.n_groups)
        if (dispersion := likelihood.dispersion()) is not None:
            self.known = self.known * np.sqrt(dispersion)
            errors = self.known[groups.seen] / np.sqrt(groups.weight[groups.seen])
            self.sd = max(self.sd, np.median(errors))
        for prior in location_priors(averages.mean(), self.sd):
            self.add_prior(prior)
        if dispersion is None:
            self.spreads = Spreads.add_to(self, groups, groups.squares, groups.df)

    def definition(self) -> ModelDefinition:
        """The marginal model."""
        groups, seen = self.groups, self.groups.seen
        data, forms = prior_inputs(self.priors)
        data |= self.own.data() | {"own_skew": self.skew, "seen": seen}
        data |= {"average": groups.mean[seen], "weight": groups.weight[seen]}
        # Medians, since a few wild groups may turn out to be merely noisy.
        centre = np.median(groups.mean[seen])
        width = 1.5 * np.median(np.abs(groups.mean[seen] - centre)) or self.sd
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {
            "mean": (centre, width / np.sqrt(len(seen))),
            "between": (np.log(width), 0.5),
        }
        if self.spreads:
            data |= self.spreads.data | {"df": groups.df * 1.0, "squares": groups.squares}
            start |= self.spreads.start
        else:
            data["known_sigma"] = self.known
        return ModelDefinition(normal_means, data, start, {"forms": forms})

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """Draw each mean from its normal conditional."""
        centre, width = self._population(sampled)
        factor = self._factor(sampled, width)
        noise = width * np.sqrt(1 - factor) * _overrelaxed(rng, factor.shape)
        return sampled | {"location": centre + factor * (self.groups.mean - centre) + noise}

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Draw groups from the population."""
        n = size or self.observations.n_groups
        draws = hyper | fresh_spreads(hyper, rng, n)
        centre, width = self._population(draws, own=size is None)
        return draws | {"location": centre + width * rng.standard_normal((len(centre), n))}

    def credibility(self, draws: Draws) -> Credibility:
        """The weight in the conditional mean."""
        centre, width = self._population(draws)
        scale = self.likelihood.scale.title
        return linear_credibility(self._factor(draws, width), self.groups.mean, centre, scale)

    def _population(self, draws: Draws, own: bool = True) -> tuple[Array, Array]:
        centre, width = draws["mean"][:, None], draws["between"][:, None]
        if not (own and self.own.given.any()):
            return centre, width
        mean = self.own.mean - self.skew * draws.get("sigma", np.zeros(1)) ** 2
        return np.where(self.own.given, mean, centre), np.where(self.own.given, self.own.sd, width)

    def _factor(self, draws: Draws, width: Array) -> Array:
        p = self.group_parameters(draws, slice(None))
        between = self.groups.weight * width**2
        return between / (between + self.likelihood.conditional_dispersion(p))

    def plain(self) -> list[str]:
        """With every group's mean sampled."""
        noise = np.median(self.spreads.rough if self.spreads else self.known) ** 2 / np.median(
            self.groups.weight
        )
        ample = ", ample=True" * int(self.groups.mean[self.groups.seen].var() > 2 * noise)
        skew = f" - sigma**2 * {by_group(self.observations.labels, self.skew * self.own.given, 0)}"
        return [
            *(prior.plain() for prior in self.priors.values()),
            *(self.spreads.plain(self.observations) if self.spreads else []),
            f'eta = mean + pooled("effects", len(cells), between{ample})',
            *self.own.plain(self.observations, skew * self.likelihood.scale.log),
            "long_run = eta",
            *self.likelihood.plain(self.observations),
        ]

    def describe(self) -> Description:
        """The population and its conditional posterior."""
        error = r"\sigma_j^2 / W_j" if self.spreads else "1 / W_j"
        population = Description(
            statistics=(
                r"W_j = \sum_i w_{ij}, \quad \bar y_j = \sum_i w_{ij} y_{ij} / W_j, "
                r"\quad S_j = \sum_i w_{ij} (y_{ij} - \bar y_j)^2",
            ),
            population=(r"\eta_j \sim \text{Normal}(\alpha,\ \kappa)",),
            posterior=(
                rf"Z_j = \frac{{\kappa^2}}{{\kappa^2 + {error}}}",
                r"\eta_j \mid \text{rest} \sim \text{Normal}\left("
                r"Z_j \bar y_j + (1 - Z_j) \alpha,"
                r"\ \kappa \sqrt{1 - Z_j}\right)",
            ),
            symbols={
                r"\eta_j": "the mean of group j on the model’s scale",
                "W_j": "the volume of group j",
                "Z_j": "the credibility of group j: the weight on its own average",
            },
            assumptions=("The group means are independent draws from one normal population.",),
            method=(
                "The group means are integrated out of the sampler’s target, and each is then "
                "drawn from its exact conditional distribution.",
            ),
        )
        spreads = self.spreads.description if self.spreads else Description()
        extra = spreads + self.own.describe()
        return self.likelihood.describe(self.observations) + population + extra

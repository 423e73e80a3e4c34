"""The article's normal-inverse-gamma model, in which a0 fixes the amount of pooling."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition
from shoal.models.description import Credibility, Description, linear_credibility
from shoal.models.families.normal import Normal
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Forms, Hyperpriors, Prior, default, prior_inputs
from shoal.models.scales import Scale
from shoal.spec import ModelSettings


def conjugate(data: Any, forms: Forms) -> None:
    """The data given the two hyperparameters: each group's mean and variance integrate out."""
    import pymc as pm

    priors = Hyperpriors(data, forms)
    mu_h, sigma_h = priors.declare("mean"), priors.declare("spread")
    a0, b0, n = data.a0, data.b0, data.n
    squares = b0 * sigma_h**2 + data.squares + a0 * n / (a0 + n) * (data.average - mu_h) ** 2
    groups = b0 * pm.math.log(sigma_h) - (b0 + n) / 2 * pm.math.log(squares)
    pm.Potential("groups", groups.sum())


class Conjugate(Model):
    """Its priors are the article's, and do not scale with the data."""

    def __init__(self, observations: Observations, settings: ModelSettings) -> None:
        scale = Scale(settings.transform == "log", settings.shift)
        super().__init__(observations, settings, Normal(scale=scale))
        self.groups = observations.with_y(scale.forward(observations.y)).moments
        given = settings.priors
        self.a0, self.b0, size = given.a0 or 6.0, given.b0 or 6.0, given.A or 1.0
        self.constants = {"a0": self.a0, "b0": self.b0, "A": size}
        for name, symbol, meaning, distribution in (
            ("mean", r"\mu_H", "the overall mean", default("normal", 5, 1000)),
            (
                "spread",
                r"\sigma_H",
                "the typical spread within a group",
                default("half-cauchy", size),
            ),
        ):
            self.add_prior(
                Prior(name, symbol, meaning, distribution, 0, basis="fixed by the family")
            )

    def definition(self) -> ModelDefinition:
        """The marginal model."""
        groups = self.groups
        data, forms = prior_inputs(self.priors)
        data |= {"a0": self.a0, "b0": self.b0, "n": groups.weight}
        data |= {"average": groups.mean, "squares": groups.squares}
        centre = max(groups.overall, groups.total_sd / 100)
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {
            "mean": (np.log(centre), min(groups.total_sd / centre / 4, 0.5)),
            "spread": (np.log(groups.total_sd / 2), 0.3),
        }
        return ModelDefinition(conjugate, data, start, {"forms": forms})

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """Draw each group's variance, then its mean."""
        return self._draw(sampled, rng, self.groups.weight, self.groups.mean, self.groups.squares)

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """The same, for groups with no data."""
        return self._draw(hyper, rng, *np.zeros((3, size or self.observations.n_groups)))

    def _draw(
        self, hyper: Draws, rng: np.random.Generator, n: Array, average: Array, squares: Array
    ) -> Draws:
        mu_h, sigma_h, a0, b0 = hyper["mean"][:, None], hyper["spread"][:, None], self.a0, self.b0
        total = b0 * sigma_h**2 + squares + a0 * n / (a0 + n) * (average - mu_h) ** 2
        sigma = np.sqrt(total / rng.chisquare(b0 + n, total.shape).clip(min=1e-100))
        location = rng.normal((n * average + a0 * mu_h) / (a0 + n), sigma / np.sqrt(a0 + n))
        return hyper | {"location": location, "sigma": sigma}

    def credibility(self, draws: Draws) -> Credibility:
        """Fixed by each group's size."""
        n, scale = self.groups.weight, self.likelihood.scale
        factor = (n / (n + self.a0))[None]
        return linear_credibility(factor, self.groups.mean, draws["mean"][:, None], scale.title)

    def plain(self) -> list[str]:
        """With every group's mean and precision sampled, as in the article."""
        return [
            *(prior.plain() for prior in self.priors.values()),
            f"a0, b0 = {self.a0!r}, {self.b0!r}",
            'sigma = pm.Gamma("precision", b0 / 2, b0 * spread**2 / 2, shape=len(cells)) ** -0.5',
            'eta = long_run = pm.Normal("eta", mean, sigma / np.sqrt(a0))',
            *self.likelihood.plain(self.observations),
        ]

    def describe(self) -> Description:
        """The conjugate prior and its update."""
        return self.likelihood.describe(self.observations) + Description(
            statistics=(
                r"n_j, \quad \bar y_j = \frac{1}{n_j} \sum_i y_{ij}, \quad "
                r"s_j^2 = \frac{1}{n_j - 1} \sum_i (y_{ij} - \bar y_j)^2",
                r"L(\eta_j, \sigma_j^2) \propto (\sigma_j^2)^{-n_j / 2} \exp\left(-\frac{(n_j - 1)"
                r" s_j^2 + n_j (\bar y_j - \eta_j)^2}{2 \sigma_j^2}\right)",
            ),
            population=(
                r"\eta_j \mid \sigma_j \sim \text{Normal}(\mu_H,\ \sigma_j / \sqrt{a_0}), "
                rf"\quad a_0 = {self.a0:g}",
                r"1 / \sigma_j^2 \sim \text{Gamma}(b_0 / 2,\ b_0 \sigma_H^2 / 2), "
                rf"\quad b_0 = {self.b0:g}",
            ),
            posterior=(
                r"a_n = a_0 + n_j, \quad b_n = b_0 + n_j, \quad Z_j = n_j / a_n, \quad "
                r"\mu_n = Z_j \bar y_j + (1 - Z_j) \mu_H",
                r"b_n \sigma_n^2 = (n_j - 1) s_j^2 + b_0 \sigma_H^2 + "
                r"\frac{a_0 n_j}{a_n} (\bar y_j - \mu_H)^2",
                r"1 / \sigma_j^2 \mid \text{rest} \sim \text{Gamma}(b_n / 2,\ b_n \sigma_n^2 / 2)",
                r"\eta_j \mid \text{rest} \sim \text{Normal}(\mu_n,\ \sigma_j / \sqrt{a_n})",
            ),
            symbols={
                r"\eta_j": "the mean of group j on the model’s scale",
                r"n_j, \bar y_j, s_j^2": "the size, average and variance of group j’s rows",
                "a_0": "how many rows the prior on a group’s mean is worth",
                "b_0": "how many rows the prior on a group’s variance is worth",
                r"a_n, b_n, \mu_n, \sigma_n": "the prior’s settings, updated by the group’s data",
                "Z_j": "the credibility of group j: the weight on its own average",
            },
            assumptions=(
                f"The amount of pooling is fixed, not learned: the prior counts as {self.a0:g} "
                "rows in every group.",
                "The overall mean is positive. The group means are not truncated at zero, which "
                "matters only if one lies near zero on the model’s scale.",
            ),
            limits=(
                f"The spread between groups is forced to be {self.a0**-0.5:.2f} times the spread "
                "within them. A group far from the rest is pulled in, and its variance inflated.",
            ),
            method=(
                "The prior is fully conjugate, so the groups’ means and variances are integrated "
                "out of the sampler’s target and then drawn from their exact conditionals.",
            ),
        )


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    if observations.weighted:
        return "The conjugate family counts rows, and takes no weights. Use family: lognormal."
    return None


FAMILY = Family(
    "conjugate",
    "conjugate",
    ("mean", "severity"),
    Conjugate,
    transforms=("log", "identity"),
    structured=False,
    takes=(),
    objection=_objection,
    nearest="lognormal",
)

"""Normal rows, with learned spreads or known standard errors."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood, Spread, row_symbols
from shoal.models.model import Family, Model
from shoal.models.moments import moments
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.scales import Scale, exp
from shoal.models.structure.normal_means import NormalMeans
from shoal.models.structure.regression import simplest
from shoal.spec import ModelSettings


class Normal(Likelihood):
    """Normal on the likelihood's scale, so lognormal under a log."""

    spread: ClassVar[Spread] = "by group"

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A normal."""
        return stats.norm(p["location"], np.sqrt(self.conditional_dispersion(p) / weight))

    def mean(self, weight: Array, p: Draws) -> Array:
        """Under a log, half the variance joins the location."""
        if not self.scale.log:
            return p["location"]
        return self.scale.back(p["location"] + p["sigma"] ** 2 / weight / 2)

    def variance(self, weight: Array, p: Draws) -> Array | None:
        """The normal's or the lognormal's."""
        if not self.scale.log:
            return super().variance(weight, p)
        variance = p["sigma"] ** 2 / weight
        return np.expm1(variance.clip(max=230)) * exp(2 * p["location"] + variance)

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Each cell's size, volume, mean and sum of squares."""
        cells = moments(self.scale.forward(observations.y), observations.weight, cell, size)
        return {"n": cells.n * 1.0, "w": cells.weight, "y": cells.mean, "squares": cells.squares}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Normal rows, through their cells' sufficient statistics."""
        import pymc as pm

        sigma = 1.0 if sigma is None else sigma
        squares = data.squares + data.w * (data.y - eta) ** 2
        pm.Potential("rows", -(data.n * pm.math.log(sigma) + squares / sigma**2 / 2).sum())

    def plain(self, observations: Observations) -> list[str]:
        """Normal rows."""
        sd = "sigma[cell] / np.sqrt(w)" if self.spread != "none" else "w**-0.5"
        rows = f'pm.Normal("rows", eta[cell], {sd}, observed={self.scale.plain})'
        return [rows, f"m = {self.plain_mean(observations, 'long_run')}"]

    def plain_mean(self, observations: Observations, location: str) -> str:
        """`mean` in plain PyMC, for a row of its cell's average weight."""
        if not self.scale.log:
            return location
        rows = "np.bincount(cell, None, len(cells)).clip(1)"
        per = f" / np.where(volume > 0, volume / {rows}, w.mean())"
        return self.scale.plain_back(f"{location} + sigma**2 / 2{per * observations.weighted}")

    def describe(self, observations: Observations) -> Description:
        """The likelihood and, under a log, the way back."""
        sd = r"\sigma_j / \sqrt{w_{ij}}" if observations.weighted else r"\sigma_j"
        common = Description(
            likelihood=(rf"y_{{ij}} = {self.scale.latex} \sim \text{{Normal}}(\eta_j,\ {sd})",),
            symbols=row_symbols(observations)
            | {r"\sigma_j": "the standard deviation within group j"},
        )
        if not self.scale.log:
            return common + Description(
                expected=(r"m_j = \eta_j, \quad v_j = \sigma_j^2",),
                symbols={"m_j, v_j": "the mean and variance of group j"},
                assumptions=("Rows are independent and normal within each group.",),
                limits=("The model allows values of either sign, and has light tails.",),
            )
        variance = r"\sigma_j^2 / \bar w_j" if observations.weighted else r"\sigma_j^2"
        half = r"\sigma_j^2 / (2 \bar w_j)" if observations.weighted else r"\sigma_j^2 / 2"
        return common + Description(
            expected=(
                rf"m_j = e^{{\eta_j + {half}}}{self.scale.unshift}",
                rf"v_j = \left(e^{{{variance}}} - 1\right) e^{{2 \eta_j + {variance}}}",
            ),
            symbols={"m_j, v_j": "the mean and variance of group j on the data’s scale"}
            | ({r"\bar w_j": "the average weight in group j"} if observations.weighted else {}),
            assumptions=(f"Rows are independent, and {self.scale} is normal within each group.",),
            limits=(
                "The expected value depends on the spread as well as the location, so it is "
                "wrong where the logs are not normal.",
                "The expected value has no posterior mean, so its posterior median is reported.",
            ),
        )


class KnownErrors(Normal):
    """Each row's weight is its known precision."""

    spread = "none"

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        return Description(
            likelihood=(
                r"y_{ij} \sim \text{Normal}(\eta_j,\ s_{ij}), \quad w_{ij} = 1 / s_{ij}^2",
            ),
            expected=(r"m_j = \eta_j",),
            symbols={"y_{ij}": "row i of group j", "s_{ij}": "its standard error, as given"},
            assumptions=("Each value is unbiased and normal, with exactly the stated error.",),
            limits=(
                "Standard errors that are themselves estimates make the intervals too narrow.",
            ),
        )


def build(observations: Observations, settings: ModelSettings) -> Model:
    """Integrate the group means out where there is one factor alone."""
    scale = Scale(settings.transform == "log", settings.shift)
    likelihood = KnownErrors() if observations.kind == "known-se" else Normal(scale=scale)
    return simplest(observations, settings, likelihood, NormalMeans)


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    if observations.kind == "known-se" and settings.transform == "log":
        return "Standard errors belong to the values as given. Remove the transform."
    return None


FAMILY = Family(
    "normal",
    "normal",
    ("mean", "severity", "pure-premium", "known-se"),
    build,
    transforms=("identity", "log"),
    objection=_objection,
    implied=lambda observations, settings: observations.kind == "known-se",
    routine=True,
)

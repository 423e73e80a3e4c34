"""Gamma rows, with a coefficient of variation learned per group."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood, distinct, row_symbols
from shoal.models.model import Family, Model
from shoal.models.moments import moments, ratio
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.scales import LOG
from shoal.models.structure.regression import Regression
from shoal.spec import ModelSettings


class Gamma(Likelihood):
    """`sigma` is the coefficient of variation of a row of unit weight."""

    spread = "by group"

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A gamma."""
        shape = weight / p["sigma"] ** 2
        return stats.gamma(shape, scale=self.mean(weight, p) / shape)

    def simulate(self, rng: np.random.Generator, weight: Array, p: Draws) -> Array:
        """A tiny shape can round a draw to zero, which a gamma never gives."""
        return super().simulate(rng, weight, p).clip(min=1e-200)

    def variance_function(self, mean: Array) -> Array:
        """The square of the mean."""
        return mean**2

    def squares(self, observations: Observations, centre: Array, df: Array) -> Array:
        """From the deviance, by Minka's (2002) approximation to the likeliest shape."""
        relative, weight = observations.y / centre, observations.moments.row_weight
        half = np.bincount(
            observations.group, observations.weight * (relative - 1 - np.log(relative)), len(df)
        )
        s = ratio(half, df * weight).clip(min=0)
        return df * weight * 12 * s / (3 - s + np.sqrt((s - 3) ** 2 + 24 * s))

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Each cell's volume, mean and mean log; and how often each weight occurs in it."""
        cells = moments(observations.y, observations.weight, cell, size)
        logs = moments(np.log(observations.y), observations.weight, cell, size)
        sums = {"volume": cells.weight, "y": cells.mean, "log_y": logs.mean}
        return {**sums, **distinct(cell=cell, w=observations.weight)}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Gamma rows, through their cells' sufficient statistics."""
        import pymc as pm
        import pytensor.tensor as pt

        kernel = data.volume / sigma**2 * (data.log_y - eta - data.y * pt.exp(-eta))
        shape = data.w / sigma[data.cell] ** 2
        constant = data.repeats * (shape * pt.log(shape) - pt.gammaln(shape))
        pm.Potential("rows", kernel.sum() + constant.sum())

    def plain(self, observations: Observations) -> list[str]:
        """Gamma rows."""
        return [
            "shape = w / sigma[cell] ** 2",
            'pm.Gamma("rows", alpha=shape, beta=shape / pt.exp(eta)[cell], observed=x)',
            "m = pt.exp(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        shape = r"w_{ij} / \sigma_j^2" if observations.weighted else r"1 / \sigma_j^2"
        return Description(
            likelihood=(
                rf"x_{{ij}} \sim \text{{Gamma}}(\text{{shape}} = {shape},\ \text{{mean}} = m_j)",
            ),
            statistics=(
                r"\sum_i w_{ij}, \quad \sum_i w_{ij} x_{ij}, \quad \sum_i w_{ij} \ln x_{ij}",
            ),
            expected=(r"m_j = e^{\eta_j}, \quad v_j = \sigma_j^2 m_j^2",),
            symbols=row_symbols(observations)
            | {
                r"\sigma_j": "the coefficient of variation within group j",
                "m_j, v_j": "the mean and variance of group j",
            },
            assumptions=("Rows are independent and gamma-distributed within each group.",),
            limits=("The gamma’s tail is light: heavier tails make the intervals too narrow.",),
        )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    return Regression(observations, settings, Gamma(LOG))


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    if not (bad := observations.y <= 0).any():
        return None
    fix = "Leave such rows out with --exclude nonpositive, or use family: means, which holds them"
    if observations.kind == "pure-premium":
        fix = "Exposure with no loss must count, so use family: means"
    return f"The gamma family needs values above 0, which {observations.cite(bad)} not. {fix}."


FAMILY = Family(
    "gamma",
    "gamma",
    ("mean", "severity", "pure-premium"),
    _build,
    objection=_objection,
    routine=True,
)

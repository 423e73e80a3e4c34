"""Counts whose rate varies from row to row within a group."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.inference.elementary import log1p
from shoal.models.description import Description
from shoal.models.families.poisson import LARGEST_COUNT, SYMBOLS, Poisson
from shoal.models.likelihood import distinct
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.quadrature import tallied
from shoal.models.scales import LOG
from shoal.models.structure.regression import Regression
from shoal.spec import ModelSettings

LOG_WIDTH = 1.0
"""The width of the bins of log exposure, or of log counts, in `quadrature.gauss_points`."""
LEAST_VARIANCE = 1e-8
"""Added to σ². For a smaller σ², differences of log-gamma functions of 1/σ² are mostly rounding
error, which makes false peaks in the density that trap a chain."""


class NegativeBinomial(Poisson):
    """`sigma` is the coefficient of variation of the rows' own rates."""

    spread = "shared"

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A negative binomial."""
        size = p["sigma"].clip(1e-6, 1e2) ** -2
        count = (weight * self.mean(weight, p)).clip(1e-12, LARGEST_COUNT / 1e4)
        return stats.nbinom(size, size / (size + count))

    def variance(self, weight: Array, p: Draws) -> Array:
        """The Poisson's, and that of the row's rate."""
        mean = self.mean(weight, p)
        return mean / weight + (p["sigma"] * mean) ** 2

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Points for the exposures of each count in each cell, and how often each count occurs."""
        count = np.rint(observations.y * observations.weight)
        tally = {f"tally_{name}": values for name, values in distinct(count=count).items()}
        totals = {"total": np.bincount(cell, count, size)}
        rows, logs = tallied(np.log(observations.weight), LOG_WIDTH, cell=cell, count=count)
        return tally | totals | rows | {"w": np.exp(logs)}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Negative binomial counts."""
        import pymc as pm
        import pytensor.tensor as pt

        size = 1 / (sigma[0] ** 2 + LEAST_VARIANCE)
        odds = data.w * (pt.exp(eta) / size)[data.cell]
        rows = data.repeats * (data.count + size) * log1p(odds)
        cells = data.total * (eta - pt.log(size))
        counts = data.tally_repeats * (pt.gammaln(data.tally_count + size) - pt.gammaln(size))
        pm.Potential("rows", cells.sum() - rows.sum() + counts.sum())

    def plain(self, observations: Observations) -> list[str]:
        """Negative binomial counts."""
        arguments = "mu=w * pt.exp(eta)[cell], alpha=sigma[cell] ** -2"
        return [
            f'pm.NegativeBinomial("rows", {arguments}, observed=np.rint(x * w))',
            "m = pt.exp(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        return Description(
            likelihood=(
                r"N_{ij} \sim \text{Poisson}(w_{ij} m_j g_{ij}), \quad "
                r"g_{ij} \sim \text{Gamma}(1 / \sigma_j^2,\ 1 / \sigma_j^2)",
            ),
            expected=(r"m_j = e^{\eta_j}",),
            symbols=SYMBOLS
            | {
                "g_{ij}": "the row’s own multiplier, which is integrated out",
                r"\sigma_j": "the coefficient of variation of the multipliers",
            },
            assumptions=("Rows differ in rate, independently and whatever their exposure.",),
            limits=(
                "Large rows count for little more than small ones, so fitted totals need not "
                "balance actual totals.",
            ),
        )


def needs_several_rows(observations: Observations, settings: ModelSettings) -> str | None:
    """Variation between rows cannot be told from variation between groups of one row."""
    if observations.moments.df.any():
        return None
    nearest = "poisson" if observations.kind == "frequency" else "binomial"
    return (
        f"The {settings.family} family measures how rows vary within a group, and every group "
        f"here has one row. Use family: {nearest}."
    )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    return Regression(observations, settings, NegativeBinomial(LOG))


FAMILY = Family(
    "negative-binomial",
    "negative binomial",
    ("frequency",),
    _build,
    objection=needs_several_rows,
    nearest="poisson",
)

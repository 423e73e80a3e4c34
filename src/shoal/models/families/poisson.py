"""Poisson counts per unit of exposure."""

from typing import Any

from scipy import stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.scales import LOG
from shoal.models.structure.gamma_rates import GammaRates
from shoal.models.structure.regression import simplest
from shoal.spec import ModelSettings

LARGEST_COUNT = 1e14
"""Simulated means are held below this, where the random number generators give out."""
SYMBOLS = {
    "N_{ij}": "the count in row i of group j",
    "w_{ij}": "its exposure",
    "m_j": "the expected count per unit of exposure in group j",
}


class Poisson(Likelihood):
    """The row's count is Poisson, in proportion to its exposure."""

    discrete = True

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A Poisson."""
        return stats.poisson((weight * self.mean(weight, p)).clip(max=LARGEST_COUNT))

    def variance_function(self, mean: Array) -> Array:
        """The mean."""
        return mean

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Poisson counts, through their cells' totals."""
        import pymc as pm

        pm.Potential("rows", (data.volume * (data.y * eta - pm.math.exp(eta))).sum())

    def plain(self, observations: Observations) -> list[str]:
        """The cells' totals, which against a tariff are as good as the rows."""
        return [
            "events = np.bincount(cell, x * w, len(cells)).round()",
            'pm.Poisson("events", volume * pt.exp(eta), observed=events)',
            "m = pt.exp(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        return Description(
            likelihood=(r"N_{ij} \sim \text{Poisson}(w_{ij} m_j), \quad x_{ij} = N_{ij} / w_{ij}",),
            expected=(r"m_j = e^{\eta_j}",),
            symbols=SYMBOLS,
            assumptions=(
                "Events occur independently, at one rate within a group, in proportion to "
                "exposure.",
            ),
            limits=("Events that cluster, or rows that differ, make the intervals too narrow.",),
        )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    if observations.simple and (settings.priors.shape or settings.priors.rate):
        return GammaRates(observations, settings, Poisson(LOG))
    return simplest(observations, settings, Poisson(LOG), GammaRates)


FAMILY = Family(
    "poisson",
    "Poisson",
    ("frequency",),
    _build,
    takes=("group prior", "expected"),
    implied=lambda observations, settings: bool(settings.priors.shape or settings.priors.rate),
    routine=True,
)

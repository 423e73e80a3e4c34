"""Events in trials, with a logit or probit link."""

from typing import Any

import numpy as np
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.scales import LOGIT, PROBIT
from shoal.models.structure.regression import Regression
from shoal.spec import ModelSettings

LINKS = {"logit": LOGIT, "probit": PROBIT}
SYMBOLS = {
    "N_{ij}": "the events in row i of group j",
    "w_{ij}": "its trials",
    "m_j": "the probability of an event in group j",
}


def log_probabilities(eta: Any, link: str) -> tuple[Any, Any]:
    """The log probability of an event, and of none."""
    import pymc as pm
    import pytensor.tensor as pt

    if link == "probit":
        return pm.logcdf(pm.Normal.dist(), eta), pm.logcdf(pm.Normal.dist(), -eta)
    return -pt.softplus(-eta), -pt.softplus(eta)


class Binomial(Likelihood):
    """The row's count is binomial in its trials."""

    discrete = True
    widest_block = 0.25

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A binomial."""
        return stats.binom(np.rint(weight).astype(int), self.mean(weight, p))

    def variance_function(self, mean: Array) -> Array:
        """That of one trial."""
        return mean * (1 - mean)

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Binomial counts, through their cells' totals."""
        import pymc as pm

        event, none = log_probabilities(eta, link)
        pm.Potential("rows", (data.volume * (data.y * event + (1 - data.y) * none)).sum())

    def plain(self, observations: Observations) -> list[str]:
        """The cells' totals."""
        inverse = self.link.plain_inverse
        return [
            "events = np.bincount(cell, x * w, len(cells)).round()",
            f'pm.Binomial("events", volume.round(), {inverse}(eta), observed=events)',
            f"m = {inverse}(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        return Description(
            likelihood=(r"N_{ij} \sim \text{Binomial}(w_{ij},\ m_j)",),
            statistics=(r"\sum_i N_{ij}, \quad \sum_i w_{ij}",),
            expected=(f"m_j = {self.link.latex}",),
            symbols=SYMBOLS,
            assumptions=("Trials are independent, with one probability within a group.",),
            limits=("Trials that move together make the intervals too narrow.",),
        )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    return Regression(observations, settings, Binomial(LINKS[settings.link]))


FAMILY = Family(
    "binomial",
    "binomial",
    ("proportion",),
    _build,
    takes=("group prior", "link"),
    routine=True,
)

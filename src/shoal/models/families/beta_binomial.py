"""Events in trials whose probability varies from row to row within a group."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from shoal.arrays import Array, Draws
from shoal.inference.elementary import log_gamma
from shoal.models.description import Description
from shoal.models.families.binomial import LINKS, SYMBOLS, Binomial, log_probabilities
from shoal.models.families.negative_binomial import LEAST_VARIANCE, LOG_WIDTH, needs_several_rows
from shoal.models.likelihood import distinct
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.quadrature import tallied
from shoal.models.structure.regression import Regression
from shoal.spec import ModelSettings

_TERMS_AT_ONCE = 2_000_000
"""Probabilities that are summed in one array, which then takes 16 MB."""


class BetaBinomial(Binomial):
    """The rows' own probabilities are beta, with concentration `sigma ** -2`."""

    spread = "shared"

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A beta-binomial."""
        mean, size = self.mean(weight, p), p["sigma"] ** -2
        return stats.betabinom(np.rint(weight).astype(int), size * mean, size * (1 - mean))

    def cdf(self, y: Array, weight: Array, p: Draws) -> tuple[Array, Array]:
        """Sum the probabilities upward from zero, for many rows at once. SciPy takes one at a time.

        P(k + 1) / P(k) = (n − k)(a + k) / ((k + 1)(b + n − k − 1)), for n trials and a beta(a, b).
        """
        count, trials, mean = np.rint(y * weight), np.rint(weight), self.mean(weight, p)
        shapes = (p["sigma"] ** -2 * share for share in (mean, 1 - mean))
        a, b = (np.broadcast_to(shape, mean.shape)[..., None] for shape in shapes)
        below, own = np.empty((2, *mean.shape))
        for value in np.unique(count):
            alike, k = np.flatnonzero(count == value), np.arange(value)
            pieces = min(len(alike), 1 + int(len(mean) * len(alike) * value) // _TERMS_AT_ONCE)
            for rows in np.array_split(alike, pieces):
                n, x, z = trials[rows, None], a[:, rows], b[:, rows]
                steps = np.log((n - k) * (x + k) / ((k + 1) * (z + (n - k - 1))))
                zero = special.betaln(x, z + n) - special.betaln(x, z)
                chances = np.exp(np.concatenate([zero, steps], axis=-1).cumsum(axis=-1))
                below[:, rows], own[:, rows] = chances[..., :-1].sum(axis=-1), chances[..., -1]
        return below.clip(max=1), (below + own).clip(max=1)

    def variance(self, weight: Array, p: Draws) -> Array:
        """The binomial's, inflated by the correlation between a row's trials."""
        correlation = 1 / (1 + p["sigma"] ** -2)
        binomial = self.variance_function(self.mean(weight, p)) / weight
        return binomial * (1 + (weight - 1) * correlation)

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Points for the numbers of events and of non-events, and a tally of the trials."""
        count = np.rint(observations.y * observations.weight)

        def points(n: Array, cell: Array) -> dict[str, Array]:
            rows, logs = tallied(np.log(n[n > 0]), LOG_WIDTH, cell=cell[n > 0])
            return rows | {"n": np.exp(logs)}

        tallies: dict[str, dict[str, Any]] = {
            "hit": points(count, cell),
            "miss": points(np.rint(observations.weight) - count, cell),
            "trial": distinct(n=observations.weight),
        }
        return {f"{side}_{k}": v for side, tally in tallies.items() for k, v in tally.items()}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Beta-binomial counts: a ratio of rising factorials."""
        import pymc as pm
        import pytensor.tensor as pt

        def rising(start: Any, cell: Any, n: Any, repeats: Any) -> Any:
            return (repeats * (log_gamma(start[cell] + n) - log_gamma(start)[cell])).sum()

        size = 1 / (sigma**2 + LEAST_VARIANCE)
        a, b = (pt.exp(side) * size for side in log_probabilities(eta, link))
        hits = rising(a, data.hit_cell, data.hit_n, data.hit_repeats)
        misses = rising(b, data.miss_cell, data.miss_n, data.miss_repeats)
        trials = rising(size[:1], 0, data.trial_n, data.trial_repeats)
        pm.Potential("rows", hits + misses - trials)

    def plain(self, observations: Observations) -> list[str]:
        """Beta-binomial counts."""
        return [
            f"p, size = {self.link.plain_inverse}(eta)[cell], sigma[cell] ** -2",
            "alpha, beta = p * size, (1 - p) * size",
            'pm.BetaBinomial("rows", n=w.round(), alpha=alpha, beta=beta, observed=np.rint(x * w))',
            f"m = {self.link.plain_inverse}(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood."""
        return Description(
            likelihood=(
                r"N_{ij} \sim \text{Binomial}(w_{ij},\ p_{ij}), \quad "
                r"p_{ij} \sim \text{Beta}(m_j / \sigma_j^2,\ (1 - m_j) / \sigma_j^2)",
            ),
            expected=(f"m_j = {self.link.latex}",),
            symbols=SYMBOLS
            | {
                "p_{ij}": "the row’s own probability, which is integrated out",
                r"\sigma_j": "how much those probabilities vary",
            },
            assumptions=("Rows differ in probability, independently and whatever their size.",),
            limits=("Fitted totals need not balance actual totals where rows differ in size.",),
        )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    return Regression(observations, settings, BetaBinomial(LINKS[settings.link]))


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    if not observations.weighted:
        return "Rows of one trial cannot show overdispersion. Use family: binomial."
    return needs_several_rows(observations, settings)


FAMILY = Family(
    "beta-binomial",
    "beta-binomial",
    ("proportion",),
    _build,
    takes=("group prior", "link"),
    objection=_objection,
    nearest="binomial",
)

"""The safe model: it claims a mean and a variance for each row, and no distribution.

The quasi-likelihood (Wedderburn 1974) is the Poisson's for values that cannot be negative, the
binomial's for proportions and the normal's otherwise, each divided by a measured dispersion.
"""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.dispersion import (
    Dispersion,
    measure_dispersion,
    quasi_link,
    quasi_variance,
    repeats_an_amount,
)
from shoal.models.families.binomial import Binomial
from shoal.models.families.poisson import Poisson
from shoal.models.law import Law, row_symbols
from shoal.models.model import Family, Model
from shoal.models.moments import BALANCE, moments
from shoal.models.priors import Hyperpriors
from shoal.models.sample import Sample
from shoal.models.structure.effects import Effects
from shoal.models.structure.gamma_rates import GammaRates
from shoal.models.structure.normal_means import NormalMeans
from shoal.spec import ModelSettings

_STEPS = 3
_WELL_MEASURED = 5
_MOVABLE = 0.05
"""The largest gap in the totals that is closed by moving the complement."""


@dataclass(frozen=True, eq=False)
class Quasi(Law):
    """A row's variance is `sigma² × relative × variance_function(mean) / weight`."""

    measured: Dispersion = field(kw_only=True)
    extras = ("relative",)
    distributional = False

    def variance_function(self, mean: Array) -> Array:
        """That of the quasi-likelihood."""
        return quasi_variance(self.link, mean)

    def dispersion(self) -> Array:
        """Per cell."""
        return self.measured.by_cell

    def widening(self, credibility: Array) -> Array | None:
        """Damping sets the weights, but the error of a group's own average stays as measured."""
        if (self.measured.understated == 1).all():
            return None
        return 1 + credibility * (self.measured.understated - 1)

    def conditional_dispersion(self, p: Draws) -> Array:
        """Per group, in each draw."""
        return p["sigma"] ** 2 * p["relative"]

    def fixed(self, group: Array | slice) -> Draws:
        """Each group's measured dispersion."""
        return {"relative": self.measured.by_group[group]}

    def complete(self, draws: Draws, sample: Sample, rng: np.random.Generator) -> Draws:
        """The dispersion is an estimate, so a common factor on it varies from draw to draw."""
        df, n = self.measured.df, len(next(iter(draws.values())))
        return {"sigma": np.sqrt(df / rng.chisquare(df, n))}

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A stand-in with the right mean, variance and range."""
        mean, unit = self.mean(weight, p), self.conditional_dispersion(p) / weight
        if self.link.name == "identity":
            return stats.norm(mean, np.sqrt(unit))
        if self.link.name == "log":
            return stats.gamma(mean / unit, scale=unit)
        size = (1 / unit - 1).clip(min=0.01)
        return stats.beta(size * mean, size * (1 - mean))

    def log_density(self, y: Array, weight: Array, p: Draws) -> Array:
        """The quasi-likelihood: half the deviance, at the measured dispersion."""
        mean = self.mean(weight, p)
        if self.link.name == "identity":
            half = (y - mean) ** 2 / 2
        elif self.link.name == "log":
            half = special.xlogy(y, np.abs(y) / mean) - y + mean
        else:
            half = special.rel_entr(y, mean) + special.rel_entr(1 - y, 1 - mean)
        return -weight * half / p["relative"]

    def summarise(self, sample: Sample, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Each cell's average, and its volume over its dispersion."""
        cells = moments(sample.y, sample.weight, cell, size)
        return {"volume": cells.weight / self.dispersion(), "y": cells.mean}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """The quasi-likelihood of the cells' averages; `volume` is over the dispersion."""
        import pymc as pm

        if link == "identity":
            pm.Potential("rows", -(data.volume * (data.y - eta) ** 2).sum() / 2)
        else:
            (Poisson if link == "log" else Binomial).observe(data, eta, sigma, link, priors)

    def describe(self, sample: Sample) -> Description:
        """The two moments, and how the dispersion was measured."""
        shape = {"identity": "", "log": r"\, m_j"}.get(self.link.name, r"\, m_j (1 - m_j)")
        per = " / w_{ij}" if sample.weighted else ""
        return Description(
            likelihood=(
                r"\text{E}(x_{ij}) = m_j, \quad "
                rf"\text{{Var}}(x_{{ij}}) = \sigma_j^2{shape}{per}",
            ),
            expected=(f"m_j = {self.link.latex}",),
            symbols=row_symbols(sample)
            | {
                "m_j": "the expected value of group j",
                r"\sigma_j^2": "the dispersion of group j, measured from the residuals, which "
                "carries any trend with the mean",
            },
            assumptions=(
                "Rows are independent, with a finite variance. No distribution is assumed.",
                self.measured.summary,
            ),
            limits=(
                "The model estimates means only: it says nothing of quantiles or tails.",
                "Where a few very large values drive the variance, intervals for small groups "
                "are too narrow.",
            ),
            method=(
                "A quasi-likelihood stands in for the likelihood, with the dispersion measured "
                "before sampling.",
            ),
        )


def _build(sample: Sample, settings: ModelSettings, variation: float = 1.0) -> Model:
    link = quasi_link(sample, settings)
    law = Quasi(link, measured=measure_dispersion(sample.against_tariff(), link, variation))
    marginal = {"identity": NormalMeans, "log": GammaRates}.get(link.name, Effects)
    model = (marginal if sample.simple else Effects)(sample, settings, law)
    if sample.simple and not sample.counted:
        model.tied = repeats_an_amount(sample.moments)
    return model


def _rebalance(model: Model, estimate: Array) -> Model | None:
    """With one dispersion for all, totals balance; so damp the differences until the complement can
    close the gap. If that drags a well-measured group from its own average, step back."""
    assert isinstance(model.law, Quasi)
    sample, measured = model.sample, model.law.measured
    if model.balances or model.settings.priors.groups:
        return None
    step, groups = round(measured.variation * _STEPS), sample.moments
    if measured.damped.any() and not isinstance(model, Effects):
        pulled = np.abs(estimate - groups.mean) / model.tariff / measured.errors
        limit = -special.ndtri(0.001 / sample.n_groups)
        if (pulled[measured.damped & (groups.n >= _WELL_MEASURED)] > limit).any():
            return _with_moved_complement(_build(sample, model.settings, (step + 1) / _STEPS))
    gap = abs(groups.imbalance(estimate))
    if step == 0 or gap <= 0.75 * BALANCE:
        return None
    if gap <= _MOVABLE and not isinstance(model, Effects):
        return _with_moved_complement(model)
    return _build(sample, model.settings, (step - 1) / _STEPS)


def _with_moved_complement(model: Model) -> Model:
    moved = copy(model)
    moved.balances = True
    return moved


def _objection(sample: Sample, settings: ModelSettings) -> str | None:
    if sample.tariff is None or quasi_link(sample, settings).name == "log":
        return None
    return (
        "`expected` scales a tariff, so it needs a frequency or amounts whose group totals are "
        "not negative. Give a proportion's trials as --exposure, or remove --expected."
    )


FAMILY = Family(
    "means",
    "mean–variance",
    ("mean", "severity", "pure-premium", "frequency", "proportion"),
    _build,
    structured=True,
    takes=("group prior", "expected", "link"),
    objection=_objection,
    revise=_rebalance,
    safe=True,
    routine=True,
)

"""The default's likelihood: a quasi-likelihood (Wedderburn 1974) of each cell's weighted average.

It claims only that average's mean and variance. So a group with ample data is fitted at its own
average, whatever the shape of its rows and however their sizes differ.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.inference.elementary import exp, log1p
from shoal.models.description import Description
from shoal.models.families.beta_binomial import BetaBinomial
from shoal.models.families.binomial import Binomial
from shoal.models.families.gamma import Gamma
from shoal.models.families.means.variance import Variance
from shoal.models.families.negative_binomial import NegativeBinomial
from shoal.models.families.normal import Normal
from shoal.models.likelihood import Likelihood, row_symbols
from shoal.models.literals import by_group, number
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, latex_number

CEILING = 10
"""The prior fades out past this many times the largest cell's average. Under a log, a heavy-tailed
population would otherwise give a thin group no posterior mean."""
_LEAST_SHARE = 1e-4
"""The least share of a cell's variance that is taken as linear in the mean; its square is the least
quadratic share. They keep `knee` finite and above zero, so one formula serves every mix."""


def add_level_priors(data: Any, mean: Any) -> None:
    """Add two factors to the prior of the cells' means m, under a log link.

    The "ceiling", exp(−(m / ceiling)⁴), cuts off the far upper tail: see `CEILING`.

    The "tilt" divides the prior by a power of the expected total. Where the variance grows as m², a
    prior that is flat in ln m puts the total's posterior mean above the actual total, and this
    removes that bias (compare Firth 1993).
    """
    import pymc as pm

    pm.Potential("ceiling", -data.ceiling_share @ ((mean / data.ceiling) ** 2) ** 2)
    pm.Potential("tilt", -data.tilt * pm.math.log(data.tilt_share @ mean))


@dataclass(frozen=True, eq=False)
class MeanVariance(Likelihood):
    """The likelihood of amounts. Simulation and the checks need a whole distribution, and use a
    gamma, or for signed values a normal, with the fitted mean and variance."""

    fitted: Variance = field(kw_only=True)
    first_means: Array = field(kw_only=True, default_factory=lambda: np.zeros(0))
    """Each group's mean by the pilot fit, at which a proportion's variance is taken."""
    distributional = False
    heavy_populations = True

    def fixed(self, group: Array | slice) -> Draws:
        """Each group's variance multiplier s, which is estimated before sampling."""
        return {"multiplier": self.fitted.multiplier[group]}

    def variance(self, weight: Array, p: Draws) -> Array:
        """By the fitted formula."""
        return self.fitted.of_row(self.mean(weight, p), weight, p["multiplier"])

    def _stand_in(self, weight: Array, p: Draws) -> tuple[Likelihood, Draws]:
        spread = np.sqrt(self.variance(weight, p) * weight)
        if self.link.name == "identity":
            return Normal(), p | {"sigma": spread}
        return Gamma(self.link), p | {"sigma": spread / self.mean(weight, p)}

    def distribution(self, weight: Array, p: Draws) -> Any:
        """The distribution that has the fitted mean and variance."""
        likelihood, p = self._stand_in(weight, p)
        return likelihood.distribution(weight, p)

    def cdf(self, y: Array, weight: Array, p: Draws) -> tuple[Array, Array]:
        """The distribution function of `distribution`."""
        likelihood, p = self._stand_in(weight, p)
        return likelihood.cdf(y, weight, p)

    def log_density(self, y: Array, weight: Array, p: Draws) -> Array:
        """The quasi-likelihood, with the variance as it is at the draws' median."""
        mean = self.mean(weight, p)
        typical = {name: np.median(np.atleast_2d(x), axis=0) for name, x in p.items()}
        variance, centre = self.variance(weight, typical), self.mean(weight, typical)
        if self.link.name == "identity":
            return -((y - mean) ** 2) / variance / 2
        return -(centre**2) / variance * (y / mean - y / centre + np.log(mean / centre))

    def inputs(
        self, fitted: Array, information: Array, residual: Array, square_share: Array
    ) -> dict[str, ArrayLike]:
        """The data of `observe`, from each cell's state at the pilot fit."""
        slope = self.link.slope(self.link.forward(fitted))
        y, precision = fitted + slope * residual, ratio(information, slope**2)
        if self.link.name == "identity":
            return {"y": y, "volume": precision}
        if self.link.name != "log":
            return {"y": y, "volume": precision * fitted * (1 - fitted)}
        share = square_share.clip(_LEAST_SHARE**2, 1 - _LEAST_SHARE)
        volume = precision * fitted / (1 - share)
        return {"y": y.clip(min=0), "volume": volume, "knee": fitted * (1 - share) / share}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """The integral of (y − m) / V(m). Under a log, V(m) = m (1 + m / knee) / volume."""
        import pymc as pm

        if link == "identity":
            pm.Potential("cells", -(data.volume * (data.y - eta) ** 2).sum() / 2)
        elif link == "log":
            mean = exp(eta)
            cells = data.y * eta - (data.y + data.knee) * log1p(mean / data.knee)
            pm.Potential("cells", data.volume @ cells)
            add_level_priors(data, mean)
        else:
            Binomial.observe(data, eta, sigma, link, priors)

    def plain(self, observations: Observations) -> list[str]:
        """The variance of each cell's average, and the quasi-likelihood that it implies."""
        a, b, c = (number(part, 4) for part in self.fitted.parts)
        lines = [*self._plain_cells(observations), f"a, b, c = {a}, {b}, {c}"]
        if self.link.name == "identity":
            lines += [
                "variance = s * (b * total(w**2) / W**2 + c / W)",
                'pm.Normal("averages", eta[seen], np.sqrt(variance), observed=y)',
            ]
        elif self.link.name == "log":
            lines += [
                "# The average has variance A m + B m². Q is the integral of (y - m) over that.",
                f"A = ({'1 + ' * self.discrete}s * a) / W",
                "B = s * (b * total(w**2) / W**2 + c / W)",
                "mu = pt.exp(eta)[seen]",
                self._plain_integral(),
                'pm.Potential("quasi_likelihood", Q.sum())',
            ]
        else:
            slope = (
                "p * (1 - p)"
                if self.link.name == "logit"
                else "np.exp(-pm.math.probit(p).eval() ** 2 / 2) / 2.5066"
            )
            lines += [
                "# Each cell counts as fewer trials, as far as its rows are overdispersed.",
                f"p = {by_group(observations.labels, self.first_means, 0.5, 6)}[seen]  # Roughly.",
                f"extra = a * total(w - 1) + b * ({slope}) ** 2 / (p * (1 - p)) * total(w**2 - w)",
                f"trials, mu = W**2 / (W + s * extra), {self.link.plain_inverse}(eta)[seen]",
                "Q = trials * (y * pt.log(mu) + (1 - y) * pt.log1p(-mu))",
                'pm.Potential("quasi_likelihood", Q.sum())',
            ]
        return [
            *lines,
            f"m = {self.link.plain_inverse}(long_run)".replace("= (long_run)", "= long_run"),
        ]

    def _plain_cells(self, observations: Observations) -> list[str]:
        used = self.fitted.parts.any()
        multipliers = (
            by_group(observations.labels, self.fitted.multiplier, 1) + "[seen]" if used else "1"
        )
        return [
            "seen = np.unique(cell)",
            "total = lambda values: np.bincount(cell, values)[seen]",
            "W, y = total(w), total(w * x) / total(w)",
            "# The variance's numbers were fitted to these rows' squared residuals beforehand.",
            f"s = {multipliers}",
        ]

    def _plain_integral(self) -> str:
        a, b, c = self.fitted.parts
        if not (b or c):
            return "Q = (y * pt.log(mu) - mu) / A"
        if not (a or self.discrete):
            return "Q = -(y / mu + pt.log(mu)) / B"
        return "Q = -y / A * pt.log1p(A / (B * mu)) - pt.log1p(B * mu / A) / B"

    def describe(self, observations: Observations) -> Description:
        """The equations of the mean and the variance."""
        return Description(
            likelihood=(
                rf"\text{{E}}(x_{{ij}}) = m_j, \quad {self.variance_equation(observations)}",
            ),
            statistics=(r"\bar x_j = \sum_i w_{ij} x_{ij} \big/ \sum_i w_{ij}",),
            expected=(f"m_j = {self.link.latex}",),
            symbols=row_symbols(observations)
            | {
                "m_j": "the expected value of group j",
                "s_j": "the multiplier of group j’s variance, pooled over each factor’s levels",
            },
            assumptions=(
                "Given the terms, rows are independent, with a finite variance. The estimates "
                "assume no distribution.",
            ),
            limits=(
                ()
                if self.discrete
                else (
                    "The model estimates means only: it says nothing of quantiles or tails.",
                    "The data cannot show a tail that has not yet occurred, so with very heavy "
                    "tails the intervals of small groups are somewhat too narrow.",
                )
            ),
            method=(
                "The variance’s formula is fitted to the squared residuals, and raised to allow "
                "for its own uncertainty. The quasi-likelihood of each cell’s average then stands "
                "in for the likelihood.",
            ),
        )

    def variance_equation(self, observations: Observations) -> str:
        """The formula with its fitted numbers, leaving out the parts that are zero."""
        per = " / w_{ij}" if observations.weighted else ""
        linear, square = {
            "identity": ("", ""),
            "log": ("m_j", "m_j^2"),
        }.get(self.link.name, ("m_j (1 - m_j)", r"(\partial m_j / \partial \eta_j)^2"))
        a, b, c = self.fitted.parts
        parts = [(a, linear + per), (b, square), (c, square + per)]
        if not observations.weighted:
            parts = [(a, linear), (b + c, square)]
        extra = " + ".join(rf"{latex_number(k)}\, {what}" for k, what in parts if k > 0)
        extra = rf"s_j \left({extra}\right)" if extra else ""
        if extra and observations.kind == "proportion":
            extra += " (1 - 1 / w_{ij})"
        known = linear + per if self.discrete else ""
        return rf"\text{{Var}}(x_{{ij}}) = {' + '.join(filter(None, [known, extra]))}"


@dataclass(frozen=True, eq=False)
class Counts(MeanVariance):
    """Counts. A row is negative binomial, or beta-binomial, with the fitted variance."""

    discrete = True
    distributional = True

    def _stand_in(self, weight: Array, p: Draws) -> tuple[Likelihood, Draws]:
        mean, variance = self.mean(weight, p), self.variance(weight, p)
        if self.link.name == "log":
            spread = np.sqrt((variance - mean / weight).clip(min=0)) / mean
            return NegativeBinomial(self.link), p | {"sigma": spread}
        if not self.fitted.parts.any():
            return Binomial(self.link), p
        correlation = ratio(variance * weight / (mean * (1 - mean)) - 1, weight - 1)
        correlation = correlation.clip(1e-9, 0.99)
        return BetaBinomial(self.link), p | {"sigma": np.sqrt(correlation / (1 - correlation))}

    def log_density(self, y: Array, weight: Array, p: Draws) -> Array:
        """The true log probability of `distribution`, in place of a quasi-likelihood."""
        return Likelihood.log_density(self, y, weight, p)

"""Rows that are normal on the log scale; with limits or deductibles, single losses that are."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from shoal.arrays import Array, Draws
from shoal.models.families import normal
from shoal.models.families import single_losses as losses
from shoal.models.losses import LN2, LossLikelihood
from shoal.models.model import Family

_FADE = 0.8
"""The constant in `Lognormal.natural`, fitted so that M is within a few per cent of the truncated
median for any truncation. It affects only the parameterisation: the distribution is exactly a
lognormal whatever its value."""
_MU = (
    "mu = pt.log(floor + pt.exp(eta))\n"
    "if floor:\n"
    "    t = (mu - np.log(floor)) / sigma\n"
    f"    mu -= sigma * np.log(2) / t * pt.exp(-{_FADE} * t**2)\n"
)


class Lognormal(LossLikelihood):
    """a and b are the mean and the standard deviation of the log of a ground-up loss."""

    survival_tex = r"\Phi\left((\mu_j - \ln x) / \sigma_j\right)"
    symbols_tex = (
        rf"\mu_j = \ln M_j - \sigma_j e^{{-{_FADE} t_j^2}} \ln 2 / t_j, \quad "
        r"t_j = \ln(M_j / D) / \sigma_j"
    )
    shape_meaning = "the standard deviation of the log of a ground-up loss"
    plain_formulas = (
        _MU + "return pm.logcdf(pm.Normal.dist(), (mu - np.log(x)) / sigma)",
        _MU + "return pm.logp(pm.LogNormal.dist(mu, sigma), x)",
    )

    @staticmethod
    def natural(eta: Any, sigma: Any, log_floor: Any, xp: Any) -> tuple[Any, Any]:
        """μ and σ, from the approximate median M = D + exp(η) of the losses above the floor D.

            μ = ln M − σ (ln 2 / t) exp(−0.8 t²), where t = ln(M / D) / σ

        The truncated median has no closed form, but this is right in both limits. For D far below
        M, μ = ln M. For D far out in the tail, ln M lies above ln D by ln 2 over the hazard.
        """
        t = xp.softplus(eta - log_floor) / sigma
        log_median = eta + xp.softplus(log_floor - eta)
        return log_median - sigma * LN2 / t * xp.exp(-_FADE * t**2), sigma

    @staticmethod
    def log_survival(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The normal's upper tail."""
        return xp.log_ndtr((a - xp.log(x)) / b)

    @staticmethod
    def log_pdf(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The normal's, with its Jacobian."""
        return -(((xp.log(x) - a) / b) ** 2 + np.log(2 * np.pi)) / 2 - xp.log(b) - xp.log(x)

    def exceeded(self, log_survival: Array, a: Array, b: Array) -> Array:
        """The quantile."""
        return np.exp(a - b * special.ndtri_exp(log_survival))

    def limited_moment(self, power: int, low: Array, high: Array, a: Array, b: Array) -> Array:
        """The k-th partial moment is a normal probability, shifted by k σ."""
        start, end = ((np.log(x) - a) / b for x in (low, high))
        first, last = start - power * b, end - power * b
        # Between two points of the upper tail, the difference is taken by symmetry in the lower.
        first, last = np.where(first > 0, -last, first), np.where(first > 0, -first, last)
        top, base = special.log_ndtr(last), special.log_ndtr(-start)
        mass = top + np.log1p(-np.exp(special.log_ndtr(first) - top))
        inside = np.exp(power * a + (power * b) ** 2 / 2 + mass - base)
        return inside + high**power * np.exp(special.log_ndtr(-end) - base)

    def textbook(self, a: Array, b: Array) -> Draws:
        """μ and σ of the ground-up loss."""
        return {"mu": a, "sigma": b}


FAMILY = Family(
    "lognormal",
    "lognormal",
    ("mean", "severity", "pure-premium"),
    normal.build,
    transforms=("log",),
    for_losses=partial(losses.build, Lognormal),
    implied=lambda _, given: (given.transform == "log" or given.shift != 0) and not given.mixture,
    routine=True,
)

"""Losses whose excess over the smallest deductible is generalised Pareto.

From the ground up this is the Lomax, or Pareto of the second kind, with α = 1 / sigma.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from shoal.arrays import Array, Draws
from shoal.models.families.single_losses import build, objection
from shoal.models.losses import LN2, LossLikelihood
from shoal.models.model import Family

_SCALE = "scale = sigma * pt.exp(eta) / (2**sigma - 1)\n"


class Pareto(LossLikelihood):
    """a is the scale β of the excess, and b is the shape ξ."""

    survival_tex = r"\left(1 + \sigma_j (x - D) / \beta_j\right)^{-1/\sigma_j}"
    symbols_tex = r"\beta_j = \sigma_j (M_j - D) / (2^{\sigma_j} - 1)"
    shape_meaning = "the shape ξ, or one over the tail index; from 1 up, no unlimited mean exists"
    plain_formulas = (
        _SCALE + "return -pt.log1p(sigma * (x - floor) / scale) / sigma",
        _SCALE + "return (1 + sigma) * log_survival(x, eta, sigma) - pt.log(scale)",
    )

    @staticmethod
    def natural(eta: Any, sigma: Any, log_floor: Any, xp: Any) -> tuple[Any, Any]:
        """The scale that gives the median."""
        return sigma * xp.exp(eta) / xp.expm1(LN2 * sigma), sigma

    @staticmethod
    def log_survival(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """−ln(1 + ξ (x − D) / β) / ξ."""
        return -xp.log1p(b * (x - floor) / a) / b

    @staticmethod
    def log_pdf(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The survival function to the power 1 + ξ, over β."""
        return (1 + b) * Pareto.log_survival(x, floor, a, b, xp) - xp.log(a)

    def exceeded(self, log_survival: Array, a: Array, b: Array) -> Array:
        """The quantile."""
        return self.floor + a * np.expm1(-b * log_survival) / b

    def limited_moment(self, power: int, low: Array, high: Array, a: Array, b: Array) -> Array:
        """The excess over `low` is generalised Pareto too, with a larger scale."""
        scale = a + b * (low - self.floor)
        hazard = np.log1p(b * (high - low) / scale) / b

        def area(k: int) -> Array:
            """The integral of exp((kξ − 1) h) up to the cumulative hazard at `high`."""
            return hazard * special.exprel((k * b - 1) * hazard)

        excess = scale * area(1)
        if power == 1:
            return low + excess
        return low**2 + 2 * low * excess + 2 * scale**2 * (area(2) - area(1)) / b

    def textbook(self, a: Array, b: Array) -> Draws:
        """As a generalised Pareto, and as the Lomax of the same excess."""
        return {"xi": b, "beta": a, "alpha": 1 / b, "theta": a / b}


FAMILY = Family(
    "pareto",
    "Pareto",
    ("mean", "severity"),
    partial(build, Pareto),
    takes=(),
    for_losses=partial(build, Pareto),
    objection=objection,
)

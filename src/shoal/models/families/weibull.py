"""Weibull losses. The usual shape parameter is 1 / sigma."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from shoal.arrays import Array, Draws
from shoal.models.families.single_losses import build, objection
from shoal.models.losses import LN2, LossLikelihood
from shoal.models.model import Family

_RATE = (
    "k = 1 / sigma\nrate = np.log(2) / (1 - (floor / (floor + pt.exp(eta))) ** k if floor else 1)\n"
)
_HAZARD = _RATE + "hazard = rate * (x / (floor + pt.exp(eta))) ** k\n"


class Weibull(LossLikelihood):
    """a is the log of the scale, and b is the shape k."""

    survival_tex = r"2^{-x^{k_j} / (M_j^{k_j} - D^{k_j})}"
    symbols_tex = r"k_j = 1 / \sigma_j"
    shape_meaning = (
        "one over the Weibull’s shape; above 1, the tail is longer than an exponential’s"
    )
    plain_formulas = (
        _HAZARD + "return -hazard",
        _HAZARD + "return pt.log(k * hazard / x) - hazard",
    )

    @staticmethod
    def natural(eta: Any, sigma: Any, log_floor: Any, xp: Any) -> tuple[Any, Any]:
        """The scale at which the cumulative hazard rises by ln 2 from the floor to the median."""
        log_median = eta + xp.softplus(log_floor - eta)
        rise = -xp.expm1(-xp.softplus(eta - log_floor) / sigma)
        return log_median + sigma * xp.log(rise / LN2), 1 / sigma

    @staticmethod
    def log_survival(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """−(x / scale) to the power k."""
        return -xp.exp(b * (xp.log(x) - a))

    @staticmethod
    def log_pdf(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The hazard times the survival function."""
        z = b * (xp.log(x) - a)
        return xp.log(b) - xp.log(x) + z - xp.exp(z)

    def exceeded(self, log_survival: Array, a: Array, b: Array) -> Array:
        """The quantile."""
        return np.exp(a + np.log(-log_survival) / b)

    def limited_moment(self, power: int, low: Array, high: Array, a: Array, b: Array) -> Array:
        """By the incomplete gamma function, taken from whichever end loses no precision."""
        start, end = (np.exp(b * (np.log(x) - a)) for x in (low, high))
        order, start, end = np.broadcast_arrays(1 + power / b, start, end)
        late, mass = start > order, np.empty(start.shape)
        for chosen, integral in ((late, special.gammaincc), (~late, special.gammainc)):
            ends = (integral(order[chosen], x[chosen]) for x in (start, end))
            mass[chosen] = np.abs(np.subtract(*ends))
        inside = np.exp(power * a + special.gammaln(1 + power / b) + np.log(mass) + start)
        return inside + high**power * np.exp(start - end)

    def textbook(self, a: Array, b: Array) -> Draws:
        """The shape and scale of the ground-up loss."""
        return {"shape": b, "scale": np.exp(a)}


FAMILY = Family(
    "weibull",
    "Weibull",
    ("mean", "severity"),
    partial(build, Weibull),
    takes=(),
    for_losses=partial(build, Weibull),
    objection=objection,
)

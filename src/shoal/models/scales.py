"""Transforms of the data, and links from a linear predictor to a mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from shoal.arrays import Array


def exp(x: Array) -> Array:
    """The exponential, held between about 1e-100 and 1e100 so that extreme draws stay finite."""
    return np.exp(np.clip(x, -230.0, 230.0))


@dataclass(frozen=True)
class Scale:
    """The scale on which the observations are modelled: x, or ln(x + shift)."""

    log: bool = False
    shift: float = 0.0

    def forward(self, x: Array) -> Array:
        """From the data's scale."""
        return np.log(x + self.shift) if self.log else x

    def back(self, y: Array) -> Array:
        """To the data's scale."""
        return exp(y) - self.shift if self.log else y

    def log_jacobian(self, x: Array) -> Array:
        """What turns a log density on this scale into one on the data's."""
        return -self.forward(x) if self.log else np.zeros_like(x)

    def __str__(self) -> str:
        if not self.log:
            return "x"
        sign = "+" if self.shift > 0 else "−"
        return f"ln(x {sign} {abs(self.shift):g})" if self.shift else "ln x"

    @property
    def title(self) -> str:
        """The scale's name in a sentence."""
        return str(self) if self.log else "the data's own"

    @property
    def latex(self) -> str:
        """One transformed observation."""
        if not self.log:
            return "x_{ij}"
        if not self.shift:
            return r"\ln x_{ij}"
        return rf"\ln(x_{{ij}} {self.shift:+f}".rstrip("0").rstrip(".") + ")"

    @property
    def plain(self) -> str:
        """The transformed observations in plain Python."""
        shifted = f"x + {self.shift!r}" if self.shift else "x"
        return f"np.log({shifted})" if self.log else "x"

    def plain_back(self, y: str) -> str:
        """Plain PyMC for an expression on the data's scale."""
        return f"pt.exp({y})" + f" - {self.shift!r}" * bool(self.shift) if self.log else y

    @property
    def unshift(self) -> str:
        """The LaTeX that undoes the shift."""
        return f" {-self.shift:+f}".rstrip("0").rstrip(".") if self.shift else ""


@dataclass(frozen=True)
class Link:
    """How a mean depends on the linear predictor."""

    name: str
    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    """The derivative of the mean."""
    latex: str
    """The mean in terms of η."""
    plain_forward: str
    plain_inverse: str
    """The names of the two functions in plain PyMC."""

    def __reduce__(self) -> str:
        return self.name.upper()


IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like, r"\eta_j", "", "")
LOG = Link("log", np.log, exp, exp, r"e^{\eta_j}", "pt.log", "pt.exp")
LOGIT = Link(
    "logit",
    special.logit,
    lambda x: special.expit(np.clip(x, -30, 30)),
    lambda x: special.expit(x) * special.expit(-x),
    r"1 / (1 + e^{-\eta_j})",
    "pm.math.logit",
    "pm.math.invlogit",
)
PROBIT = Link(
    "probit",
    special.ndtri,
    lambda x: special.ndtr(np.clip(x, -7.5, 7.5)),
    lambda x: np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi),
    r"\Phi(\eta_j)",
    "pm.math.probit",
    "pm.math.invprobit",
)

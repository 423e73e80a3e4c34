"""What a model says about itself in the document."""

from dataclasses import dataclass, field
from typing import Any

from shoal.arrays import Array
from shoal.models.priors import Prior


@dataclass(frozen=True)
class Description:
    """Equations and symbols are LaTeX; the rest is plain text that holds no user's words."""

    likelihood: tuple[str, ...] = ()
    statistics: tuple[str, ...] = ()
    """The sufficient statistics, where the rows can be summarised."""
    predictor: tuple[str, ...] = ()
    """The summands of the linear predictor."""
    population: tuple[str, ...] = ()
    posterior: tuple[str, ...] = ()
    """The groups' conditional posterior, where it has a closed form."""
    expected: tuple[str, ...] = ()
    """The way back to the data's scale."""
    symbols: dict[str, str] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    method: tuple[str, ...] = ()
    """How the posterior is computed."""

    def __add__(self, other: "Description") -> "Description":
        joined: dict[str, Any] = {
            name: mine | getattr(other, name)
            if isinstance(mine, dict)
            else tuple(dict.fromkeys(mine + getattr(other, name)))
            for name, mine in vars(self).items()
        }
        return Description(**joined)


@dataclass(frozen=True)
class Parameter:
    """One scalar of a fit. `label` is the user's text: the factor, covariate or group."""

    name: str
    symbol: str
    meaning: str
    label: str
    draws: Array
    prior: Prior | None = None
    """None for a quantity derived from the others."""


@dataclass(frozen=True)
class Credibility:
    """Per group, on the model's scale: pooled = factor × own + (1 − factor) × complement."""

    factor: Array
    own: Array
    complement: Array
    scale: str
    exact: bool
    """False where the posterior is not linear in the data, and the factor is approximate."""

    @property
    def pooled(self) -> Array:
        """The weighted average itself."""
        return self.factor * self.own + (1 - self.factor) * self.complement


def linear_credibility(factor: Array, own: Array, centre: Array, scale: str) -> Credibility:
    """Reduce draws of the credibility factor Z and the population's centre μ to single figures.

    The complement is E((1 − Z) μ) / E(1 − Z), so that factor × own + (1 − factor) × complement is
    exactly the posterior mean.
    """
    rest = (1 - factor).clip(min=1e-300)
    complement = (rest * centre).mean(axis=0) / rest.mean(axis=0)
    return Credibility(factor.mean(axis=0), own, complement, scale, exact=True)

"""Priors of the hyperparameters: the same settings drive PyMC, simulation and the document."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.literals import number
from shoal.spec import Distribution, Priors

type Forms = tuple[tuple[str, str, float | None, float | None], ...]
"""For each prior: its name, its kind of distribution, and its lower and upper bounds."""

NORMAL = 1e7
"""A Student-t with this many degrees of freedom is a normal."""
_AS_HALF_T = {"half-cauchy": 1.0, "half-normal": NORMAL}
"""Each is a half-t with these degrees of freedom, so one compiled model serves for all three."""
# By kind: the SciPy distribution, the PyMC distribution and its keywords, and the printed name.
_KINDS: dict[str, tuple[Any, str, tuple[str, ...], str]] = {
    "normal": (stats.norm, "Normal", ("mu", "sigma"), "Normal"),
    "student-t": (stats.t, "StudentT", ("nu", "mu", "sigma"), "Student-t"),
    "half-normal": (lambda s: stats.norm(0, s), "HalfNormal", ("sigma",), "Half-normal"),
    "half-t": (lambda df, s: stats.t(df, 0, s), "HalfStudentT", ("nu", "sigma"), "Half-t"),
    "half-cauchy": (lambda s: stats.cauchy(0, s), "HalfCauchy", ("beta",), "Half-Cauchy"),
    "exponential": (lambda r: stats.expon(0, 1 / r), "Exponential", ("lam",), "Exponential"),
    "gamma": (lambda a, r: stats.gamma(a, 0, 1 / r), "Gamma", ("alpha", "beta"), "Gamma"),
    "lognormal": (
        lambda m, s: stats.lognorm(s, 0, np.exp(m)),
        "LogNormal",
        ("mu", "sigma"),
        "Lognormal",
    ),
    "beta": (stats.beta, "Beta", ("alpha", "beta"), "Beta"),
}


def default(kind: str, *arguments: float) -> Distribution:
    """One of Shoal's own priors."""
    return Distribution.model_construct(kind=kind, arguments=tuple(map(float, arguments)))


@dataclass(frozen=True)
class Prior:
    """A hyperparameter and its prior, truncated to `lower` and `upper`."""

    name: str
    symbol: str
    meaning: str
    distribution: Distribution
    lower: float | None = None
    upper: float | None = None
    labels: tuple[str, ...] | None = None
    """For a vector, what each element belongs to."""
    chosen: bool = False
    """Whether the user set it."""
    basis: str = "scaled to the data"

    def overridden(self, priors: Priors) -> "Prior":
        """This prior, or the user's for the same name."""
        given = getattr(priors, self.name, None)
        if given is None:
            return self
        if given.positive and self.lower is None:
            raise ShoalError(
                f"priors.{self.name} is {given}, but {self.meaning} can be negative. "
                "Use normal(mean, sd) or student-t(df, centre, scale)."
            )
        return replace(self, distribution=given, chosen=True, basis="set in the spec")

    @property
    def scipy(self) -> Any:
        """The distribution before truncation."""
        return _KINDS[self.distribution.kind][0](*self.distribution.arguments)

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        """Independent draws."""
        low = -np.inf if self.lower is None else self.lower
        high = np.inf if self.upper is None else self.upper
        shape = (n,) if self.labels is None else (n, len(self.labels))
        above = self.scipy.sf([high, low])
        values = self.scipy.isf(above[0] + (above[1] - above[0]) * rng.uniform(size=shape))
        return np.clip(values, low + 1e-100, min(high, 1e100))

    def log_density(self, values: Array) -> Array:
        """Per draw, up to a constant."""
        return self.scipy.logpdf(values).reshape(len(values), -1).sum(axis=1)

    def unconstrain(self, value: ArrayLike) -> Array:
        """A starting value on the scale that the sampler moves on."""
        x = np.asarray(value, float)
        if self.lower is None:
            return x
        if self.upper is None:
            return np.log(x - self.lower)
        return special.logit(np.clip((x - self.lower) / (self.upper - self.lower), 1e-9, 0.9))

    @property
    def latex(self) -> str:
        """The prior as an equation."""
        numbers = r",\ ".join(latex_number(a) for a in self.distribution.arguments)
        text = rf"{self.symbol} \sim \text{{{_KINDS[self.distribution.kind][3]}}}({numbers})"
        if self.upper is not None and self.distribution.kind != "beta":
            return rf"{text}, \quad {self.symbol} < {self.upper:g}"
        if self.lower is not None and (self.lower > 0 or not self.distribution.positive):
            return rf"{text}, \quad {self.symbol} > {self.lower:g}"
        return text

    def plain(self) -> str:
        """A line of plain PyMC that declares it."""
        (_, name, keywords, _), given = _KINDS[self.distribution.kind], self.distribution
        numbers = zip(keywords, given.arguments, strict=True)
        arguments = [
            f"{key}={number(x, 10 if key == 'mu' and abs(x) > 1e3 else 5)}" for key, x in numbers
        ]
        if self.labels is not None:
            arguments.append(f"shape={len(self.labels)}")
        natural = (0, 1) if given.kind == "beta" else (0 if given.positive else None, None)
        if (self.lower, self.upper) != natural:
            arguments.append(f"default_transform=Interval({self.lower}, {self.upper})")
            # PyMC starts near a distribution's middle, which must lie within the bounds.
            low, high = self.scipy.ppf([0.55, 0.9])
            if not (given.positive and (self.lower or 0) < low and high < (self.upper or np.inf)):
                draws, centre = self.draw(np.random.default_rng(0), 99), self.scipy.median()
                inside = (self.lower or 0) < centre < (self.upper or np.inf)
                start = number(centre if inside else np.median(draws))
                shape = () if self.labels is None else len(self.labels)
                arguments.append(f"initval=np.full({shape}, {start})")
        return f'{self.name} = pm.{name}("{self.name}", {", ".join(arguments)})'


def latex_number(value: float) -> str:
    digits, _, power = f"{value:.4g}".partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def prior_inputs(priors: dict[str, Prior]) -> tuple[dict[str, ArrayLike], Forms]:
    """The priors' numbers, which are data, and their forms, which are compiled in."""
    data: dict[str, ArrayLike] = {}
    forms = []
    for name, prior in priors.items():
        kind, numbers = str(prior.distribution.kind), tuple(prior.distribution.arguments)
        if kind in _AS_HALF_T:
            kind, numbers = "half-t", (_AS_HALF_T[kind], *numbers)
        data[f"prior_{name}"] = numbers
        forms.append((name, kind, prior.lower, prior.upper))
    return data, tuple(forms)


class Hyperpriors:
    """The priors inside a PyMC model."""

    def __init__(self, data: Any, forms: Forms) -> None:
        self.data = data
        self.forms = {name: form for name, *form in forms}

    def __contains__(self, name: str) -> bool:
        return name in self.forms

    def declare(self, name: str, shape: Any = ()) -> Any:
        """A free variable with the named prior."""
        from pymc.distributions.transforms import Interval

        _, lower, upper = self.forms[name]
        distribution, keywords = self._distribution(name)
        bounds = None if lower is None else Interval(lower, upper)
        return distribution(name, **keywords, shape=shape, default_transform=bounds)

    def impose(self, name: str, value: Any) -> None:
        """Give the named prior to a quantity computed from the free variables."""
        import pymc as pm

        distribution, keywords = self._distribution(name)
        pm.Potential(f"{name}_prior", pm.logp(distribution.dist(**keywords), value).sum())
        pm.Deterministic(name, value)

    def _distribution(self, name: str) -> tuple[Any, dict[str, Any]]:
        import pymc as pm

        _, distribution, keywords, _ = _KINDS[str(self.forms[name][0])]
        numbers = getattr(self.data, f"prior_{name}")
        return getattr(pm, distribution), {key: numbers[i] for i, key in enumerate(keywords)}

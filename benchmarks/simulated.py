"""Simulated portfolios whose true group means are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from shoal.arrays import Array
from shoal.models.observations import Observations
from shoal.spec import ModelSettings

type Rows = Callable[[np.random.Generator, Array], Array]
"""Draws one value for each given mean."""


@dataclass(frozen=True)
class Portfolio:
    """A simulated sample, and the truth that a model should recover."""

    observations: Observations
    truth: Array


def normal(rng: np.random.Generator, mean: Array) -> Array:
    """Normal rows with one spread."""
    return rng.normal(mean, 250)


def lognormal(sd: float) -> Rows:
    """Lognormal rows with the given log SD."""
    return lambda rng, mean: mean * rng.lognormal(-(sd**2) / 2, sd, len(mean))


def gamma(shape: float) -> Rows:
    """Gamma rows with the given shape."""
    return lambda rng, mean: rng.gamma(shape, mean / shape)


def pareto(index: float) -> Rows:
    """Pareto (Lomax) rows with the given tail index."""
    return lambda rng, mean: mean * (index - 1) * rng.pareto(index, len(mean))


def sizes(rng: np.random.Generator, groups: int, smallest: int, largest: int) -> Array:
    """Each row's group, with group sizes spread evenly on the log scale."""
    n = np.exp(rng.uniform(np.log(smallest), np.log(largest + 1), groups)).astype(int)
    return np.repeat(np.arange(groups), n)


def amounts(rng: np.random.Generator, rows: Rows, group: Array, zeros: float = 0.0) -> Portfolio:
    """Group means that differ by about 30%, and a share of rows that are zero."""
    truth = 1000 * rng.lognormal(0, 0.3, group.max() + 1)
    y = rows(rng, truth[group] / (1 - zeros)) * (rng.uniform(size=len(group)) >= zeros)
    return Portfolio(Observations.of("mean", y, group), truth)


def policies(rng: np.random.Generator, group: Array, frequency: float) -> Portfolio:
    """A pure premium by policy, where most policies have no claim."""
    rate = frequency * rng.lognormal(0, 0.3, group.max() + 1)
    years = rng.uniform(0.2, 2, len(group))
    paid = rng.gamma(rng.poisson(years * rate[group]), 1000)
    return Portfolio(Observations.of("pure-premium", paid / years, group, years), 1000 * rate)


def from_family(
    name: str, rng: np.random.Generator, group: Array, shift: Array | float = 0.0
) -> tuple[Portfolio, ModelSettings]:
    """Data that a family describes, simulated without Shoal's own code, and its settings.

    `shift` moves each row's predictor, as a covariate would. The truth is that of no shift.
    """
    size, rows = group.max() + 1, len(group)
    effect, spread = rng.normal(0, 0.4, size), np.exp(rng.normal(0, 0.25, size))
    settings, weight, kind = ModelSettings(family=name), np.ones(rows), "mean"
    if name in ("normal", "student-t", "mixture"):
        truth = 100 + 20 * effect
        noise = rng.standard_t(4, rows) if name == "student-t" else rng.standard_normal(rows)
        if name == "mixture":
            largest = np.bincount(group).argmax()
            noise += (group == largest) * 4 * ((rng.uniform(size=rows) < 0.4) - 0.4)
            settings = ModelSettings(family=name, mixture=(str(largest),))
        y = truth[group] + 20 * shift + 15 * spread[group] * noise
    elif name in ("lognormal", "conjugate"):
        sigma, centre = 0.7 * spread, 6 + effect
        if name == "conjugate":
            sigma = 0.7 * np.sqrt(6 / rng.chisquare(6, size))
            centre = rng.normal(6, sigma / np.sqrt(6))
        truth, y = np.exp(centre + sigma**2 / 2), rng.lognormal(centre[group] + shift, sigma[group])
    elif name in ("gamma", "means"):
        truth, shape = np.exp(6 + effect), (0.7 * spread[group]) ** -2
        y = rng.gamma(shape, truth[group] * np.exp(shift) / shape)
    elif name in ("pareto", "weibull"):
        shape, scale = 0.3 * spread if name == "pareto" else 1.2 * spread, np.exp(6 + effect)
        exponential = rng.exponential(size=rows)
        if name == "pareto":
            y = scale[group] * np.expm1(shape[group] * exponential) / shape[group]
            truth = scale / (1 - shape)
        else:
            y, truth = scale[group] * exponential ** shape[group], scale * special.gamma(1 + shape)
        y = y * np.exp(shift)
    elif name in ("poisson", "negative-binomial"):
        kind, weight, truth = "frequency", rng.uniform(5, 50, rows), rng.gamma(6, 0.1 / 6, size)
        own = rng.gamma(3, 1 / 3, rows) if name == "negative-binomial" else 1
        y = rng.poisson(weight * truth[group] * own * np.exp(shift)) / weight
    elif name in ("binomial", "beta-binomial"):
        kind, weight, truth = "proportion", rng.integers(5, 50, rows), special.expit(effect - 1.5)
        p = special.expit(effect[group] - 1.5 + shift)
        y = rng.binomial(weight, rng.beta(10 * p, 10 * (1 - p)) if "beta" in name else p) / weight
    else:
        raise NotImplementedError(f"Add a simulator for the {name} family here.")
    return Portfolio(Observations.of(kind, y, group, weight), truth), settings  # type: ignore[arg-type]

"""Familiar distributions, each simulated as a hierarchy and set against its marginal form."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats

from shoal.arrays import Array


@dataclass(frozen=True)
class Form:
    """Two simple steps, and the distribution that they add up to."""

    name: str
    latent: str
    given: str
    marginal: str
    simulate: Callable[[Generator, int], Array]
    cdf: Callable[[Array], Array]
    edges: Array
    """The bins in which the two are compared."""


def _mixture(rng: Generator, n: int) -> Array:
    second = rng.random(n) < 0.3
    return rng.normal(np.where(second, 3, 0), np.where(second, 0.5, 1))


FORMS = (
    Form(
        "Negative binomial",
        "θ ~ Gamma(shape 3, rate 0.5)",
        "y ~ Poisson(θ)",
        "Negative binomial(3, 1/3)",
        lambda rng, n: rng.poisson(rng.gamma(3, 2, n)),
        lambda y: stats.nbinom.cdf(y, 3, 1 / 3),
        np.arange(-0.5, 25),
    ),
    Form(
        "Student-t",
        "θ ~ Inverse gamma(2, 2)",
        "y ~ Normal(0, variance θ)",
        "t with 4 degrees of freedom",
        lambda rng, n: rng.normal(0, rng.gamma(2, 1 / 2, n) ** -0.5),
        lambda y: stats.t.cdf(y, 4),
        np.linspace(-6, 6, 31),
    ),
    Form(
        "Beta-binomial",
        "θ ~ Beta(2, 3)",
        "y ~ Binomial(20, θ)",
        "Beta-binomial(20, 2, 3)",
        lambda rng, n: rng.binomial(20, rng.beta(2, 3, n)),
        lambda y: stats.betabinom.cdf(np.floor(y), 20, 2, 3),
        np.arange(-0.5, 19),
    ),
    Form(
        "Mixture",
        "θ ~ Bernoulli(0.3)",
        "y ~ Normal(3θ, SD 1 − θ/2)",
        "0.7 Normal(0, 1) + 0.3 Normal(3, 0.5)",
        _mixture,
        lambda y: 0.7 * stats.norm.cdf(y) + 0.3 * stats.norm.cdf(y, 3, 0.5),
        np.linspace(-3, 4.5, 31),
    ),
)


def compare(form: Form, size: int, rng: Generator) -> tuple[pd.DataFrame, float]:
    """Simulated and exact probabilities by bin, and the p-value of their difference."""
    edges = np.r_[-np.inf, form.edges, np.inf]
    seen = np.histogram(form.simulate(rng, size), edges)[0]
    exact = np.diff(np.r_[0, form.cdf(form.edges), 1])
    possible = (exact > 0) | (seen > 0)
    middle = (form.edges[1:] + form.edges[:-1]) / 2
    bins = pd.DataFrame({"y": middle, "simulated": seen[1:-1] / size, "exact": exact[1:-1]})
    p_value = stats.chisquare(seen[possible], size * exact[possible]).pvalue
    return bins.assign(form=form.name, width=np.diff(form.edges)), float(p_value)


def compare_probit(size: int, rng: Generator) -> tuple[pd.DataFrame, float]:
    """The share of latent normals above zero, at each of their means, against Φ(mean)."""
    x = np.linspace(-2.5, 2.5, 21)
    each = size // len(x)
    share = (rng.normal(x, 1, (each, len(x))) > 0).mean(axis=0)
    exact = stats.norm.cdf(x)
    statistic = (each * (share - exact) ** 2 / (exact * (1 - exact))).sum()
    points = pd.DataFrame({"y": x, "simulated": share, "exact": exact})
    return points.assign(form="Probit", width=x[1] - x[0]), float(stats.chi2.sf(statistic, len(x)))

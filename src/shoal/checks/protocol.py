"""All that a check may ask of a model. `fitted.py` supplies it for Shoal's own fits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.observations import Observations


class LackingError(Exception):
    """A model cannot supply what a check asked for. `code` would store it."""

    def __init__(self, reason: str, code: str = "") -> None:
        super().__init__(reason, code)
        self.reason, self.code = reason, code


class Predictive(Protocol):
    """Draws of a model's parameters, and what they say of rows. Results are draws by rows."""

    def __len__(self) -> int: ...

    def thin(self, n: int) -> "Predictive":
        """At most `n` evenly spaced draws."""

    def mean(self, rows: Observations) -> Array:
        """Each row's expected value."""

    def variance(self, rows: Observations) -> Array | None:
        """Each row's variance, where it has one."""

    def log_density(self, rows: Observations) -> Array:
        """On the data's scale."""

    def cdf(self, rows: Observations) -> tuple[Array, Array]:
        """The probability of a value below each row's, and of one at or below it."""

    def simulate(self, rng: np.random.Generator, rows: Observations) -> Array:
        """A new value for each row."""


@dataclass(frozen=True)
class Traits:
    """What a model assumes, which decides the checks that apply to it."""

    discrete: bool = False
    distributional: bool = True
    """False where only the mean and the variance are claimed."""
    additive: bool = False
    """Whether it would say the same of the values plus a constant."""
    target: Literal["mean", "median"] = "mean"
    """What `Predictive.mean` returns."""
    statistic: Literal["mean", "median"] = "mean"
    """How draws of an expected value are summarised."""
    shift: float | None = None
    """Where the model is of log(value + shift), the shift."""
    replicated: bool = False
    """Whether stored replicates stand in for the likelihood, so that no single draw has a `cdf`."""
    origin: Literal["default", "named", "elsewhere"] = "named"
    """Shoal's default family, another of its families, or a model that Shoal did not fit."""

    def summarise(self, draws: Array) -> Array:
        """The point estimate of each column."""
        return draws.mean(axis=0) if self.statistic == "mean" else np.median(draws, axis=0)


@dataclass(frozen=True)
class Figures:
    """What the model reports: a column for each group or, with no groups, each parameter."""

    names: list[str]
    draws: Array
    estimate: Array
    interval: Array
    grouped: bool = True

    @property
    def sd(self) -> Array:
        """The SD of a normal with the same 95% interval. The posterior's own SD may not exist."""
        return np.maximum((self.interval[1] - self.interval[0]) / 3.92, 1e-300)


@dataclass(frozen=True)
class Chains:
    """How the sampler ran."""

    table: pd.DataFrame
    """name, rhat, ess_bulk and ess_tail of each quantity diagnosed."""
    diverging: Array | None
    energy: Array | None
    """Both are chains by draws, or None where the sampler has none."""
    reruns: int = 0
    funnel: str = ""
    """The scale parameter at whose smallest values the sampler struggles, if any."""
    lone: bool = False
    """Whether there is one chain, whose halves stand in for several."""


@dataclass(frozen=True)
class Hyperprior:
    """One prior, and the posterior of what it is a prior for."""

    key: str
    """The setting that changes it."""
    meaning: str
    prior: Array
    posterior: Array
    log_density: Callable[[Array], Array] | None = None
    """The prior's, where it has a closed form."""
    group: int | None = None
    """The group whose own prior it is."""


class CheckableModel(Protocol):
    """A fitted model. Any member but `traits` may raise `LackingError`."""

    @property
    def traits(self) -> Traits:
        """What it claims."""

    @property
    def posterior(self) -> Predictive:
        """Its draws."""

    @property
    def figures(self) -> Figures:
        """What it reports."""

    @property
    def chains(self) -> Chains:
        """How it was sampled."""

    def prior(self, rng: np.random.Generator, n: int) -> Predictive:
        """`n` draws from the priors alone."""

    def log_prior(self, n: int) -> Array:
        """The priors' log density in each draw of `posterior.thin(n)`, up to a constant."""

    def hyperpriors(self, rng: np.random.Generator) -> list[Hyperprior]:
        """The priors that can be set against their posteriors."""

    def effects(self, n: int, rng: np.random.Generator | None = None) -> dict[str, Array]:
        """By factor, `n` draws of each level's effect: from the posterior or, given `rng`, afresh
        from the fitted population. A level outside the population has NaN."""

    def own_weights(self) -> dict[str, Array]:
        """By factor, the weight that each level's estimate gives to its own data."""

    def approximation(self) -> Array | None:
        """If the likelihood was approximated: how far the exact one would move the figures of some
        cells, picked in proportion to their volume, in posterior standard deviations."""

    def tied(self) -> Array:
        """Whether each group's spread is assumed because its values are all the same."""

    def replicas(self, rng: np.random.Generator, n: int) -> tuple[Predictive, Array]:
        """`n` sets of new groups from the fitted population, and their true figures."""

    def refit(self, rows: Observations) -> "CheckableModel | None":
        """A short run on other rows; None if the model cannot be fitted to them."""

    def variants(self) -> Iterator[tuple[str, str, "CheckableModel"]]:
        """Refits with each hand-fixed setting changed: the setting, the change and the fit."""

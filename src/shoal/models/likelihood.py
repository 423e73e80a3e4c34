"""A likelihood: how one row varies about its group's parameters."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.models.description import Description, Parameter
from shoal.models.moments import moments, ratio
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, Prior
from shoal.models.scales import IDENTITY, Link, Scale

type Spread = Literal["none", "shared", "by group"]


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """Methods take `p`: the row's `location` (its linear predictor), its `sigma` where the
    likelihood has a spread, and the likelihood's `extras`, all broadcast as draws by rows."""

    link: Link = IDENTITY
    scale: Scale = field(default_factory=Scale)

    spread: ClassVar[Spread] = "none"
    """Whether it has a parameter `sigma`, and whether each group may have its own."""
    extras: ClassVar[tuple[str, ...]] = ()
    """The names of its parameters other than `location` and `sigma`."""
    discrete: ClassVar[bool] = False
    distributional: ClassVar[bool] = True
    """False where only the mean and variance are claimed, so that densities cannot be compared
    and the shape of simulated rows means nothing."""
    heavy_populations: ClassVar[bool] = False
    """Whether the terms' effects are drawn from Student-t populations, and not normal ones."""
    spread_scale: ClassVar[float] = 1.0
    """The scale of the prior on the standard deviation of the groups' log spreads."""
    most_crossed_spreads: ClassVar[int] = 0
    """With several factors, up to this many combinations each have a spread of their own."""
    widest_block: ClassVar[float | None] = None
    """For a likelihood that cannot `absorb` an offset, how far apart a block's predictors may
    lie."""

    @abstractmethod
    def distribution(self, weight: Array, p: Draws) -> Any:
        """The SciPy distribution of a row's count, or of its value on the likelihood's scale."""

    @abstractmethod
    def describe(self, observations: Observations) -> Description:
        """The likelihood in symbols and words."""

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """The data that `observe` needs, given each row's cell: here its volume and average."""
        cells = moments(observations.y, observations.weight, cell, size)
        return {"volume": cells.weight, "y": cells.mean}

    @staticmethod
    @abstractmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Add the likelihood to a PyMC model, given each cell's predictor and spread."""

    @classmethod
    def compiled_as(cls) -> type["Likelihood"]:
        """The class that defines `observe`. All that inherit from it share one compiled model."""
        return next(kind for kind in cls.__mro__ if "observe" in vars(kind))

    @abstractmethod
    def plain(self, observations: Observations) -> list[str]:
        """Lines of plain PyMC that observe the rows `x`, of volume `w`, and set each cell's
        expected value `m`. They are given each row's `cell`, and each cell's `eta`, `sigma` and
        `long_run`, which is `eta` with any periods averaged out."""

    @property
    def statistic(self) -> Literal["mean", "median"]:
        """How an expected value's posterior is summarised: by its mean, if that exists."""
        return "median" if self.scale.log else "mean"

    @property
    def target(self) -> Literal["mean", "median"]:
        """What `mean` returns. A likelihood with no mean gives its median."""
        return "mean"

    def mean(self, weight: Array, p: Draws) -> Array:
        """A row's expected value on the data's scale."""
        return self.link.inverse(p["location"])

    def variance(self, weight: Array, p: Draws) -> Array | None:
        """A row's variance on the data's scale, where it has one."""
        unit = self.variance_function(self.mean(weight, p)) * self.conditional_dispersion(p)
        return unit / weight

    def variance_function(self, mean: Array) -> Array:
        """How the variance depends on the mean, on the scale of `working`."""
        return np.ones_like(mean)

    def working(self, observations: Observations) -> Array:
        """The rows' values on the scale that the pilot fit works on."""
        return self.scale.forward(observations.y)

    def absorb(self, rows: Observations, offset: Array) -> Observations:
        """Fold a known offset into the data: rows whose likelihood at η is, up to a constant, that
        of these rows at η + `offset`. Under a logit or probit that is impossible, and they are
        returned as they are."""
        if self.link.name == "identity":
            return rows.with_y(self.scale.back(self.scale.forward(rows.y) - offset))
        if self.link.name != "log":
            return rows
        weight = rows.weight * np.exp(offset) if self.discrete else rows.weight
        return replace(rows, y=rows.y * np.exp(-offset), weight=weight)

    def squares(self, observations: Observations, centre: Array, df: Array) -> Array:
        """Each group's `df` times a rough sigma², given each row's `centre`.

        Sampling is quick only where this is near the likelihood's own estimate.
        """
        squared = observations.weight * (self.working(observations) - centre) ** 2
        return np.bincount(
            observations.group, ratio(squared, self.variance_function(centre)), len(df)
        )

    def dispersion(self) -> float | None:
        """The factor on `variance_function`, if it is known before sampling."""
        return 1.0 if self.spread == "none" else None

    def conditional_dispersion(self, p: Draws) -> Array:
        """That factor in each draw."""
        return p.get("sigma", np.ones(1)) ** 2

    def log_density(self, y: Array, weight: Array, p: Draws) -> Array:
        """On the data's scale, Jacobian included."""
        if self.discrete:
            return self.distribution(weight, p).logpmf(np.rint(y * weight))
        density = self.distribution(weight, p).logpdf(self.scale.forward(y))
        return density + self.scale.log_jacobian(y)

    def cdf(self, y: Array, weight: Array, p: Draws) -> tuple[Array, Array]:
        """The probability of a value below `y`, and of one at or below it."""
        distribution = self.distribution(weight, p)
        if self.discrete:
            count = np.rint(y * weight)
            return distribution.cdf(count - 1), distribution.cdf(count)
        below = distribution.cdf(self.scale.forward(y))
        return below, below

    def simulate(self, rng: np.random.Generator, weight: Array, p: Draws) -> Array:
        """New values of `y`."""
        values = self.distribution(weight, p).rvs(size=p["location"].shape, random_state=rng)
        return values / weight if self.discrete else self.scale.back(values)

    def priors(self, observations: Observations) -> list[tuple[Prior, ArrayLike]]:
        """Hyperparameters of the likelihood's own, each with a starting value."""
        return []

    def starts(self) -> dict[str, tuple[ArrayLike, ArrayLike]]:
        """The centre and scale of any other variable that `observe` declares."""
        return {}

    def complete(self, draws: Draws, observations: Observations, rng: np.random.Generator) -> Draws:
        """Any of the likelihood's parameters that the sampler does not draw."""
        return {}

    def fresh(self, hyper: Draws, rng: np.random.Generator, size: int) -> Draws:
        """The per-group `extras` that have a population, drawn from it for `size` groups."""
        return {}

    def fixed(self, group: Array | slice) -> Draws:
        """Per-group parameters that are the same in every draw."""
        return {}

    def typical(self, draws: Draws) -> Draws:
        """Values of the per-group `extras` for a group that is not in the data."""
        return {}

    def derived(self, draws: Draws, observations: Observations) -> list[Parameter]:
        """Further quantities that the report should show."""
        return []


def distinct(**columns: Array) -> dict[str, ArrayLike]:
    """The distinct rows of some columns, and how often each `repeats`."""
    counts = pd.DataFrame(columns).value_counts(sort=False).sort_index()
    rows = {name: counts.index.get_level_values(name).to_numpy() for name in columns}
    return {**rows, "repeats": counts.to_numpy(float)}


def row_symbols(observations: Observations) -> dict[str, str]:
    """The symbols for one row."""
    weight = "its weight" if observations.weighted else "its weight, which is 1 in these data"
    return {"x_{ij}": "row i of group j", "w_{ij}": weight}

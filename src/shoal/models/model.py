"""A likelihood and a population of groups, bound to one set of observations."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition
from shoal.models.description import Credibility, Description, Parameter
from shoal.models.likelihood import Likelihood
from shoal.models.observations import Observations, match_label
from shoal.models.priors import Prior
from shoal.models.terms.offset import offset
from shoal.models.terms.period import Period
from shoal.models.terms.season import Season
from shoal.spec import Kind, ModelSettings


class Model(ABC):
    """The defaults here suit one factor, where `draws["location"]` has a column per group."""

    def __init__(
        self, observations: Observations, settings: ModelSettings, likelihood: Likelihood
    ) -> None:
        self.observations, self.settings, self.likelihood = observations, settings, likelihood
        self.priors: dict[str, Prior] = {}
        self.constants: dict[str, float] = {}
        """Fixed settings of the prior, by their key under `priors`."""
        self.tied: Array = np.zeros(observations.n_groups, bool)
        """The groups of identical values whose spread was floored."""

    @property
    def separate_spreads(self) -> bool:
        """Whether each group has a spread of its own."""
        groups = self.observations.detailed.n_groups
        one_factor = self.observations.levels.shape[1] == 1
        few = one_factor or groups <= self.likelihood.most_crossed_spreads
        return self.likelihood.spread == "by group" and groups > 1 and few

    def add_prior(self, prior: Prior) -> Prior:
        """Register a hyperparameter, with the user's prior if there is one."""
        self.priors[prior.name] = prior.overridden(self.settings.priors)
        return self.priors[prior.name]

    @abstractmethod
    def definition(self) -> ModelDefinition:
        """The PyMC model and its data."""

    @abstractmethod
    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """Complete the sampler's draws with the groups' parameters, given the data."""

    @abstractmethod
    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Fresh parameters for the same groups, or for `size` others, from the population."""

    @abstractmethod
    def describe(self) -> Description:
        """The whole model in symbols and words."""

    @abstractmethod
    def plain(self) -> list[str]:
        """The body of its plain PyMC form: see `plain_function`."""

    @property
    def periods(self) -> Period | None:
        """How time is divided, if some term needs it."""
        return None

    @property
    def season(self) -> Season | None:
        """The term for the months of the year, if there is one."""
        return None

    def approximation(self, draws: Draws) -> Array | None:
        """How far the exact likelihood would move the figures; None if it was the one sampled."""
        return None

    def credibility(self, draws: Draws) -> Credibility | None:
        """The weight on each group's own data, where the model has one."""
        return None

    def derived(self, draws: Draws) -> list[Parameter]:
        """Quantities computed from the parameters that the report should show."""
        return self.likelihood.derived(draws, self.observations)

    def effects(self, draws: Draws) -> dict[str, Array]:
        """Per factor, each level's effect on the linear predictor, where there is one."""
        return {}

    def variance_shares(self, draws: Draws) -> dict[str, Array]:
        """The share of variance that each source accounts for, where there are several."""
        return {}

    def row_parameters(self, draws: Draws, rows: Observations) -> Draws:
        """The likelihood's parameters, as draws by rows."""
        location = self.location(draws, rows) + offset(rows)
        p = self.group_parameters(draws, rows.detailed.group)
        return p | rows.bound_parameters | {"location": location}

    def location(self, draws: Draws, rows: Observations) -> Array:
        """Each row's linear predictor."""
        return draws["location"][:, rows.group]

    def group_locations(self, draws: Draws) -> Array:
        """Each group's linear predictor, for one factor alone."""
        return draws["location"]

    def group_parameters(self, draws: Draws, group: Array | slice) -> Draws:
        """The likelihood's parameters other than the location."""
        present = {
            name: draws[name] for name in ("sigma", *self.likelihood.extras) if name in draws
        }
        p = {n: v[:, None] if v.ndim == 1 else v[:, group] for n, v in present.items()}
        return p | self.likelihood.fixed(group)

    def expected(self, draws: Draws) -> Array:
        """Each group's expected value, as draws by groups."""
        p = self.group_parameters(draws, slice(None)) | {"location": draws["location"]}
        return self.likelihood.mean(self.observations.moments.row_weight, p) * self.tariff

    @property
    def tariff(self) -> Array | float:
        """Each group's value under the user's tariff; 1 without one."""
        return self.observations.group_tariff

    def predict(self, draws: Draws, rng: np.random.Generator, entry: dict[str, str]) -> Array:
        """The expected value where the factors and covariates are as `entry` gives them. A level
        that is absent or unseen is drawn from its population."""
        seen = match_label(
            entry.get(self.observations.levels.columns[0], ""), self.observations.labels
        )
        if seen is not None:
            return self.expected(draws)[:, seen]
        fresh = self.generate(draws, rng, 1) | self.likelihood.typical(draws)
        return self.mean_of(self.group_parameters(fresh, slice(1)), fresh["location"])

    def mean_of(self, p: Draws, location: Array) -> Array:
        """The expected value of a row of average volume and tariff, over `location`'s columns."""
        weight = self.observations.weight
        tariff = self.observations.against_tariff().weight.sum() / weight.sum()
        means = self.likelihood.mean(weight.mean(keepdims=True), p | {"location": location})
        return means.mean(axis=1) * tariff


@dataclass(frozen=True)
class Family:
    """A named preset of a likelihood and a population."""

    name: str
    title: str
    """As it reads in a sentence, before the word "model"."""
    kinds: tuple[Kind, ...]
    build: Callable[[Observations, ModelSettings], Model]
    transforms: tuple[str, ...] = ("identity",)
    """The first is the default."""
    structured: bool = True
    """Whether it takes several factors and covariates."""
    takes: tuple[str, ...] = ("group prior",)
    """Of `group prior`, `expected`, `mixture` and `link`."""
    objection: Callable[[Observations, ModelSettings], str | None] | None = None
    """Returns why the family cannot fit some data, and the fix; or None if it can."""
    for_losses: Callable[[Observations, ModelSettings], Model] | None = None
    """What replaces `build` where the rows have limits or deductibles, if it takes such rows."""
    nearest: str = "means"
    """The family to suggest when this one is refused, and to judge an extension against."""
    implied: Callable[[Observations, ModelSettings], bool] | None = None
    """Whether the columns and other settings call for it, when no family is named."""
    safe: bool = False
    """Whether it is the family used when none is named."""
    routine: bool = False
    """Whether it is fitted by default, as a challenger to the chosen model."""

    def __reduce__(self) -> tuple[Callable[[str], "Family"], tuple[str]]:
        return _family, (self.name,)


def _family(name: str) -> Family:
    return import_module("shoal.models.families").FAMILIES[name]

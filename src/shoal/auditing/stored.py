"""Stored draws as a `CheckableModel`. What was not stored raises `LackingError`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from shoal.arrays import Array
from shoal.auditing.parameters import Parameters, examine, names, thinned
from shoal.auditing.tree import Tree, elements, flat
from shoal.checks.protocol import Chains, CheckableModel, Figures, Hyperprior, LackingError, Traits
from shoal.checks.sensitivity import PARAMETERS
from shoal.models.observations import Observations

_SYMMETRIC, _EFFECTS = 0.1, 5
"""Replicates count as symmetric below this skewness. A standard normal vector of at least this many
elements is taken for non-centred effects."""


class Arrays:
    """The fit's draws by observations, each group read once. Values are per unit of weight."""

    def __init__(self, tree: Tree, observations: Observations) -> None:
        self.tree, self.observations, self._read = tree, observations, dict[str, Array]()

    def __getitem__(self, group: str) -> Array:
        if group not in self._read:
            per = 1 if group == "log_likelihood" else self.observations.weight
            self._read[group] = self.tree.pointwise(group) / per
        return self._read[group]

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """Each row's predictive mean and variance, over all draws."""
        replicates = self["posterior_predictive"]
        return replicates.mean(axis=0), replicates.var(axis=0)


@dataclass(frozen=True, eq=False)
class Replicates:
    """Stored predictive draws as a `protocol.Predictive`.

    A fit does not store each draw's own mean and variance, so every draw is given the mean and
    variance over all draws.
    """

    arrays: Arrays
    chosen: Array
    group: str = "posterior_predictive"

    def __len__(self) -> int:
        return len(self.chosen)

    def thin(self, n: int) -> "Replicates":
        kept = np.linspace(0, len(self) - 1, min(n, len(self))).astype(int)
        return replace(self, chosen=self.chosen[kept])

    def _columns(self, rows: Observations) -> Array:
        return np.searchsorted(self.arrays.observations.rows, rows.rows)

    def _of(self, group: str, rows: Observations) -> Array:
        return self.arrays[group][np.ix_(self.chosen, self._columns(rows))]

    def mean(self, rows: Observations) -> Array:
        return np.tile(self.arrays.moments[0][self._columns(rows)], (len(self), 1))

    def variance(self, rows: Observations) -> Array:
        return np.tile(self.arrays.moments[1][self._columns(rows)], (len(self), 1))

    def log_density(self, rows: Observations) -> Array:
        return self._of("log_likelihood", rows)

    def cdf(self, rows: Observations) -> tuple[Array, Array]:
        replicates = self._of(self.group, rows)
        return replicates < rows.y, replicates <= rows.y

    def simulate(self, rng: np.random.Generator, rows: Observations) -> Array:
        return self._of(self.group, rows)


class Stored:
    """See `protocol.CheckableModel` for each member."""

    def __init__(self, tree: Tree, observations: Observations) -> None:
        self.tree, self.arrays = tree, Arrays(tree, observations)

    @cached_property
    def traits(self) -> Traits:
        observations = self.arrays.observations
        additive = not observations.counted and self._symmetric()
        return Traits(observations.counted, additive=additive, replicated=True, origin="elsewhere")

    def _symmetric(self) -> bool:
        """Whether replicates go below zero, or lie as far below their means as above."""
        with suppress(LackingError), np.errstate(all="ignore"):
            replicates, (mean, variance) = self.arrays["posterior_predictive"], self.arrays.moments
            step = 1 + len(mean) // 500
            above = (replicates[:, ::step] - mean[::step]) / np.sqrt(variance[::step])
            return bool(replicates.min() < 0 or abs(np.nanmean(above**3)) < _SYMMETRIC)
        return True

    @property
    def posterior(self) -> Replicates:
        return Replicates(self.arrays, np.arange(len(self.figures.draws)))

    @cached_property
    def figures(self) -> Figures:
        labels, columns = list[str](), []
        for name, whole in self.tree.parameters.items():
            if len(labels) < PARAMETERS:
                values = thinned(whole, PARAMETERS // 4)
                labels += names(name, values)
                columns.append(self.tree.draws(values, "posterior"))
        draws = np.hstack(columns)
        kept = np.isin(labels, self.parameters.table["name"]) & np.isfinite(draws).all(axis=0)
        draws, labels = draws[:, kept], np.array(labels)[kept].tolist()
        interval = np.quantile(draws, [0.025, 0.975], axis=0)
        return Figures(labels, draws, draws.mean(axis=0), interval, grouped=False)

    def _statistic(self, name: str) -> Array | None:
        values = self.tree.group("sample_stats").get(name)
        return None if values is None else flat(values).reshape(values.sizes["chain"], -1)

    @cached_property
    def _sampler(self) -> tuple[Array | None, Array | None]:
        diverging = self._statistic("diverging")
        return None if diverging is None else diverging > 0, self._statistic("energy")

    @cached_property
    def parameters(self) -> Parameters:
        """The parameters' summaries and diagnostics."""
        return examine(self.tree, *self._sampler)

    @property
    def chains(self) -> Chains:
        found, first = self.parameters, next(iter(self.tree.parameters.values()))
        funnel = found.funnel.scale if found.funnel else ""
        return Chains(found.table, *self._sampler, funnel=funnel, lone=first.sizes["chain"] == 1)

    def prior(self, rng: np.random.Generator, n: int) -> Replicates:
        draws = np.arange(len(self.arrays["prior_predictive"]))
        return Replicates(self.arrays, draws, "prior_predictive").thin(n)

    @cached_property
    def priors(self) -> dict[str, Array]:
        """The log density of each prior that power-scaling varies. A population of effects is part
        of the model's structure, and is left as it is (Kallioinen et al. 2024)."""
        found = {}
        for name, values in self.tree.group("log_prior").items():
            density, own = self.tree.draws(values, "log_prior"), self.tree.parameters.get(name)
            if elements(own if own is not None else values) == 1 or (
                own is not None
                and elements(own) == elements(values)
                and self._fixed(self.tree.draws(own, "posterior"), density)
            ):
                found[name] = density.sum(axis=1)
        return {name: density for name, density in found.items() if np.isfinite(density).all()}

    def _fixed(self, draws: Array, density: Array) -> bool:
        """Whether a vector has a fixed prior, and is not a population of effects.

        Under a fixed prior, an element's log density is a function of its own value alone. That of
        centred effects is not. Non-centred effects pass that test, and are known by being standard
        normals beside a positive scale.
        """
        order = draws[:, 0].argsort()
        x, y = draws[order, 0], density[order, 0]
        # If y is a smooth function of x, every other point predicts those in between.
        if np.median(np.abs(np.interp(x[1::2], x[::2], y[::2]) - y[1::2])) > 1e-3 * y.std():
            return False
        standard = np.allclose(y, -(x**2 + np.log(2 * np.pi)) / 2, atol=1e-4)
        scaled = (self.figures.draws.min(axis=0) > 0).any()
        return not (standard and scaled and draws.shape[1] >= _EFFECTS)

    def log_prior(self, n: int) -> Array:
        if not self.priors:
            raise self.tree.lacking("log_prior")
        return np.sum(list(self.priors.values()), axis=0)[self.posterior.thin(n).chosen]

    def hyperpriors(self, rng: np.random.Generator) -> list[Hyperprior]:
        # Bambi sets the prior of an intercept for centred predictors, and stores another.
        moved = "Intercept" if self.tree.library == "Bambi" else None
        return [
            Hyperprior(name, name, flat(values).ravel(), self.figures.draws[:, j])
            for j, name in enumerate(self.figures.names)
            if (values := self.tree.group("prior").get(name)) is not None and name != moved
        ]

    def variants(self) -> Iterator[tuple[str, str, CheckableModel]]:
        return iter(())

    def refit(self, *given: object, **named: object) -> NoReturn:
        raise LackingError("It needs the model’s structure, which stored draws do not give.")

    effects = own_weights = tied = replicas = refit

    def approximation(self) -> None:
        return None

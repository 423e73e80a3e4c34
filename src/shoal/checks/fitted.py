"""One of Shoal's own fits as a `CheckableModel`. No check knows what a `Fit` is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from shoal import words
from shoal.arrays import Array
from shoal.checks.protocol import Chains, Figures, Hyperprior, Predictive, Traits
from shoal.errors import ShoalError
from shoal.models.choice import SAFE
from shoal.models.draws import ModelDraws
from shoal.models.fit import Fit, fit_model
from shoal.models.observations import Observations
from shoal.models.support import check_estimable
from shoal.spec import ModelSettings, Sampler

FACTOR = 5
"""To test sensitivity, each fixed setting is divided and multiplied by this."""
_REFIT_DRAWS, _REFIT_TUNE = 500, 200
"""Refits need only rough estimates, so they have two short chains."""
_DRAWS, _CELLS = 4_000, 2_000_000
"""The draws from each prior, and the most draws × groups held in memory."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """See `protocol.CheckableModel` for each member."""

    fit: Fit

    @cached_property
    def traits(self) -> Traits:
        likelihood = self.fit.likelihood
        return Traits(
            likelihood.discrete,
            likelihood.distributional,
            likelihood.link.name == "identity" and not likelihood.scale.log,
            likelihood.target,
            likelihood.statistic,
            likelihood.scale.shift
            if likelihood.scale.log and self.fit.observations.y.all()
            else None,
            origin="default" if self.fit.family.name == SAFE.name else "named",
        )

    @property
    def posterior(self) -> Predictive:
        return self.fit

    @cached_property
    def figures(self) -> Figures:
        fit = self.fit
        return Figures(fit.observations.labels, fit.expected, fit.estimate, fit.interval)

    @cached_property
    def chains(self) -> Chains:
        table, trace = self.fit.diagnostics, self.fit.trace
        names = list(map(quantity_name, table["quantity"], table["label"]))
        return Chains(table.assign(name=names), trace.diverging, trace.energy, self.fit.reruns)

    def prior(self, rng: np.random.Generator, n: int) -> Predictive:
        return self.fit.prior(rng, n)

    def log_prior(self, n: int) -> Array:
        return self.fit.thin(n).log_prior()

    def hyperpriors(self, rng: np.random.Generator) -> list[Hyperprior]:
        fit, found = self.fit, []
        for name, prior in fit.model.priors.items():
            draws = [p.draws for p in fit.parameters if p.name == name and p.prior]
            posterior, meaning = np.column_stack(draws), prior.meaning.split(";")[0]
            density = prior.scipy.logpdf
            found.append(
                Hyperprior(f"priors.{name}", meaning, prior.draw(rng, _DRAWS), posterior, density)
            )
        if own := self._own_priors():
            fresh = fit.thin(max(_CELLS // fit.observations.n_groups, 200)).marginal(rng).expected
            found += [
                Hyperprior(
                    f"priors.groups.{label}", label, fresh[:, j], fit.expected[:, j], group=j
                )
                for label, j in own.items()
            ]
        return found

    def _own_priors(self) -> dict[str, int]:
        labels = self.fit.settings.priors.groups
        return {label: self.fit.observations.position(label, "priors.groups") for label in labels}

    def effects(self, n: int, rng: np.random.Generator | None = None) -> dict[str, Array]:
        drawn = self.fit.thin(n) if rng is None else self.fit.thin(n).marginal(rng)
        found = drawn.model.effects(drawn.draws) or {self._factor: self._linked(drawn)}
        if own := list(self._own_priors().values()):
            found[self._factor] = found[self._factor].copy()
            found[self._factor][:, own] = np.nan
        return found

    @property
    def _factor(self) -> str:
        return str(self.fit.observations.levels.columns[0])

    def _linked(self, drawn: ModelDraws) -> Array:
        """The groups' expected values, on a scale where their population is roughly even."""
        values = drawn.expected / drawn.model.tariff
        if self.traits.additive:
            return values
        if self.fit.observations.kind == "proportion":
            return special.logit(values.clip(1e-15, 1 - 1e-15))
        return np.log((values + (self.traits.shift or 0)).clip(1e-300, 1e300))

    def own_weights(self) -> dict[str, Array]:
        """The credibility where the model has one; else the pooling factor of Gelman and Pardoe
        (2006): the share of the population's variance that a level's data remove."""
        if self.fit.credibility is not None:
            return {self._factor: self.fit.credibility.factor}
        weights = {}
        for factor, effect in self.effects(1_000).items():
            centred = effect - np.nanmean(effect, axis=1, keepdims=True)
            weights[factor] = (1 - centred.var(axis=0) / np.nanmean(centred**2)).clip(0, 1)
        return weights

    def approximation(self) -> Array | None:
        return self.fit.model.approximation(self.fit.draws)

    def tied(self) -> Array:
        return self.fit.model.tied

    def replicas(self, rng: np.random.Generator, n: int) -> tuple[Predictive, Array]:
        fresh = self.fit.thin(n).marginal(rng)
        return fresh, fresh.expected

    def refit(self, rows: Observations, settings: ModelSettings | None = None) -> "Fitted | None":
        if not len(rows):
            return None
        try:
            check_estimable(rows, rows.n_groups > 1)
            own = self.fit.trace.settings
            tune = min(own.tune, _REFIT_TUNE)
            accept = min(own.target_accept, Sampler().target_accept)
            sampler = Sampler(chains=2, draws=_REFIT_DRAWS, tune=tune, target_accept=accept)
            settings = settings or self.fit.settings
            return Fitted(fit_model(rows, settings, sampler, self.fit.seed, False))
        except ShoalError:
            return None

    def variants(self) -> Iterator[tuple[str, str, "Fitted"]]:
        settings = self.fit.settings
        fixed = self.fit.model.constants | ({"shift": settings.shift} if settings.shift else {})
        for name, value in fixed.items():
            for tried in (value / FACTOR, value * FACTOR):
                priors = settings.priors.model_copy(update={name: tried})
                update = {"shift": tried} if name == "shift" else {"priors": priors}
                if other := self.refit(self.fit.observations, settings.model_copy(update=update)):
                    change = f"{name} = {words.exact(tried)} in place of {words.exact(value)}"
                    yield name, change, other


_QUANTITIES = {
    "expected": "Estimate",
    "sigma": "Spread",
    "mean": "Population mean",
    "between": "Spread between groups",
    "place": "Spread between places",
    "spatial_share": "Share in common with neighbours",
    "spread": "Typical spread within",
    "spread_between": "Variation in spreads",
}


def quantity_name(quantity: str, label: str) -> str:
    """A diagnosed quantity: a hyperparameter, or a group's figure."""
    name = _QUANTITIES.get(quantity, words.capital(quantity.replace("_", " ")))
    return f"{name}: {label}" if label else name

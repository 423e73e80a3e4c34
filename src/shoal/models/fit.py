"""Fit a model, and summarise its posterior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from shoal.arrays import Array
from shoal.inference.diagnostics import (
    DIVERGENT_SHARE,
    RERUNS,
    diagnose,
    falls_short,
    further_draws,
    with_more_care,
)
from shoal.inference.sampling import Trace
from shoal.inference.sampling import sample as run_sampler
from shoal.models.description import Credibility, Description, Parameter
from shoal.models.draws import ModelDraws
from shoal.models.model import Family, Model
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.support import prepare
from shoal.spec import ModelSettings, Sampler
from shoal.workers import in_threads

DIAGNOSED_GROUPS = 100
"""Past this many groups, diagnostics cover this many, spread evenly from smallest to largest."""
_HOPELESS_STEPS = 300
"""A run that averages more leapfrog steps a draw than this is not repeated or lengthened, since
that would take too long."""
_RECORDED_CELLS = 1_000_000
"""The most draws × rows that `Fit.as_recorded` aims to hold in memory."""
_SORTED_AT_ONCE = 500_000
"""The draws × columns that one thread sorts at a time. They fit in the processor's cache."""
_NEW_SEED = 1_000_003
"""Added to the seed for further draws. It is far from the seeds of an analysis's other fits."""


@dataclass(frozen=True, eq=False)
class Fit(ModelDraws):
    """A posterior."""

    family: Family
    trace: Trace
    seed: int
    reruns: int = 0
    """How often the sampler fell short and ran again, for more draws or with smaller steps."""

    @property
    def settings(self) -> ModelSettings:
        """The model's settings, with the family and transform filled in."""
        return self.model.settings

    @cached_property
    def estimate(self) -> Array:
        """Each group's point estimate: the posterior `likelihood.statistic` of its expected
        value."""
        return summarise(self.expected, self.likelihood.statistic)

    @cached_property
    def interval(self) -> Array:
        """The lower and upper ends of each group's 95% equal-tailed interval."""
        return interval(self.expected)

    @cached_property
    def as_recorded(self) -> Array:
        """Draws of what each group's rows are expected to average. That is `expected`, unless the
        rows have limits or deductibles of their own."""
        observations = self.observations
        if not observations.bounds or observations.bounds.uniform:
            return self.expected
        few = self.thin(int(np.clip(_RECORDED_CELLS // len(observations), 10, 400)))
        means = few.mean(replace(observations, time=None))
        totals = np.array(
            [np.bincount(observations.group, draw, observations.n_groups) for draw in means]
        )
        return ratio(totals, observations.moments.n)

    @cached_property
    def credibility(self) -> Credibility | None:
        """The weight on each group's own data, where the model has one."""
        return self.model.credibility(self.draws)

    @cached_property
    def new_group(self) -> Array:
        """Draws of the expected value of a group that is not in the data."""
        return self.model.predict(self.draws, np.random.default_rng([self.seed, 1]), {})

    @property
    def description(self) -> Description:
        """The model in symbols and words."""
        return self.model.describe()

    @property
    def learns_spreads(self) -> bool:
        """Whether each group has a spread of its own: `draws["sigma"]`, on the model's scale."""
        return self.likelihood.spread == "by group" and self.draws["sigma"].ndim == 2

    def group_variance(self, groups: Array) -> Array | None:
        """Draws of the variance of an average row in the chosen groups, on the data's scale."""
        if not (self.learns_spreads and self.observations.simple):
            return None
        p = self.model.group_parameters(self.draws, groups)
        p["location"] = self.model.group_locations(self.draws)[:, groups]
        return self.likelihood.variance(self.observations.moments.row_weight[groups], p)

    def population(self, rng: np.random.Generator) -> tuple[Array, Array | None] | None:
        """A new group's mean and spread on the model's scale, for one factor alone."""
        if not self.observations.simple:
            return None
        fresh = self.model.generate(self.draws, rng, 1)
        return fresh["location"][:, 0], fresh["sigma"][:, 0] if self.learns_spreads else None

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Every hyperparameter as a scalar, then the quantities derived from them."""
        found = []
        for name, prior in self.model.priors.items():
            columns = self.draws[name].reshape(len(self), -1).T
            for label, draws in zip(prior.labels or [""], columns, strict=False):
                found.append(Parameter(name, prior.symbol, prior.meaning, label, draws, prior))
        return found + self.model.derived(self.draws)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """quantity, label, rhat, ess_bulk, ess_tail and mcse of the hyperparameters, and of the
        expected value and spread of up to `DIAGNOSED_GROUPS` groups."""
        by_size = self.observations.moments.by_size
        groups = np.sort(evenly(by_size, min(len(by_size), DIAGNOSED_GROUPS)))
        labels = [self.observations.labels[j] for j in groups]
        hyper = [p for p in self.parameters if p.prior]
        names = [(p.name, p.label) for p in hyper] + [("expected", label) for label in labels]
        columns = [*(p.draws for p in hyper), self.expected[:, groups]]
        if self.learns_spreads:
            names += [("sigma", label) for label in labels]
            columns.append(self.draws["sigma"][:, groups])
        table = diagnose(np.column_stack(columns), self.trace)
        return pd.DataFrame(names, columns=["quantity", "label"]).join(table)

    def inference_data(self) -> Any:
        """The posterior as an ArviZ data tree."""
        from arviz_base import from_dict

        posterior = {name: self.draws[name] for name in self.model.priors}
        posterior["expected"] = self.expected
        dims, coords = {"expected": ["group"]}, {"group": self.observations.labels}
        for name, prior in self.model.priors.items():
            if prior.labels is not None:
                dims[name], coords[f"{name}_of"] = [f"{name}_of"], list(prior.labels)
        if self.learns_spreads:
            posterior["sigma"], dims["sigma"] = self.draws["sigma"], ["group"]
        if (
            self.observations.simple
            and self.observations.tariff is None
            and self.likelihood.distributional
        ):
            posterior["mu"], dims["mu"] = self.model.group_locations(self.draws), ["group"]
        for number, (factor, effect) in enumerate(self.model.effects(self.draws).items(), 1):
            posterior[f"effect_{number}"], dims[f"effect_{number}"] = effect, [f"level_{number}"]
            coords[f"level_{number}"] = self.observations.factor(factor)[1]
        trace = self.trace
        groups = {
            "posterior": {name: trace.by_chain(values) for name, values in posterior.items()},
            "sample_stats": {"diverging": trace.diverging, "energy": trace.energy},
        }
        return from_dict(groups, dims=dims, coords=coords)


def summarise(draws: Array, statistic: str) -> Array:
    """The posterior mean or median of each column."""
    return draws.mean(axis=0) if statistic == "mean" else np.median(draws, axis=0)


def interval(draws: Array) -> Array:
    """The 95% equal-tailed interval of each column."""
    return quantiles(draws, 0.025, 0.975)


def quantiles(draws: Array, *shares: float) -> Array:
    """One row for each share. SciPy sorts once for them all, in half of NumPy's time."""

    def of(some: Array) -> Array:
        return stats.quantile(np.ascontiguousarray(some.T), shares, axis=-1, keepdims=True).T

    if draws.ndim != 2 or draws.size < 2 * _SORTED_AT_ONCE:
        return of(draws)
    pieces = min(draws.size // _SORTED_AT_ONCE, draws.shape[1])
    return np.hstack(in_threads(of, np.array_split(draws, pieces, axis=1)))


def product(draws: Sequence[Array]) -> Array:
    """Multiply independent fits' draws. A longer run is thinned, so that all its chains count."""
    n = min(map(len, draws))
    return reduce(np.multiply, (evenly(values, n) for values in draws))


def evenly(draws: Array, n: int) -> Array:
    """`n` evenly spaced draws."""
    return draws if len(draws) == n else draws[np.linspace(0, len(draws) - 1, n).astype(int)]


def fit_model(
    observations: Observations,
    settings: ModelSettings,
    sampler: Sampler | None = None,
    seed: int = 1,
    careful: bool = True,
) -> Fit:
    """Fit the family that `settings` names. If `careful`, a run that diverges is repeated with
    smaller steps, and one that is only too short is lengthened."""
    family, model = prepare(observations, settings)
    asked = sampler or Sampler()
    fit = fit_prepared(family, model, asked, seed)
    while careful and fit.reruns < len(RERUNS) and falls_short(fit.diagnostics, fit.trace):
        if fit.trace.steps.mean() > _HOPELESS_STEPS:
            break
        if fit.trace.diverging.mean() > DIVERGENT_SHARE:
            slower = with_more_care(asked, fit.trace.settings, RERUNS[fit.reruns])
            fit = fit_prepared(family, fit.model, slower, seed, fit.reruns + 1)
        elif asked.draws is None and (more := further_draws(fit.diagnostics, fit.trace)):
            fit = _lengthened(fit, more)
        else:
            break
    return fit


def _lengthened(fit: Fit, further: int) -> Fit:
    """Each chain followed by an independent one, so that no draw is wasted."""
    more = {"draws": further}
    seed, first = (fit.seed + (fit.reruns + 1) * _NEW_SEED) % 2**64, fit.trace
    later = fit_prepared(fit.family, fit.model, first.settings.model_copy(update=more), seed)
    draws = {n: first.joined(x, later.trace, later.draws[n]) for n, x in fit.draws.items()}
    return Fit(fit.model, draws, fit.family, first + later.trace, fit.seed, fit.reruns + 1)


def fit_prepared(family: Family, model: Model, sampler: Sampler, seed: int, reruns: int = 0) -> Fit:
    """Sample a model once."""
    sampled, trace = run_sampler(model.definition(), sampler, seed)
    draws = model.condition(sampled, np.random.default_rng([seed, 0]))
    return Fit(model, draws, family, trace, seed, reruns)

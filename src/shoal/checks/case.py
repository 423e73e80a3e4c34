"""One model under examination, and what several checks need to know of it."""

from functools import cached_property
from typing import TYPE_CHECKING
from zlib import crc32

import numpy as np

from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Threshold, Untested
from shoal.checks.convergence import CHECK as CONVERGENCE
from shoal.checks.finding import Finding
from shoal.checks.loo import Loo, leave_one_out
from shoal.errors import ShoalError
from shoal.models.fit import Fit, fit_model, summarise
from shoal.models.sample import Sample
from shoal.models.support import check_estimable
from shoal.spec import ModelSettings, Sampler
from shoal.words import named

if TYPE_CHECKING:
    from shoal.checks.panel import Panel

_QUICK = Sampler(chains=2, draws=500, tune=200)
_CHUNK = 50_000


class Case:
    """A fit, its name, and its title as it reads after "the"."""

    def __init__(self, fit: Fit, panel: "Panel", name: str, title: str) -> None:
        self.fit, self.panel, self.name, self.title = fit, panel, name, title
        self.sample, self.law = fit.sample, fit.law
        self.results: dict[str, Finding | Untested | None] = {}

    def result(self, check: Check) -> Finding | Untested | None:
        """A check's result, measured once."""
        if check.id not in self.results:
            self.results[check.id] = check.run(self)
        return self.results[check.id]

    def has(self, status: str) -> bool:
        """Whether any check so far has this status."""
        return any(isinstance(f, Finding) and f.status == status for f in self.results.values())

    @property
    def converged(self) -> bool:
        """Whether the draws can be used."""
        found = self.result(CONVERGENCE)
        return isinstance(found, Finding) and found.status != "fail"

    def limit(self, threshold: Threshold) -> float:
        """The user's value of a threshold, or else Shoal's."""
        return self.panel.spec.thresholds.get(threshold.name, threshold.default)

    @property
    def level(self) -> float:
        """The significance threshold."""
        return self.limit(SIGNIFICANCE)

    @property
    def material(self) -> float:
        """The change that matters, in units of `size`."""
        return self.limit(MATERIAL)

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers that no other check's use of them can change."""
        return np.random.default_rng([self.panel.spec.seed, crc32(purpose.encode())])

    @property
    def additive(self) -> bool:
        """Whether the model would say the same of the values plus a constant."""
        return self.law.link.name == "identity" and not self.law.scale.log

    def size(self, estimate: Array) -> Array:
        """What a change in an estimate is measured against."""
        spread = self.sample.moments.total_sd
        if self.additive:
            return np.full(np.shape(estimate), spread or 1.0)
        return np.maximum(np.abs(estimate), 1e-12 * spread)

    def named(self, group: int) -> str:
        """A group's label as it reads in a sentence."""
        factor, *more = self.panel.factors
        label = self.sample.labels[group]
        return f"cell {label}" if more else named(factor, label)

    def level_named(self, factor: str, label: str) -> str:
        """The same for one level of a factor."""
        return named(factor, label, always=len(self.panel.factors) > 1)

    def refit(self, sample: Sample, settings: ModelSettings | None = None) -> Fit | None:
        """A short run on other rows or settings; None if the model cannot be fitted to them."""
        if not len(sample):
            return None
        try:
            check_estimable(sample)
            return fit_model(sample, settings or self.fit.settings, _QUICK, self.fit.seed, False)
        except ShoalError:
            return None

    def fitted(self) -> Array:
        """Every row's estimate."""
        sample, fit = self.sample, self.fit
        if not sample.covariates:
            if sample.tariff is None:
                return fit.estimate[sample.group]
            return (fit.estimate / fit.model.tariff)[sample.group] * sample.tariff
        few = fit.thin(int(np.clip(20_000_000 / len(sample), 20, 400)))
        chunks = np.array_split(np.arange(len(sample)), 1 + len(sample) // _CHUNK)
        means = (few.mean(sample.take(chunk)) for chunk in chunks)
        return np.concatenate([summarise(draws, self.law.statistic) for draws in means])

    @cached_property
    def loo(self) -> Loo | None:
        """Each held-out row's prediction from the others; None if no row has others."""
        rows = self.panel.held_out
        return leave_one_out(self.fit, rows, self.rng("loo")) if len(rows) > 1 else None

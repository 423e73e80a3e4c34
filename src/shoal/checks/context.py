"""What a check is given: one model, its rows and its rivals. Nothing in it can be changed."""

import json
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Remedy, Threshold
from shoal.checks.expectation import Expectation, expectation
from shoal.checks.loo import Loo, leave_one_out
from shoal.checks.observed import CheckedRows
from shoal.checks.protocol import CheckableModel, Traits
from shoal.checks.residuals import Residuals, residuals
from shoal.models.moments import moments
from shoal.models.observations import Observations
from shoal.shell import quote
from shoal.spec import Covariate, Spec

_SIGNED = 0.01
"""With more than this share of negative values, an estimate's own size means little."""


@dataclass(frozen=True, eq=False)
class CheckedModel:
    """A model and its rows, with what several checks compute from them."""

    model: CheckableModel
    data: CheckedRows
    title: str = "model"
    """As it reads after "the"."""
    family: str | None = None

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers that no other check's use of them can change."""
        return np.random.default_rng([self.data.spec.seed, crc32(purpose.encode())])

    @cached_property
    def expected(self) -> Expectation:
        """What the model expects of each of `data.scanned`."""
        return expectation(self.model, self.data.scanned)

    @cached_property
    def residuals(self) -> Residuals:
        """Of each of `data.rows`."""
        rows = self.data.rows
        own = self.expected if rows is self.data.scanned else expectation(self.model, rows)
        return residuals(self.model, rows, own.mean, own.variance, self.rng("residuals"))

    @cached_property
    def loo(self) -> Loo | None:
        """Each held-out row's prediction from the others; None if no row has others."""
        rows = self.data.held_out
        return leave_one_out(self.model, rows, self.rng("loo")) if len(rows) > 1 else None

    @cached_property
    def signed(self) -> bool:
        """Whether the values fall on both sides of zero by nature."""
        observations = self.data.observations
        return observations.kind == "known-se" or bool((observations.y < 0).mean() > _SIGNED)

    @cached_property
    def recorded(self) -> Array:
        """What the model expects each group's rows to average. That is its estimate, unless the
        rows have limits or deductibles of their own."""
        if not self.data.observations.bounds:
            return self.model.figures.estimate
        rows = self.data.scanned
        return moments(self.expected.mean, rows.weight, rows.group, rows.n_groups).mean

    @property
    def imbalance(self) -> float:
        """The fitted total over the actual, less one."""
        return self.data.observations.moments.imbalance(self.recorded)


@dataclass(frozen=True, eq=False)
class CheckContext:
    """The argument of every check."""

    subject: CheckedModel
    rivals: tuple[CheckedModel, ...] = ()
    """Other models of the same rows, which converged and failed no screening check."""
    plain: CheckedModel | None = None
    """The same model with default priors, where the user set others."""
    tails: pd.DataFrame | None = None
    """For losses with limits or deductibles: each family, as `Candidates.tails` gives them."""

    @property
    def model(self) -> CheckableModel:
        """The model under examination."""
        return self.subject.model

    @property
    def traits(self) -> Traits:
        """What it claims."""
        return self.subject.model.traits

    @property
    def data(self) -> CheckedRows:
        """The rows, the subsets of them that checks use, and their names."""
        return self.subject.data

    @property
    def observations(self) -> Observations:
        """All the rows."""
        return self.subject.data.observations

    @property
    def spec(self) -> Spec:
        """The settings. A check may read none that is only wording."""
        return self.subject.data.spec

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers that no other check's use of them can change."""
        return self.subject.rng(purpose)

    def limit(self, threshold: Threshold) -> float:
        """The user's value of a threshold, or else Shoal's."""
        return threshold.value(self.spec)

    @property
    def level(self) -> float:
        """The significance threshold."""
        return self.limit(SIGNIFICANCE)

    @property
    def material(self) -> float:
        """The change that matters, in units of `size`."""
        return self.limit(MATERIAL)

    def size(self, estimate: Array) -> Array:
        """What a change in an estimate is measured against: the estimate itself. Under an additive
        model it is the rows' standard deviation, if that is smaller or the values are signed."""
        spread = self.observations.moments.total_sd or 1.0
        own = np.maximum(np.abs(estimate), 1e-12 * spread)
        if not self.traits.additive:
            return own
        return np.full(np.shape(estimate), spread) if self.subject.signed else own.clip(max=spread)

    def default_or(self, advice: str) -> Remedy:
        """A remedy that suggests the default family, which assumes least. Where that is already in
        use or cannot fit these data, the remedy is `advice`."""
        if (
            self.traits.origin != "named"
            or self.observations.kind == "known-se"
            or self.observations.bounds
        ):
            return Remedy(advice)
        return Remedy("Use --family means, which assumes least.", {"family": "means"})

    def with_covariates(self, lead: str, covariates: list[Covariate]) -> Remedy:
        """A sentence that ends in the options which give these covariates."""
        keys = [own.model_dump(mode="json", exclude_defaults=True) for own in covariates]
        options = " ".join(f"--covariate {quote(own.column)}" for own in covariates)
        if any(len(own) > 1 for own in keys):
            options = f"--set {quote(f'covariates={json.dumps(keys, ensure_ascii=False)}')}"
        return Remedy(f"{lead}: {options}.", {"covariates": keys})

    def leave_out(self, lead: str, column: str, value: str) -> Remedy:
        """A sentence that ends in the filter which drops the rows that hold a value."""
        if self.traits.origin == "elsewhere":
            return Remedy(f"{lead}.")
        name = f"`{column}`" if set(column) & set("<>=!") else column
        operand = '"{}"'.format(value.replace('"', '""')) if set(value) & set("\"'<>=") else value
        condition = f"{name} != {operand}"
        settings = {"filter": [*self.spec.filter, condition]}
        return Remedy(f"{lead}: --filter {quote(condition)}.", settings)

"""The finished analysis, from which every figure, table and sentence is made."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import pandas as pd

from shoal.analysis.atlas import Atlas
from shoal.analysis.excess import Excess
from shoal.analysis.experience import Monitoring
from shoal.analysis.holdout import Holdout
from shoal.analysis.impact import Impact
from shoal.analysis.league import League
from shoal.analysis.limits import Limits
from shoal.analysis.provenance import Provenance
from shoal.analysis.review import Review, review
from shoal.arrays import Array
from shoal.auditing.records import Audit
from shoal.catastrophe.records import Study
from shoal.checks.finding import Finding, Status, Untested, worst_first
from shoal.checks.validation import Validation
from shoal.data.dataset import Account
from shoal.models.buhlmann import BuhlmannStraub
from shoal.models.choice import Choice
from shoal.models.fit import Fit
from shoal.models.observations import Observations
from shoal.scoring.tariff import Tariff
from shoal.spec import Spec


@dataclass(frozen=True)
class Part:
    """One modelled quantity, with every model fitted to it."""

    observations: Observations
    choice: Choice
    benchmark: BuhlmannStraub | None
    validation: Validation

    @property
    def fits(self) -> dict[str, Fit]:
        """Every fitted model, by name."""
        return self.validation.fits

    @property
    def requested(self) -> Fit:
        """The model that the user asked for, or that Shoal chose from the data."""
        return self.fits[self.validation.requested]

    @property
    def recommended(self) -> Fit:
        """The model whose figures lead."""
        return self.fits[self.validation.recommended]

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The checks of the recommended model."""
        return self.validation.findings[self.validation.recommended]


@dataclass(frozen=True)
class Estimates:
    """One model's figures on the data's own scale, with any load for capped claims."""

    groups: pd.DataFrame
    """group, n, volume, observed, estimate, lower, upper, sd, credibility, statistic; with
    `expected`, also tariff and change; as a product, also frequency and severity."""
    levels: pd.DataFrame
    """One row per group and one categorical column per factor."""
    new_group: dict[str, float]
    """The median (`estimate`), `lower` and `upper` of a group that is not in the data."""
    total: dict[str, float]
    """actual, fitted, lower, upper: volume times estimate, summed over groups."""
    rating: pd.DataFrame
    """Per factor level: factor, level, n, volume, claims, actual, fitted, one_way, relativity,
    lower, upper, base, to_average. Only the requested and recommended models have rows."""
    contrast: Literal["ratio", "difference"]
    """How `rating` compares a level with its base: a difference where values can be negative."""
    predictions: pd.DataFrame
    """For each entry of `predict`: group, seen, estimate, lower, upper, statistic, and
    `outside`: whether a covariate lies beyond its range in the data."""
    load: float
    """What the excess over `cap` multiplies the total by; 1 with no cap. Groups' loads differ."""
    tariff: Tariff | None = None
    """The model as tables that score any row. Only where `rating` has rows, and not under
    `suppress`."""


def without_estimates() -> Estimates:
    """What stands for the figures where a model is only checked."""
    columns = ["group", "n", "volume", "observed", "estimate", "lower", "upper"]
    none = pd.DataFrame()
    return Estimates(pd.DataFrame(columns=columns), none, {}, {}, none, "ratio", none, 1.0)


@dataclass(frozen=True)
class Disclosure:
    """What `suppress` withheld."""

    minimum: int
    withheld: Array
    """Whether each group rests on fewer than `minimum` people or events."""
    totals: bool
    """Whether sums over all groups are given. If not, they would give a withheld figure back."""
    rows: dict[str, int]
    """Those of the numbers of rows `read`, `used` and `excluded` that may be published."""
    lossy: bool
    """Whether some group lost over a tenth of its rows."""
    unpriced: bool
    """Whether some claims or events have no amount."""
    binary: bool
    """Whether the values averaged are all 0 or 1, so that each kind is counted."""


@dataclass(frozen=True)
class Analysis:
    """Everything computed. Only `spec`'s wording may change without a refit."""

    spec: Spec
    account: Account
    observations: Observations
    """The rows as the headline quantity sees them, before any cap."""
    parts: tuple[Part, ...]
    """One part, or frequency then severity where the estimate is their product."""
    models: dict[str, Estimates]
    requested: str
    recommended: str
    excess: Excess | None = field(default=None, kw_only=True)
    """Set where some claim passes `cap`."""
    limits: Limits | None = field(default=None, kw_only=True)
    """Set with `limit` or `deductible`."""
    holdout: Holdout | None = field(default=None, kw_only=True)
    impact: Impact | None = field(default=None, kw_only=True)
    """Set with `expected`, but not under `suppress`."""
    leagues: tuple[League, ...] = field(default=(), kw_only=True)
    """One for each of crossed factors, in their order, and otherwise one of the groups."""
    atlas: Atlas | None = field(default=None, kw_only=True)
    """Set where a factor's levels are places."""
    catastrophe: Study | None = field(default=None, kw_only=True)
    audit: Audit | None = field(default=None, kw_only=True)
    """Set for a model fitted elsewhere. Then the one part has no fits, and there are no groups."""
    monitoring: Monitoring | None = field(default=None, kw_only=True)
    """Set where a stored model meets later rows. Then too there are no fits and no groups."""
    disclosure: Disclosure | None = field(default=None, kw_only=True)
    """Set under `suppress`. Then `observations` and the fits are private, and the rest has gaps."""
    provenance: Provenance | None = field(default=None, kw_only=True)
    """Set by `cached_analysis`."""
    halfway: pd.DataFrame | None = field(default=None, kw_only=True)
    """The groups' figures from these data under the previous run's settings, where both differ."""

    @property
    def estimates(self) -> Estimates:
        """The recommended figures."""
        return self.models[self.recommended]

    @property
    def tariff(self) -> Tariff | None:
        """The recommended model's. There is none in an audit, or under `suppress`."""
        return self.estimates.tariff

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The checks of the recommended figures, worst first."""
        found = list(self.catastrophe.findings if self.catastrophe else ())
        found += [finding for part in self.parts for finding in part.findings]
        found += [self.holdout.finding] if self.holdout else []
        return worst_first(found)

    @property
    def untested(self) -> tuple[Untested, ...]:
        """The checks that could say nothing of the recommended figures."""
        found = (part.validation for part in self.parts)
        return tuple(check for v in found for check in v.untested.get(v.recommended, ()))

    @cached_property
    def review(self) -> Review:
        """The reviewer's answers and approval, as far as they hold for this analysis."""
        return review(self)

    @property
    def rows(self) -> dict[str, int]:
        """The numbers of rows `read`, `used` and `excluded`, less any that is withheld."""
        if self.disclosure:
            return self.disclosure.rows
        return {key: getattr(self.account, key) for key in ("read", "used", "excluded")}

    @property
    def multiplied(self) -> list[Fit]:
        """The fits whose product is the recommended estimate."""
        fits = [part.recommended for part in self.parts]
        return [self.catastrophe.frequency, *fits[1:]] if self.catastrophe else fits

    @property
    def verdict(self) -> Status:
        """The worst status among the checks of the recommended figures."""
        return self.findings[0].status

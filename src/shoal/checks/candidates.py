"""The models fitted to one quantity, and what has been found of each. Only here are fits made."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from shoal.checks.check import Check
from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.finding import Finding, Untested, worst_first
from shoal.checks.fitted import Fitted
from shoal.checks.observed import CheckedRows
from shoal.checks.table import CHECKS
from shoal.checks.tails import compare
from shoal.models.choice import routine_settings
from shoal.models.fit import Fit, fit_model
from shoal.models.support import family_named, resolved
from shoal.spec import ModelSettings, Priors, Spec
from shoal.workers import in_threads

_DRAWS = 1_000
"""If the user asks for more draws than this, challengers still get only the default number."""
_CONVERGENCE = CHECKS[0]


@dataclass(eq=False)
class Candidate:
    """One model, under its name."""

    name: str
    fit: Fit
    subject: CheckedModel
    results: dict[str, Finding | Untested | None] = field(default_factory=dict)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """So far, worst first."""
        results = (self.results.get(check.id) for check in CHECKS)
        return worst_first(found for found in results if isinstance(found, Finding))

    @property
    def untested(self) -> tuple[Untested, ...]:
        """The checks that could say nothing."""
        return tuple(found for found in self.results.values() if isinstance(found, Untested))

    def has(self, status: str) -> bool:
        """Whether any check so far has this status."""
        return any(finding.status == status for finding in self.findings)

    @property
    def converged(self) -> bool:
        """Whether the draws can be used."""
        found = self.results[_CONVERGENCE.id]
        return isinstance(found, Finding) and found.status != "fail"


class Candidates:
    """Fits each model once, when it is first asked for, and runs each check on it once."""

    def __init__(self, fit: Fit, spec: Spec, progress: Callable[[str], None]) -> None:
        self.data, self.spec, self.progress = CheckedRows(fit.observations, spec), spec, progress
        self.entries: dict[str, Candidate] = {}
        self.requested = self._enter(fit, fit.family.name, f"{fit.family.title} model")
        self._known = {_identity(fit.settings): self.requested}
        ample = (spec.sampler.draws or 0) > _DRAWS
        self._sampler = spec.sampler.model_copy(update={"draws": None} if ample else {})

    def _enter(self, fit: Fit, name: str, title: str) -> Candidate:
        family = name if name == fit.family.name else None
        entry = Candidate(name, fit, CheckedModel(Fitted(fit), self.data, title, family))
        entry.results[_CONVERGENCE.id] = _CONVERGENCE.run(CheckContext(entry.subject))
        self.entries[name] = entry
        return entry

    def entry(
        self, settings: ModelSettings, name: str | None = None, careful: bool = True
    ) -> Candidate:
        """The model with these settings. One that the user named keeps that name."""
        settings = resolved(settings)
        known = self._known.get(_identity(settings))
        if known and name is None:
            return known
        own, title = (name, f"“{name}” model") if name else self._describe(settings)
        while own in self.entries or (not name and own in self.spec.alternatives):
            own += " (alternative)" if name else " (challenger)"
        if known:
            return self._enter(known.fit, own, title)
        self.progress(f"Fitting the {title}")
        fit = fit_model(self.data.observations, settings, self._sampler, self.spec.seed, careful)
        entry = self._enter(fit, own, title)
        if name is None:
            self._known[_identity(settings)] = entry
        return entry

    def _describe(self, settings: ModelSettings) -> tuple[str, str]:
        family, asked = family_named(settings.family), self.requested.fit.settings
        name, title = family.name, f"{family.title} model"
        if settings.transform != family.transforms[0]:
            name, title = f"{name}, {settings.transform}", f"{title} on the log scale"
        if (asked.priors.groups and not settings.priors.groups) or name in self.entries:
            return f"{name}, default priors", f"{title} with default priors"
        return name, title

    def challengers(self) -> list[Candidate]:
        """The plausible other families and, if the user set priors, the same without them.

        One that falls short is rerun only if it may have to lead.
        """
        asked, careful = self.requested.fit.settings, self.requested.has("fail")
        every = [*routine_settings(self.data.observations, asked), with_default_priors(asked)]
        found = dict.fromkeys(self.entry(settings, careful=careful) for settings in every)
        return [entry for entry in found if entry is not self.requested]

    @cached_property
    def tails(self) -> pd.DataFrame | None:
        """For losses with limits or deductibles, every family whose sampler converged, by name:
        the columns of `tails.compare`, its `title`, and the `average` of its estimates."""
        observations, first = self.data.observations, self.requested
        if not observations.bounds:
            return None
        others = routine_settings(observations, first.fit.settings)
        entries = [first, *(self.entry(s) for s in others if s.family != first.name)]
        entries = [entry for entry in entries if entry.converged] or [first]
        share = observations.moments.weight / observations.moments.weight.sum()
        return compare({entry.name: entry.subject for entry in entries}).assign(
            title=[entry.subject.title for entry in entries],
            average=[entry.fit.estimate @ share for entry in entries],
        )

    def screen(self, entries: Iterable[Candidate]) -> None:
        """Run the checks that every model faces."""
        for entry in list(entries):
            self._run(
                entry, CheckContext(entry.subject), [c for c in CHECKS if c.scope == "every model"]
            )

    def examine(self, entry: Candidate) -> None:
        """Run every check on one model, and compare it with the others fitted so far."""
        if not entry.converged:
            return
        plain = with_default_priors(entry.fit.settings)
        free = self.entry(plain) if plain != entry.fit.settings else None
        self.screen(self.entries.values())
        self.progress(f"Checking the {entry.subject.title}")
        # The checks will want every model's leave-one-out scores, and these are cached.
        in_threads(lambda e: e.converged and e.subject.loo, self.entries.values())
        sound = (e for e in self.entries.values() if e is not entry and not e.has("fail"))
        rivals = tuple(other.subject for other in sound)
        unset = free.subject if free and free.converged else None
        context = CheckContext(entry.subject, rivals, unset, self.tails)
        # What is true of the data is true whichever model leads.
        shared = (c.id for c in CHECKS if c.scope == "data" and c.id in self.requested.results)
        entry.results |= {id_: self.requested.results[id_] for id_ in shared}
        self._run(entry, context, CHECKS)

    @staticmethod
    def _run(entry: Candidate, context: CheckContext, checks: Iterable[Check]) -> None:
        """Failed convergence stops every other check."""
        for check in checks if entry.converged else ():
            if check.id not in entry.results:
                entry.results[check.id] = check.run(context)


def with_default_priors(settings: ModelSettings) -> ModelSettings:
    """The same model without the user's distributions. Its fixed constants stay."""
    constants = {key: value for key, value in settings.priors if isinstance(value, float)}
    return settings.model_copy(update={"priors": Priors().model_copy(update=constants)})


def _identity(settings: ModelSettings) -> Hashable:
    """Two families that build the same model from the same options are one model."""
    return family_named(settings.family).build, settings.model_dump_json(exclude={"family"})

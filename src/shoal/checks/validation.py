"""Check a model, fit its challengers, and record what was found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from shoal.checks.candidates import Candidate, Candidates
from shoal.checks.comparison import benchmarks, gain, losses
from shoal.checks.extensions import Extension, base_of, judge
from shoal.checks.finding import Finding, Untested
from shoal.checks.holdout import PARETO_K
from shoal.checks.leading import choose_tail, leader
from shoal.models.fit import Fit
from shoal.spec import Spec


@dataclass(frozen=True)
class Validation:
    """Every model fitted to one quantity, and what the checks found."""

    fits: dict[str, Fit]
    findings: dict[str, tuple[Finding, ...]]
    """By model name, worst first. A challenger that does not lead has only the screening checks."""
    requested: str
    recommended: str
    reason: str = ""
    """Why a challenger leads, when one does."""
    titles: dict[str, str] = field(default_factory=dict)
    """By model name, what follows "the" in a sentence."""
    untested: dict[str, tuple[Untested, ...]] = field(default_factory=dict)
    """By model name, the checks that could not run."""
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)
    extensions: tuple[Extension, ...] = ()
    tails: pd.DataFrame | None = None
    """For losses with limits or deductibles: see `Candidates.tails`."""
    notes: tuple[str, ...] = ()
    """Where the size of the data limited the work."""

    def finding(self, model: str, check: str) -> Finding | None:
        """One model's result on one check, if it ran."""
        return next((found for found in self.findings[model] if found.id == check), None)


def validate(
    fit: Fit, spec: Spec, progress: Callable[[str], None], automatic: bool = False
) -> Validation:
    """Check the requested model, and name the one whose figures lead.

    Each of the spec's alternatives must name its family. `automatic` means that the fit's was not
    named by the user.
    """
    candidates = Candidates(fit, spec, progress)
    if automatic:
        candidates.requested = choose_tail(candidates)
    requested = candidates.requested
    if spec.validation == "none":
        return _record(candidates, requested)

    progress(f"Checking the {requested.subject.title}")
    candidates.screen([requested])
    if not candidates.data.costly:
        candidates.challengers()
    alternatives = [
        candidates.entry(settings, name) for name, settings in spec.alternatives.items()
    ]
    bases = [base_of(entry, candidates) for entry in alternatives]
    candidates.examine(requested)
    leading = leader(candidates)
    candidates.screen(candidates.entries.values())
    extensions = (judge(e, base or leading) for e, base in zip(alternatives, bases, strict=True))
    notes = candidates.data.notes()
    if candidates.data.costly and not (requested.has("fail") or fit.observations.bounds):
        notes.append("With data this large, other families are fitted only if the model fails.")
    return _record(
        candidates,
        leading,
        comparison=_comparison(candidates),
        extensions=tuple(extensions),
        notes=tuple(notes),
    )


def _comparison(candidates: Candidates) -> pd.DataFrame:
    """Per model or benchmark: imbalance, held-out error and log density, and the gain over the
    requested model."""
    data, requested, records = candidates.data, candidates.requested, []
    limit = PARETO_K.value(candidates.spec)
    for entry in candidates.entries.values():
        subject = entry.subject
        record: dict[str, object] = {"name": entry.name, "fitted": True}
        if entry.converged and subject.model.traits.target == "mean":
            record["imbalance"] = subject.imbalance
        if entry.converged and (loo := subject.loo):
            record["error"] = np.sqrt(losses(data, loo.prediction).sum())
            record["high_k"] = (loo.pareto_k > limit).sum()
            record["elpd"] = np.nan if loo.density is None else loo.density.sum()
        if entry.converged and requested.converged and (found := gain(subject, requested.subject)):
            record |= {"gain": found.value, "gain_se": found.error, "clear": found.clear()}
        records.append(record)
    if len(data.held_out) > 1:
        for name, prediction in benchmarks(data).items():
            error = np.sqrt(losses(data, prediction).sum())
            records.append({"name": name, "fitted": False, "error": error})
    columns = ["name", "fitted", "imbalance", "error", "elpd", "gain", "gain_se", "clear", "high_k"]
    return pd.DataFrame(records, columns=columns)


def _record(candidates: Candidates, leading: Candidate, **more: Any) -> Validation:
    tails = candidates.tails
    entries, requested, reason = candidates.entries.values(), candidates.requested, ""
    if leading is not requested:
        why = "also fails, but is in balance" if leading.has("fail") else "fails no check"
        reason = (
            f"{requested.findings[0].message} The {leading.subject.title} {why}, so its figures "
            "lead."
        )
    return Validation(
        {entry.name: entry.fit for entry in entries},
        {entry.name: entry.findings for entry in entries},
        requested.name,
        leading.name,
        reason,
        {entry.name: entry.subject.title for entry in entries},
        {entry.name: entry.untested for entry in entries},
        tails=tails,
        **more,
    )

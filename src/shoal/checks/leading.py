"""Which model's figures the report leads with."""

import numpy as np

from shoal.checks.balance import BALANCE, RUNAWAY
from shoal.checks.candidates import Candidate, Candidates
from shoal.checks.tails import best


def choose_tail(candidates: Candidates) -> Candidate:
    """Where no family is named for losses with limits or deductibles, the best tail stands as the
    requested model."""
    if candidates.tails is None:
        return candidates.requested
    return candidates.entries[best(candidates.tails)]


def leader(candidates: Candidates) -> Candidate:
    """The requested model, unless it fails a check; then the best challenger that fails none.

    If every model fails, the requested one stays. The exception is a fitted total of more than
    twice the actual, when the default model's figures are shown, being at least of the right size.
    """
    requested = candidates.requested
    study = candidates.spec.catastrophe
    # A study's `severity` names the tail that leads, whatever is found of it.
    if not requested.has("fail") or (
        study and study.severity and candidates.data.observations.bounds
    ):
        return requested
    challengers = candidates.challengers()
    candidates.screen(challengers)
    eligible = [entry for entry in challengers if _eligible(entry, candidates)]
    for entry in sorted(eligible, key=lambda entry: _order(entry, candidates)):
        candidates.examine(entry)
        if not entry.has("fail"):
            return entry
    default = next((entry for entry in challengers if _default(entry) and entry.converged), None)
    if default and requested.subject.imbalance > RUNAWAY:
        candidates.examine(default)
        return default
    return requested


def _default(entry: Candidate) -> bool:
    return entry.subject.model.traits.origin == "default"


def _eligible(entry: Candidate, candidates: Candidates) -> bool:
    """Another family could pass by discounting the very rows at fault, so it must also balance."""
    if entry.has("fail"):
        return False
    limit = BALANCE.value(candidates.spec)
    same = entry.fit.family is candidates.requested.fit.family
    return same or _default(entry) or abs(entry.subject.imbalance) <= limit


def _order(entry: Candidate, candidates: Candidates) -> tuple[bool, bool, float]:
    """The sort key of a challenger: no check to review, then the requested family, then the best
    held-out score. The default model has no score. It comes last among models that pass everything,
    and first among those with a check to review, since it assumes least."""
    loo, doubted = entry.subject.loo, entry.has("review")
    score = loo.density.sum() if loo and loo.density is not None else (-np.inf, np.inf)[doubted]
    return doubted, entry.fit.family is not candidates.requested.fit.family, -score

"""Run the checks on a model, fit its challengers and decide which figures lead."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shoal.checks.balance import RUNAWAY
from shoal.checks.case import Case
from shoal.checks.check import Untested
from shoal.checks.comparison import comparison
from shoal.checks.extensions import Extension, base_of, judge
from shoal.checks.finding import SEVERITY, Finding
from shoal.checks.panel import HELD_OUT, Panel
from shoal.checks.table import CHECKS
from shoal.models.fit import Fit
from shoal.models.moments import BALANCE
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
    untested: dict[str, dict[str, str]] = field(default_factory=dict)
    """By model name and check title, why a check could not run."""
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)
    extensions: tuple[Extension, ...] = ()
    notes: tuple[str, ...] = ()
    """Where the size of the data limited the work."""

    def finding(self, model: str, check: str) -> Finding | None:
        """One model's result on one check, if it ran."""
        return next((found for found in self.findings[model] if found.id == check), None)


def validate(fit: Fit, spec: Spec, progress: Callable[[str], None]) -> Validation:
    """Check the requested model, and name the one whose figures lead.

    Each of the spec's alternatives must name its family.
    """
    panel = Panel(fit, spec, progress)
    requested = panel.requested
    if spec.validation == "none":
        requested.result(CHECKS[0])
        return _record(panel, requested)

    progress(f"Checking the {requested.title}")
    _examine(requested, fully=False)
    if not panel.costly:
        panel.challengers()
    alternatives = [panel.case(settings, name) for name, settings in spec.alternatives.items()]
    bases = [base_of(case, panel) for case in alternatives]
    _screen_all(panel)
    _examine(requested)
    leader = (_leader(panel) if requested.has("fail") else None) or requested
    _screen_all(panel)
    extensions = (judge(c, base or leader) for c, base in zip(alternatives, bases, strict=True))
    return _record(panel, leader, tuple(extensions), _notes(panel))


def _examine(case: Case, fully: bool = True) -> None:
    """Failed convergence stops every other check."""
    for check in CHECKS if case.converged else ():
        if fully or check.screens:
            case.result(check)


def _screen_all(panel: Panel) -> None:
    done = 0
    while done < len(panel.cases):
        _examine(list(panel.cases.values())[done], fully=False)
        done += 1


def _leader(panel: Panel) -> Case | None:
    """The first challenger to survive every check. One out of balance can lead only if it is the
    requested family under default priors. After balance come: nothing to review, the requested
    family, and the held-out score. The model with no distribution has no score, and comes first
    among doubted models and last among sound ones."""
    challengers, asked = panel.challengers(), panel.requested.fit.family

    def order(case: Case) -> tuple[bool, bool, bool, float]:
        score = case.loo.density.sum() if case.loo and case.loo.density is not None else None
        doubted = case.has("review")
        if score is None:
            score = np.inf if doubted else -np.inf
        return abs(case.fit.imbalance) > BALANCE, doubted, case.fit.family is not asked, -score

    _screen_all(panel)
    able = [
        case
        for case in challengers
        if not case.has("fail") and (case.fit.family is asked or abs(case.fit.imbalance) <= BALANCE)
    ]
    for case in sorted(able, key=order):
        panel.progress(f"Checking the {case.title}")
        _examine(case)
        if not case.has("fail"):
            return case
    # Where nothing holds, figures in balance are still better to show than runaway ones.
    safe = next((case for case in challengers if case.fit.family.safe and case.converged), None)
    if safe and panel.requested.fit.imbalance > RUNAWAY:
        _examine(safe)
        return safe
    return None


def _notes(panel: Panel) -> tuple[str, ...]:
    total, notes = len(panel.sample), []
    if len(panel.rows) < total:
        notes.append(
            f"Checks of single rows, and refits that leave out groups or periods, use a random "
            f"sample of {len(panel.rows):,} of the {total:,} rows, which thins only the largest "
            "groups. Totals, drift and the search for influential rows use them all."
        )
    if len(panel.held_out) == HELD_OUT < total:
        notes.append(f"Held-out scores use {len(panel.held_out):,} of the {total:,} rows.")
    if panel.costly and not panel.requested.has("fail"):
        notes.append(
            "With data this large, other families are fitted only to measure a misfit or to "
            "replace a model that fails."
        )
    return tuple(notes)


def _record(
    panel: Panel, leader: Case, extensions: tuple[Extension, ...] = (), notes: tuple[str, ...] = ()
) -> Validation:
    cases, requested, checked = panel.cases, panel.requested, panel.spec.validation != "none"
    findings, untested = {}, {}
    for name, case in cases.items():
        results = [(check.title, case.results.get(check.id)) for check in CHECKS]
        found = [result for _, result in results if isinstance(result, Finding)]
        findings[name] = tuple(sorted(found, key=lambda finding: -SEVERITY[finding.status]))
        untested[name] = {title: r.reason for title, r in results if isinstance(r, Untested)}
    reason = ""
    if leader is not requested:
        failed = [found for found in findings[requested.name] if found.status == "fail"]
        why = "also fails, but is in balance" if leader.has("fail") else "fails no check"
        reason = f"{failed[0].message} The {leader.title} {why}, so its figures lead."
    return Validation(
        {name: case.fit for name, case in cases.items()},
        findings,
        requested.name,
        leader.name,
        reason,
        {name: case.title for name, case in cases.items()},
        untested,
        comparison(panel) if checked else pd.DataFrame(),
        extensions,
        notes,
    )

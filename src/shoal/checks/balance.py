"""Do the reported figures add up to the actual total?"""

import numpy as np

from shoal import words
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Threshold, grade
from shoal.checks.finding import Untested
from shoal.checks.measures import chance, pair, two_sided
from shoal.models.moments import ratio

BALANCE = Threshold(
    "balance",
    0.02,
    "The share by which the fitted total may miss the actual, unless chance explains it",
)
RUNAWAY = 1.0
"""A fitted total this far above the actual, as a share of it, fails whatever the scatter."""


def measure(case: Case) -> Outcome | Untested | None:
    """Judge the gap against the scatter of the rows themselves, which needs no distribution."""
    if case.traits.target != "mean":
        return Untested("The model reports medians, which do not add up to totals.")
    if case.traits.origin == "elsewhere" and case.subject.signed:
        return None
    sample, groups, figures = case.sample, case.sample.moments, case.model.figures
    rows, means = case.data.scanned, case.subject.expected.mean
    scale = ratio(groups.weight, rows.moments.weight)
    scatter = scale @ np.bincount(rows.group, (rows.weight * (rows.y - means)) ** 2, len(scale))
    own = scale * np.bincount(rows.group, rows.weight * means, len(scale))
    by_group = groups.weight * case.subject.recorded if figures.grouped else own
    actual, fitted = float(groups.weight @ groups.mean), float(by_group.sum())
    gap = groups.imbalance(ratio(by_group, groups.weight))
    if sample.bounds:
        # Under a long tail, rows that happen to hold no great loss understate their own scatter.
        modelled = scale @ np.bincount(rows.group, case.subject.expected.variance, len(scale))
        scatter = max(scatter, modelled)
    if figures.grouped and sample.time is not None:
        # A long-run figure differs from what the periods seen were expected to give.
        scatter += np.var(figures.draws @ groups.weight)
    p = float(two_sided((fitted - actual) / np.sqrt(scatter))) if scatter else 1.0
    beyond = abs(gap) > case.limit(BALANCE)
    # A runaway estimate swells the scatter about itself, and so would always pass as chance.
    runaway = gap > RUNAWAY and sample.y.min() >= 0 and not sample.bounds
    ours, theirs = pair(fitted, actual)
    if sample.counted:
        theirs = words.integer(actual)
    share, side = words.percent(abs(gap)), "above" if gap > 0 else "below"
    message = f"The fitted total, {ours}, is {share} {side} the actual, {theirs}"
    if (groups.mean < 0).any():
        message = (
            f"The fitted total, {ours}, is {side} the actual, {theirs}, by {share} of the groups’ "
            "totals taken without their signs"
        )
    if abs(gap) < 0.0005:
        whole = words.integer(actual) if sample.counted else words.number(actual)
        message = f"The fitted total matches the actual, {whole}, to within 0.1%"
    elif beyond and p < case.level:
        message += f" ({chance(p)})"
    elif beyond and not runaway:
        message += f", a gap that chance could explain ({chance(p)})"
    fails = beyond and (p < case.level or runaway)
    # Chance may explain a gap that is still too large to be used without a second look.
    status = grade(
        beyond and abs(gap) > case.material and p < 0.1 and not case.subject.signed, fails
    )
    return Outcome(
        status,
        f"{message}.",
        gap,
        case.default_or("See where the gap lies before using the figures together."),
        (sample.labels[int(np.argmax(by_group - groups.weight * groups.mean))],) * int(runaway),
        figures={"actual": actual, "fitted": fitted, "p": p},
        summary="The fitted total is out of balance with the actual.",
    )


CHECK = Check(
    "balance",
    "Balance of totals",
    measure,
    "Totals can balance while single groups are wrong in opposite directions.",
    (SIGNIFICANCE, MATERIAL, BALANCE),
    "every model",
)

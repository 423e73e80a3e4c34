"""Do the reported figures add up to the actual total?"""

import numpy as np

from shoal import words
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Threshold, grade
from shoal.checks.context import CheckContext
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


def measure(context: CheckContext) -> Outcome | Untested | None:
    """Compare the gap with √Σ(residual²), a standard error that assumes no distribution."""
    if context.traits.target != "mean":
        return Untested("The model reports medians, which do not add up to totals.")
    if context.traits.origin == "elsewhere" and context.subject.signed:
        return None
    observations = context.observations
    groups = context.observations.moments
    figures = context.model.figures
    rows, means = context.data.scanned, context.subject.expected.mean
    scale = ratio(groups.weight, rows.moments.weight)
    scatter = scale @ np.bincount(rows.group, (rows.weight * (rows.y - means)) ** 2, len(scale))
    own = scale * np.bincount(rows.group, rows.weight * means, len(scale))
    by_group = groups.weight * context.subject.recorded if figures.grouped else own
    actual, fitted = float(groups.weight @ groups.mean), float(by_group.sum())
    gap = groups.imbalance(ratio(by_group, groups.weight))
    if observations.bounds:
        # With a long tail, data that happen to hold no very large loss understate the variance.
        modelled = scale @ np.bincount(rows.group, context.subject.expected.variance, len(scale))
        scatter = max(scatter, modelled)
    if figures.grouped and observations.time is not None:
        # A long-run figure differs from what the periods seen were expected to give.
        scatter += np.var(figures.draws @ groups.weight)
    p = float(two_sided((fitted - actual) / np.sqrt(scatter))) if scatter else 1.0
    beyond = abs(gap) > context.limit(BALANCE)
    # An estimate that is far too high inflates the residuals too, and so would pass the test.
    runaway = gap > RUNAWAY and observations.y.min() >= 0 and not observations.bounds
    ours, theirs = pair(fitted, actual)
    if observations.counted:
        theirs = words.integer(actual)
    share, side = words.percent(abs(gap)), "above" if gap > 0 else "below"
    message = f"The fitted total, {ours}, is {share} {side} the actual, {theirs}"
    if (groups.mean < 0).any():
        message = (
            f"The fitted total, {ours}, is {side} the actual, {theirs}, by {share} of the groups’ "
            "totals taken without their signs"
        )
    if abs(gap) < 0.0005:
        whole = words.integer(actual) if observations.counted else words.number(actual)
        message = f"The fitted total matches the actual, {whole}, to within 0.1%"
    elif beyond and p < context.level:
        message += f" ({chance(p)})"
    elif beyond and not runaway:
        message += f", a gap that chance could explain ({chance(p)})"
    fails = beyond and (p < context.level or runaway)
    # Chance may explain a gap that is still too large to be used without a second look.
    status = grade(
        beyond and abs(gap) > context.material and p < 0.1 and not context.subject.signed, fails
    )
    return Outcome(
        status,
        f"{message}.",
        gap,
        context.default_or("See where the gap lies before using the figures together."),
        (observations.labels[int(np.argmax(by_group - groups.weight * groups.mean))],)
        * int(runaway),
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

"""Does the model predict a row that it has not seen?"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.measures import chance

PARETO_K = Threshold("pareto_k", 0.7, "The Pareto k above which a held-out score is unreliable")
UNRELIABLE = 0.1
"""With more than this share of unreliable rows, the rest say too little about calibration."""
_NOTICEABLE = 1.1
"""Errors this many times the expected size get a mention, even if chance could explain them."""


def measure(context: CheckContext) -> Outcome | Untested:
    """The size of the errors, where the figures rest on means and variances; otherwise LOO-PIT."""
    loo, rows = context.subject.loo, context.data.held_out
    if loo is None:
        return Untested("Each group has one row, so leaving out a row leaves out its group.")
    bad = int((loo.pareto_k > context.limit(PARETO_K)).sum())
    if bad > UNRELIABLE * len(rows):
        return Untested(
            f"Leaving out a row changes the fit too much to be estimated reliably: Pareto k is "
            f"above {context.limit(PARETO_K):g} for {words.out_of(bad, len(rows))} rows."
        )
    table = pd.DataFrame({"row": rows.rows, "pareto_k": loo.pareto_k})
    if loo.variance is not None:
        measured, p, message = _errors(context, rows.y - loo.prediction, loo.variance)
        remedy = Remedy("Treat the intervals as too narrow, most of all for small groups.")
    else:
        assert loo.pit is not None
        table["pit"] = loo.pit
        measured, p, message = _calibration(context, loo.pit)
        remedy = context.default_or("Do not use this model to predict single rows.")
    if bad:
        message += f" Pareto k is above {context.limit(PARETO_K):g} for {words.count(bad, 'row')}."
    return Outcome(grade(p < context.level), message, measured, remedy, evidence={"rows": table})


def _errors(context: CheckContext, errors: Array, variance: Array) -> tuple[float, float, str]:
    """The errors' size over the model's, its p, and a sentence."""
    excess = errors**2 / variance - 1
    size = np.sqrt(1 + excess.mean())
    p = stats.norm.sf(excess.sum() / np.sqrt(max(excess @ excess, 2 * len(errors))))
    message = (
        f"The errors on {len(errors):,} held-out rows are {size:.2f} times the size that the "
        "model expects"
    )
    if p < context.level:
        message += f" ({chance(p)})"
    elif size > _NOTICEABLE:
        message += f", an excess that chance could explain ({chance(p)})"
    return size, p, f"{message}."


def _calibration(context: CheckContext, pit: Array) -> tuple[float, float, str]:
    """The coverage of the 90% intervals, the p of an even spread, and a sentence."""
    coverage, test = (np.abs(pit - 0.5) <= 0.45).mean(), stats.kstest(pit, "uniform")
    p, point = test.pvalue, test.statistic_location
    covered = f"{words.percent(coverage)} of {len(pit):,} fall in their 90% intervals"
    if p >= context.level:
        lead = "Held-out rows are consistent with their predictive distributions"
        return coverage, p, f"{lead} ({chance(p)}); {covered}."
    below = point + test.statistic_sign * test.statistic
    message = (
        f"Held-out rows do not follow their predictive distributions ({chance(p)}): "
        f"{words.percent(below)} lie below the point where {words.percent(point)} should, and "
        f"{covered}."
    )
    return coverage, p, message


CHECK = Check(
    "loo",
    "Held-out rows",
    measure,
    "It tests new rows from the same groups and period, not new groups or the future.",
    (SIGNIFICANCE, PARETO_K),
)

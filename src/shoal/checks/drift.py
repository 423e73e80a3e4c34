"""Do the rows move with time in a way that the model leaves out?"""

from dataclasses import replace
from shlex import quote

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.expectation import expectation
from shoal.checks.finding import Untested
from shoal.checks.measures import chance
from shoal.checks.places import periods
from shoal.models.moments import ratio

_FEWEST = 3


def measure(case: Case) -> Outcome | Untested | None:
    """A line through each period's actual less expected, judged by the scatter about it."""
    sample = case.data.scanned
    # A catastrophe study tests the drift of its events and losses itself.
    if sample.time is None or case.spec.catastrophe:
        return None
    period, fitted = periods(sample.time)[0], _long_run(case)
    volume = np.bincount(period, sample.weight)
    seen = volume > 0
    if seen.sum() < _FEWEST:
        return Untested(f"It takes at least {words.count(_FEWEST, 'period')} to show a drift.")
    time, actual, expected = (
        np.bincount(period, sample.weight * values)[seen] / volume[seen]
        for values in (sample.time, sample.y, fitted)
    )
    volume = volume[seen]
    gap = (actual - expected) / case.size(expected)
    centred = time - np.average(time, weights=volume)
    slope = (volume * centred) @ gap / (volume @ centred**2)
    line = np.average(gap, weights=volume) + slope * centred
    df = len(time) - 2
    error = np.sqrt(volume @ (gap - line) ** 2 / df / (volume @ centred**2))
    p = float(2 * stats.t.sf(ratio(abs(slope), error, np.inf if slope else 0.0), df))
    change = line[-1] - line[0]
    table = pd.DataFrame({"time": time, "volume": volume, "actual": actual, "expected": expected})
    table["trend"] = expected + line * case.size(expected)
    drifts = p < case.level and abs(change) > case.material
    amount = f"{words.percent(abs(change))} of the average"
    if case.traits.additive:
        amount = words.number(abs(change) * case.size(expected)[0])
    message = (
        f"Against the model, values {'rise' if change > 0 else 'fall'} by {amount} from the "
        "first period to the last"
    )
    if drifts:
        message += f" ({chance(p)}), so the estimates describe the past average, not the present."
    else:
        why = "is small" if p < case.level else "chance could explain"
        message += f", which {why} ({chance(p)})."
    column, covariates = case.spec.time, case.spec.covariates
    remedy = Remedy("Keep only recent periods, with --filter, or adjust the values to one date.")
    if column and all(own.column != column for own in covariates):
        given = [own.model_dump(exclude_defaults=True) for own in covariates]
        remedy = Remedy(
            f"Fit the trend, with --covariate {quote(column)}, or adjust the values to one date.",
            {"covariates": [*given, column]},
        )
    figures = {"change": change, "p": p}
    summary = "The values drift over time, so the estimates describe the past average."
    return Outcome(
        grade(drifts), message, change, remedy, (), {"periods": table}, "", figures, summary
    )


def _long_run(case: Case) -> Array:
    """What the reported figures expect of each row. A period's own effect is no part of them, and
    would hide the drift, so the rows are shown to the model without their times."""
    rows = case.data.scanned
    if not rows.covariates and rows.tariff is None:
        return case.model.figures.estimate[rows.group]
    return expectation(case.model, replace(rows, time=None)).mean


CHECK = Check(
    "drift",
    "Drift",
    measure,
    "It looks for one straight trend shared by all groups, and can miss a cycle or a late step.",
    (SIGNIFICANCE, MATERIAL),
)

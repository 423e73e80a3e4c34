"""Do the rows move with time in a way that the model leaves out?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.expectation import expectation
from shoal.checks.finding import Untested
from shoal.checks.measures import chance
from shoal.checks.partitions import PERIODS, periods
from shoal.models.moments import moments, ratio
from shoal.spec import Covariate

_FEWEST = 3
"""A line through fewer periods leaves no residual from which to judge its slope."""


def measure(context: CheckContext) -> Outcome | Untested | None:
    """A line through each period's actual less expected, judged by the scatter about it."""
    observations = context.data.scanned
    # A catastrophe study tests the drift of its events and losses itself.
    if observations.time is None or context.spec.catastrophe:
        return None
    period, fitted = periods(observations.time)[0], _long_run(context)
    volume = np.bincount(period, observations.weight)
    seen = volume > 0
    if seen.sum() < _FEWEST:
        return Untested(f"It takes at least {words.count(_FEWEST, 'period')} to show a drift.")
    time, actual, expected = (
        np.bincount(period, observations.weight * values)[seen] / volume[seen]
        for values in (observations.time, observations.y, fitted)
    )
    volume = volume[seen]
    gap = (actual - expected) / context.size(expected)
    centred = time - np.average(time, weights=volume)
    slope = (volume * centred) @ gap / (volume @ centred**2)
    line = np.average(gap, weights=volume) + slope * centred
    df = len(time) - 2
    error = np.sqrt(volume @ (gap - line) ** 2 / df / (volume @ centred**2))
    p = float(2 * stats.t.sf(ratio(abs(slope), error, np.inf if slope else 0.0), df))
    change = line[-1] - line[0]
    table = pd.DataFrame({"time": time, "volume": volume, "actual": actual, "expected": expected})
    table["trend"] = expected + line * context.size(expected)
    drifts = p < context.level and abs(change) > context.material
    amount = f"{words.percent(abs(change))} of the average"
    if context.traits.additive:
        amount = words.number(abs(change) * context.size(expected)[0])
    message = (
        f"Against the model, values {'rise' if change > 0 else 'fall'} by {amount} from the "
        "first period to the last"
    )
    if drifts:
        message += f" ({chance(p)}), so the estimates describe the past average, not the present."
    else:
        why = "is small" if p < context.level else "chance could explain"
        message += f", which {why} ({chance(p)})."
    evidence, figures = {"periods": table}, {"change": change, "p": p}
    summary = "The values drift over time, so the estimates describe the past average."
    own = _steepest(context, period, fitted, float(slope))
    if own and not drifts:
        factor, place, own_change, own_p = own
        message = (
            f"In {place}, values {'rise' if own_change > 0 else 'fall'} by "
            f"{words.percent(abs(own_change))} of the average from the first period to the last, "
            f"beyond any common trend ({chance(own_p)}). Its estimate describes its past average, "
            "not its present."
        )
        figures, remedy = {"change": own_change, "p": own_p}, trend_remedy(context, factor)
        return Outcome("review", message, change, remedy, (), evidence, place, figures, summary)
    remedy = trend_remedy(context, own[0] if own else None)
    return Outcome(grade(drifts), message, change, remedy, (), evidence, "", figures, summary)


def trend_remedy(context: CheckContext, by: str | None = None) -> Remedy:
    """The time as a covariate: one trend for all, or one for each level of a factor."""
    column, covariates = context.spec.time, context.spec.covariates
    if context.traits.origin == "elsewhere":
        return Remedy(f"Give the model a trend in {column}{f' for each {by}' * bool(by)}.")
    if not column or any(own.column == column for own in covariates):
        return Remedy("Keep only recent periods, with --filter, or adjust the values to one date.")
    added = Covariate(column=column, by=by)
    lead = "Adjust the values to one date, or fit the trend and use --predict for a later one"
    return context.with_covariates(lead, [*covariates, added])


def _steepest(
    context: CheckContext, period: Array, fitted: Array, common: float
) -> tuple[str, str, float, float] | None:
    """The level whose own trend is clearest, if any is material and beyond chance: its factor,
    its name, its change and its p. Each is judged by its own periods' scatter about its line."""
    rows, found = context.data.scanned, []
    assert rows.time is not None
    tests = sum(len(labels) for _, labels in context.data.factors.values())
    for factor, (level, labels) in context.data.factors.items():
        cell, owner = pd.factorize(
            level[rows.detailed.group].astype(np.int64) * (PERIODS + 1) + period
        )
        owner, volume = owner // (PERIODS + 1), np.bincount(cell, rows.weight)
        time, actual, expected = (
            np.bincount(cell, rows.weight * values) / volume
            for values in (rows.time, rows.y, fitted)
        )
        gap = (actual - expected) / context.size(expected) - common * time
        x, y = (moments(values, volume, owner, len(labels)) for values in (time, gap))
        products = np.bincount(owner, volume * (time - x.mean[owner]) * gap, len(labels))
        slope, df = ratio(products, x.squares), (x.n - 2).clip(min=1)
        scatter = (y.squares - slope * products).clip(min=0) / df
        # A few periods can lie on a line by luck, so floor each residual variance at the median.
        scatter = scatter.clip(min=np.median(scatter))
        testable = x.n >= _FEWEST
        t = ratio(np.abs(slope), np.sqrt(ratio(scatter, x.squares))) * testable
        alone, n_lines = 2 * stats.t.sf(t, df), max(testable.sum(), 1)
        together = stats.f.sf(t @ t / n_lines, n_lines, max(df @ testable, 1))
        # An F test can find that trends differ though no single one is significant. Its p-value
        # then goes to the level with the largest t.
        shared = np.where(t == t.max(), together * len(context.data.factors), 1)
        p = 2 * np.minimum(alone * tests, shared)
        spans = pd.Series(time).groupby(owner).agg(np.ptp).reindex(range(len(labels)))
        change = slope * spans.fillna(0).to_numpy()
        for j in np.flatnonzero((p < context.level) & (np.abs(change) > 2 * context.material)):
            found.append((factor, context.data.level_named(factor, labels[j]), change[j], p[j]))
    return min(found, key=lambda level: level[3], default=None)


def _long_run(context: CheckContext) -> Array:
    """What the reported figures expect of each row. A period's own effect is no part of them, and
    would hide the drift, so the rows are shown to the model without their times."""
    rows = context.data.scanned
    if not rows.covariates and rows.tariff is None and not rows.bounds:
        return context.model.figures.estimate[rows.group]
    return expectation(context.model, replace(rows, time=None)).mean


CHECK = Check(
    "drift",
    "Drift",
    measure,
    "It looks for straight trends, and can miss a cycle or a late step.",
    (SIGNIFICANCE, MATERIAL),
)

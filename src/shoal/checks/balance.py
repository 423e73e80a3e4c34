"""Do the fitted totals match the actual ones, overall and in each level?"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Threshold, Untested, grade
from shoal.checks.measures import chance, pair, two_sided
from shoal.models import moments
from shoal.models.moments import ratio

BALANCE = Threshold(
    "balance",
    moments.BALANCE,
    "The share by which the fitted total may miss the actual, unless chance explains it",
)
RUNAWAY = 1.0
"""A fitted total this far above the actual, as a share of it, fails whatever the scatter."""


def measure(case: Case) -> Outcome | Untested:
    """Judge each gap against the scatter of the rows themselves, which needs no distribution."""
    if case.law.target != "mean":
        return Untested("The model reports medians, which do not add up to totals.")
    sample, groups = case.sample, case.sample.moments
    squares = (sample.weight * (sample.y - case.fitted())) ** 2
    scatter = np.bincount(sample.group, squares, sample.n_groups)
    actual, fitted = groups.weight * groups.mean, groups.weight * case.fit.estimate
    levels = _levels(case, actual, fitted, scatter)
    evidence = {"levels": levels}

    gap = case.fit.imbalance
    p = float(two_sided(ratio(fitted.sum() - actual.sum(), np.sqrt(scatter.sum()))))
    ours, theirs = pair(fitted.sum(), actual.sum())
    side = f"{words.percent(abs(gap))} {'above' if gap > 0 else 'below'}"
    message = f"The fitted total, {ours}, is {side} the actual, {theirs}"
    if abs(gap) < 0.0005:
        message = f"The fitted total matches the actual, {theirs}, to within 0.1%"
    remedy = "Use family: means, which keeps totals in balance."
    if abs(gap) > case.limit(BALANCE):
        if p < case.level / 2:
            return Outcome("fail", f"{message} ({chance(p)}).", gap, remedy, evidence=evidence)
        # A runaway estimate swells the scatter about itself, and so would always pass as chance.
        if gap > RUNAWAY and sample.y.min() >= 0:
            worst_group = (sample.labels[int(np.argmax(fitted - actual))],)
            return Outcome("fail", f"{message}.", gap, remedy, worst_group, evidence)
        message += f", a gap that chance could explain ({chance(p)})"

    off = levels[(levels["p"] < case.level / 2) & (levels["share"] > case.material)]
    if off.empty:
        return Outcome("pass", f"{message}.", gap, evidence=evidence)
    worst = off.sort_values("share").iloc[-1]
    ours, theirs = pair(worst["fitted"], worst["actual"])
    message += (
        f". For {case.level_named(worst['factor'], worst['level'])} it is {ours} against "
        f"{theirs}, further than pooling explains ({chance(worst['p'])})."
    )
    if case.fit.family.safe:
        remedy = "Look at that level’s rows: it may not belong with the others."
    return Outcome(grade(True), message, gap, remedy, tuple(off["level"]), evidence)


def _levels(case: Case, actual: Array, fitted: Array, scatter: Array) -> pd.DataFrame:
    """A level of few events shows little scatter, so the model's variance is its floor."""
    rows, groups = case.panel.rows, case.sample.moments
    variance = case.fit.thin(21).variance(rows)
    if variance is not None:
        sampled = np.bincount(rows.group, rows.weight**2 * np.median(variance, axis=0), len(actual))
        scatter = np.maximum(scatter, sampled * ratio(groups.weight, rows.moments.weight))
    tables = []
    for factor, (level, labels) in case.panel.factors.items():
        columns = {"volume": groups.weight, "actual": actual, "fitted": fitted, "variance": scatter}
        sums = {name: np.bincount(level, values) for name, values in columns.items()}
        tables.append(pd.DataFrame({"factor": factor, "level": labels, **sums}))
    table = pd.concat(tables, ignore_index=True).query("volume > 0")
    gap, volume = (table["actual"] - table["fitted"]).to_numpy(), table["volume"].to_numpy()
    score = ratio(gap, np.sqrt(table.pop("variance").to_numpy()))
    share = np.abs(gap) / volume / case.size(table["fitted"].to_numpy() / volume)
    return table.assign(score=score, share=share, p=two_sided(score) * len(table))


CHECK = Check(
    "balance",
    "Actual against expected",
    measure,
    "Totals can balance while single groups are wrong in opposite directions.",
    (SIGNIFICANCE, MATERIAL, BALANCE),
    screens=True,
)

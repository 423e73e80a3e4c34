"""Does one row decide an estimate?"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.measures import chance, movement, tail
from shoal.checks.protocol import CheckableModel
from shoal.models.moments import moments, ratio
from shoal.models.observations import Observations

INFLUENCE = Threshold(
    "influence", 2, "The posterior standard deviations by which one row may move an estimate"
)
DOMINANT = Threshold(
    "dominant", 1, "The change, measured as for material, at which one implausible row fails a fit"
)
BULK = Threshold(
    "bulk", 0.2, "The share of the total that one row may hold, if it has under 1% of the volume", 1
)
_SMALL_ROW = 0.01
"""The share of the volume below which `BULK` applies to a row."""
_WITHIN = "within the estimate’s uncertainty"


def measure(context: CheckContext) -> Outcome | Untested:
    """Rank every row by a closed form, and refit without each of the few that lead."""
    observations = context.observations
    candidates, largest = _candidates(context)
    if not candidates:
        return Untested("Each group has one row, so leaving out a row leaves out its group.")
    if context.data.costly and largest < context.material:
        message = f"No row moves its group’s average by more than {words.percent(largest)}."
        return Outcome("pass", message, largest)
    records, written = [], {}
    for i in candidates:
        others = observations.take(np.arange(len(observations)) != i)
        if without := context.model.refit(others):
            moved, j = movement(context, without), observations.group[i]
            figures = moved.ours[j], moved.theirs[j], moved.share[j], moved.score[j]
            p = min(_surprise(context, without, others, i) * len(observations), 1.0)
            value = observations.y[i] * (observations.weight[i] if context.data.totalled else 1)
            number, label = observations.rows[i], observations.labels[j]
            records.append((number, j, label, value, *figures, p, _bulk(context, i)))
            written[number] = moved.figures(j)
    if not records:
        return Untested("Without its most influential row, the model cannot be fitted at all.")
    columns = ["row", "group", "label", "value", "estimate", "without", "share", "score", "p"]
    table = pd.DataFrame(records, columns=[*columns, "bulk"])
    odd, material = table["p"] < context.level, table["share"] > context.material
    # A model with a distribution can say whether a row is implausible. The default cannot, so it is
    # judged by how far the row moves the estimate.
    far = (table["score"] > context.limit(INFLUENCE)) & (not context.traits.distributional)
    # A row that holds much of the total widens the intervals so much that it would pass `far`.
    bulky = table["bulk"] > context.limit(BULK)
    table["flagged"] = material & (odd | far | bulky)
    # In catastrophe data one event often outweighs the rest, so that is no failure.
    table["fails"] = (
        odd & (table["share"] > context.limit(DOMINANT)) & (not context.spec.catastrophe)
    )
    table = table.sort_values(["fails", "flagged", "share"], ascending=False, ignore_index=True)
    top = table.iloc[0]
    ours, theirs = written[top["row"]]
    capped = ", as capped" * bool(np.isclose(top["value"], context.spec.cap or np.nan))
    row = f"row {top['row']} ({words.exact(_short(top['value']))}{capped})"
    if observations.counted:
        row = f"row {top['row']} (a count of {words.integer(top['value'])})"
    if observations.counted and context.spec.catastrophe:
        row = f"one year’s count ({words.number(top['value'], places=0)})"
    move = f"{context.data.named(int(top['group']))} would be {theirs}, not {ours}"
    message = f"One row moves an estimate materially: without {row}, {move}"
    if top["p"] < context.level and not context.spec.catastrophe:
        message += f". The other rows make such a value implausible ({chance(top['p'])})"
    if top["bulk"] > context.limit(BULK):
        message += f". That row is {words.percent(top['bulk'])} of the total"
    if not top["flagged"]:
        message = f"Without {row}, the most influential, {move}"
        if ours == theirs:
            message = f"Leaving out {row}, the most influential, changes no figure"
        elif top["share"] > context.material:
            usual = "the model expects such rows" if context.traits.distributional else _WITHIN
            message += f": a sizeable change, though {usual}"
    remedy = _remedy(context, row.partition(" (")[0], top["value"])
    place = context.data.named(int(top["group"]))
    return Outcome(
        grade(top["flagged"], top["fails"]),
        f"{message}.",
        top["share"],
        remedy,
        (top["label"],),
        {"rows": table},
        place,
        {name: top[name] for name in ("row", "value", "estimate", "without")},
        "One row moves an estimate materially.",
    )


def _short(value: float) -> float:
    """An amount as the file has it, to the cent or to four figures."""
    return round(float(value), max(2, words.decimals(value, 4) or 0))


def _bulk(context: CheckContext, i: int) -> float:
    """Row `i`'s share of the total amount, if it has a small share of the volume. It is 0 for
    counts and long-tailed losses, where large shares are normal, and for signed values."""
    observations = context.observations
    small = observations.weight[i] <= _SMALL_ROW * observations.weight.sum()
    if not small or observations.counted or observations.bounds or context.traits.additive:
        return 0.0
    return float(
        observations.weight[i] * observations.y[i] / (observations.weight @ np.abs(observations.y))
    )


def _remedy(context: CheckContext, row: str, value: float) -> Remedy:
    """A filter can single the row out only by its value."""
    observations = context.observations
    spec = context.spec
    said = f"Check {row} against its source."
    if spec.catastrophe:
        return Remedy(f"{said} If it is right, keep it, and quote the interval with the estimate.")
    single = observations.kind != "pure-premium" and not observations.weighted
    if single and not (
        observations.counted or context.traits.additive or spec.cap or observations.bounds
    ):
        said += " If it is a true large amount, --cap limits it and spreads the excess."
    alike = np.isclose(context.data.values(observations), value, rtol=1e-11, atol=0)
    if observations.counted or spec.cap or alike.sum() > 1 or (spec.count and spec.exposure):
        return Remedy(said)
    return context.leave_out(f"{said} If it is a mistake", context.data.column, f"{value:.14g}")


def _candidates(context: CheckContext) -> tuple[list[int], float]:
    """The rows to refit without: the one that moves a level's figure most, the one that moves the
    total most and, for a model of logarithms, the furthest outlier on that scale. Also the largest
    relative change that any row makes to a level's average."""
    observations, groups = context.observations, context.observations.moments
    usable = (groups.n > 1)[observations.group] | (len(context.data.factors) > 1)
    if not usable.any():
        return [], 0.0
    # Past the size of the scan, every row of a group is expected at the group's figure. Then only
    # the rows furthest above and below it can pull hardest.
    if context.data.scanned is observations:
        fitted, ranked = context.subject.expected.mean, usable.copy()
    else:
        fitted = context.subject.recorded[observations.group]
        ranked = usable & _extreme(observations, fitted)
    outlier = _furthest_in_logs(context, usable)
    ranked[outlier] = True
    index = np.flatnonzero(ranked)
    rows, fitted, cells = observations.take(index), fitted[index], observations.detailed.moments
    excess, pull = rows.weight * (rows.y - fitted), np.zeros(len(index))
    for of_group, _ in context.data.factors.values():
        level, volume = of_group[rows.detailed.group], np.bincount(of_group, cells.weight)
        mean = ratio(np.bincount(of_group, cells.weight * cells.mean), volume)
        change = excess / volume[level]
        pull = np.maximum(pull, np.abs(change) / context.size(mean[level] - change))
    felt = pull
    if observations.simple:
        (credibility,) = context.model.own_weights().values()
        # Measure against the estimate, since a small group's average may be near 0 without the row.
        passed_on = ratio(np.nan_to_num(credibility), groups.weight)[rows.group]
        felt = np.abs(excess) * passed_on / context.size(fitted)
    found = {felt.argmax(), np.abs(excess).argmax(), *np.searchsorted(index, outlier)}
    chosen = index[sorted(found, key=lambda i: (-pull[i], i))].tolist()
    return chosen[: 1 if context.data.costly else None], float(pull.max())


def _extreme(observations: Observations, fitted: Array) -> Array:
    """Whether each row's total is the furthest above or below its `fitted` one in its group."""
    excess = observations.weight * (observations.y - fitted)
    rows = observations.detailed.with_y(excess)
    low, high = rows.extremes
    return (excess == low[rows.group]) | (excess == high[rows.group])


def _furthest_in_logs(context: CheckContext, usable: Array) -> list[int]:
    """For a model of logarithms with no covariate, the row furthest from its group's average."""
    rows = context.observations
    if context.traits.shift is None or rows.covariates:
        return []
    logs = np.log(rows.y + context.traits.shift)
    centre = moments(logs, rows.weight, rows.group, rows.n_groups).mean
    return [int(np.where(usable, rows.weight * (logs - centre[rows.group]) ** 2, -1).argmax())]


def _surprise(
    context: CheckContext, without: CheckableModel, others: Observations, i: int
) -> float:
    """The chance of so extreme a row, by the fit that has not seen it."""
    observations = context.observations
    if context.traits.distributional:
        sides = without.posterior.cdf(observations.take(np.array([i])))
        return float(tail(*(side.mean(axis=0) for side in sides))[0][0])
    if observations.counted or observations.y[i] <= 0 or context.traits.additive:
        return 1.0
    return _beyond_lognormal(others.y, others.group, observations.y[i], observations.group[i])


def _beyond_lognormal(y: Array, group: Array, value: float, own: int) -> float:
    """With no distribution assumed, a value is implausible only if even a long-tailed one, a
    lognormal with a log SD of at least 1, would not produce it."""
    positive = y > 0
    logs = moments(
        np.log(y[positive]), np.ones(positive.sum()), group[positive], own + 1 + group.max()
    )
    if not (logs.n[own] and logs.df.any()):
        return 1.0
    sd = max(np.sqrt(logs.squares.sum() / logs.df.sum()), 1.0) * np.sqrt(1 + 1 / logs.n[own])
    return float(stats.t.sf((np.log(value) - logs.mean[own]) / sd, logs.df.sum()))


CHECK = Check(
    "influence",
    "Influential rows",
    measure,
    "It leaves out one row at a time, so several wrong rows together can pass.",
    (SIGNIFICANCE, MATERIAL, INFLUENCE, DOMINANT, BULK),
)

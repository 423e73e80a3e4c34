"""Could the fitted population have produced each group?

Each level's effect is measured against the mean and spread of its factor's other levels, so an
outlier cannot hide behind the spread that it causes. The same measure on sets of levels drawn
afresh from the population says what is usual, whatever the population's shape. No likelihood
enters, so a thin group, whose posterior is much like the population, is never unusual.

A population with heavy tails stretches to hold any one level, even one in the wrong units. So a
level that stands alone, many times beyond the next, is also set against a normal population.
"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.measures import chance
from shoal.models.moments import ratio

APART = Threshold(
    "apart", 3, "The factor by which a group that is unlike the rest may lie beyond the next"
)
_FEWEST, _POSTERIOR, _CELLS = 3, 201, 4_000_000
"""The fewest levels that leave a spread when one is left out; the posterior draws used; and the
most simulated sets × groups held in memory."""
_SETS = (500, 4_000)
"""The fewest and the most simulated sets. The fewest can still show a p-value of 0.001."""


def measure(context: CheckContext) -> Outcome | Untested | None:
    """Compare each level's studentised effect with the most extreme one, on the same side, in each
    set of levels simulated from the fitted population."""
    if context.spec.ungrouped:
        return None
    table = _levels(context)
    if table.empty:
        return Untested(f"It takes at least {words.count(_FEWEST, 'group')} to show a population.")
    worst, odd = table.iloc[0], table[table["p"] < context.level]
    name, evidence = context.data.level_named(worst["factor"], worst["label"]), {"groups": table}
    side = "high" if worst["score"] > 0 else "low"
    if odd.empty:
        message = (
            f"Every group could have come from the fitted population. The least likely is {name}, "
            f"on the {side} side (adjusted {chance(worst['p'])})."
        )
        return Outcome("pass", message, worst["p"], evidence=evidence)
    message = (
        f"The estimate for {name} lies {words.number(abs(worst['score']), digits=2)} standard "
        f"deviations {'above' if side == 'high' else 'below'} the others, further than the fitted "
        f"population allows ({chance(worst['p'])}). So the pooling and the figure for a new group "
        "are in doubt."
    )
    if worst["apart"] > context.limit(APART):
        times = words.number(worst["apart"], digits=2)
        beyond = f"is {times} times the next highest"
        if side == "low":
            beyond = f"is lower than any other by a factor of {times}"
        message = (
            f"The estimate for {name} {beyond}, far beyond the differences among the rest "
            f"({chance(worst['p'])}). Its rows may be in other units, or of another kind."
        )
    if len(odd) > 1:
        message += f" The same holds for {words.count(len(odd) - 1, 'other group')}."
    lead = f"Check the rows of {name}. If it is of another kind, leave it out"
    if side == "high" and context.observations.kind == "frequency" and not context.spec.exposure:
        lead = f"If {name} is only larger, give each row’s size with --exposure. {lead}"
    remedy = context.leave_out(lead, worst["factor"], worst["label"])
    if context.observations.nested or worst["factor"] in context.spec.bands | context.spec.merge:
        remedy = Remedy(f"{lead}.")
    figures = {"score": worst["score"], "p": worst["p"]}
    return Outcome(
        "review",
        message,
        worst["p"],
        remedy,
        tuple(odd["label"]),
        evidence,
        name,
        figures,
        "A group lies further from the others than their differences explain.",
    )


def _levels(context: CheckContext) -> pd.DataFrame:
    """factor, label, score, p and apart of each level, least likely first."""
    sets = int(np.clip(_CELLS / context.observations.n_groups, *_SETS))
    fresh, tables = context.model.effects(sets, context.rng("population")), []
    for factor, effect in context.model.effects(_POSTERIOR).items():
        level, labels = context.data.factors[factor]
        kept = np.isfinite(effect[0]) & (
            np.bincount(level, context.observations.detailed.moments.n) > 0
        )
        if kept.sum() < _FEWEST:
            continue
        score = np.median(_studentised(effect[:, kept]), axis=0)
        usual = _studentised(fresh[factor][:, kept])
        highest, lowest = np.sort(usual.max(axis=1)), np.sort(-usual.min(axis=1))
        beyond = np.where(
            score > 0, np.searchsorted(highest, score), np.searchsorted(lowest, -score)
        )
        p = 2 * (len(usual) - beyond + 0.25) / len(usual)
        apart = _apart(context, level, kept)
        normal = 2 * stats.t.sf(np.abs(score), len(score) - 2) * len(score)
        p = np.where(apart > context.limit(APART), np.minimum(p, normal), p)
        columns = {"label": np.array(labels, object)[kept], "score": score, "p": p, "apart": apart}
        tables.append(pd.DataFrame({"factor": factor, **columns}))
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True)
    table["p"] = (table["p"] * len(tables)).clip(upper=1)
    return table.iloc[np.lexsort((-table["score"].abs(), table["p"]))]


def _apart(context: CheckContext, level: Array, kept: Array) -> Array:
    """The factor by which each level's estimate lies beyond all the others', or 1."""
    volume, figures = context.observations.moments.weight, context.model.figures.estimate
    if context.observations.combinations:
        # A remainder's one figure would hide the levels' differences, which its rows keep.
        rows = context.data.scanned
        level = level[rows.detailed.group]
        volume = rows.weight
        figures = context.subject.expected.mean
    totals = np.bincount(level, volume * figures, len(kept))
    estimate = ratio(totals, np.bincount(level, volume, len(kept)))[kept]
    apart, order = np.ones(len(estimate)), np.argsort(estimate)
    if estimate.min() > 0 and not context.traits.additive:
        apart[order[[0, -1]]] = estimate[order[[1, -1]]] / estimate[order[[0, -2]]]
    return apart


def _studentised(effect: Array) -> Array:
    """In each draw, every level's distance from the mean of the others, in their SDs."""
    n, centred = effect.shape[1], effect - effect.mean(axis=1, keepdims=True)
    gap = centred * np.sqrt(n / (n - 1))
    rest = ((centred**2).sum(axis=1, keepdims=True) - gap**2).clip(min=1e-300) / (n - 2)
    return np.nan_to_num(gap / np.sqrt(rest))


CHECK = Check(
    "population",
    "Fit between groups",
    measure,
    "With few groups almost any population fits, and two outlying groups can hide each other.",
    (SIGNIFICANCE, APART),
)

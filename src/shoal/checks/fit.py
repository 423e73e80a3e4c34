"""Given each group's own parameters, could the model have produced its rows?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.context import CheckContext
from shoal.checks.measures import chance, critical, two_sided
from shoal.checks.pooling import overpooled
from shoal.checks.residuals import NormalScores
from shoal.checks.scan import NOTICEABLE
from shoal.models.moments import moments, ratio

NARROW = Threshold(
    "narrow", 1.5, "The factor by which intervals may be too narrow before the model fails"
)
_SLIGHT = {"location": 0.25, "zeros": 0.02, "skew": 0.25, "tails": 0.75}
"""Large data show any misfit, so one of less than this size is not reported."""
_SHAPE = ("zeros", "skew", "tails")
"""The statistics of a distribution's shape, on which the default model is not judged."""
_TOO_WIDE, _MEASURED = 1.5, 30
"""Intervals are reported as too wide past this factor. A model fails for narrow intervals only on
the evidence of `_MEASURED` rows or more."""
_ORDER = ("location", "spread", "zeros", "skew", "tails")


def measure(context: CheckContext) -> Outcome:
    """Find misfit in all rows, a level or a group; then ask what it does to the figures."""
    table = discrepancies(context)
    evidence, faults = {"discrepancies": table}, table[table["flagged"]]
    if faults.empty and (found := overpooled(context)):
        return replace(found, evidence=evidence)
    if faults.empty:
        tested = words.listing((s for s in _ORDER if (table["statistic"] == s).any()), 6, "or")
        said = f"The rows show no material departure from the model in {tested or 'spread'}"
        p = min(table["p"].min(), 1.0)
        message = f"{said} (smallest adjusted {chance(p)})."
        return Outcome("pass", message, p, evidence=evidence)

    wide = faults["statistic"].isin(["spread", "dispersion"]) & (faults["score"] > 0)
    narrow = wide & (faults["widening"] > context.limit(NARROW)) & (faults["rows"] >= _MEASURED)
    pulled = _pulled(context, faults)
    top = pd.concat([pulled, faults[narrow], faults[wide], faults]).iloc[0]
    cause = f"{words.capital(_describe(context, top))} ({chance(top['p'])})"
    remedy = context.default_or("Look at the rows concerned; a finer grouping may explain them.")
    figures = {"size": top["size"], "p": top["p"]}
    if len(pulled):
        j = int(top["group"])
        figures |= {"estimate": top["fitted"], "observed": top["own"]}
        message = (
            f"The model puts {top['place']} at {words.number(top['fitted'])}, but its rows average "
            f"{words.number(top['own'])}, give or take {words.number(top['margin'], digits=2)}. "
            f"{cause}."
        )
        groups = [j, *faults["group"]]
    else:
        message, groups = f"{cause}{_consequence(top)}.", list(faults["group"])
        if not wide.any() and context.traits.origin == "named":
            remedy = Remedy(
                f"Rely on the model for means only, and not for quantiles or tails. {remedy.text}",
                remedy.settings,
            )
    if more := faults.loc[faults["place"] != top["place"], "place"].replace("", None).nunique():
        message += (
            " Misfit also shows in "
            f"{words.count(more, 'other place' if top['place'] else 'place')}."
        )
    return Outcome(
        "fail" if len(pulled) or narrow.any() else "review",
        message,
        top["p"],
        remedy,
        tuple(dict.fromkeys(context.observations.labels[j] for j in groups if j >= 0)),
        evidence,
        top["place"],
        figures,
        f"Some rows depart from the model in their {top['statistic']}.",
    )


def discrepancies(context: CheckContext) -> pd.DataFrame:
    """A row for each place and statistic, least likely first. `group` is −1 for a level and for
    all rows together, whose `label` and `place` are empty."""
    found, data = context.subject.residuals, context.data
    rows, everywhere = found.rows, np.zeros(len(found.rows), int)

    def tabled(codes: Any, size: int, more: NormalScores, **columns: Any) -> pd.DataFrame:
        columns |= {"rows": np.bincount(codes, minlength=size)}
        columns |= {"widening": found.widening(codes, size)}
        return pd.concat(
            pd.DataFrame({**columns, "statistic": name, "score": score, "size": measured})
            for name, (score, measured) in (found.scores(codes, size) | more).items()
        ).dropna(subset="score")

    kinds = [tabled(everywhere, 1, found.shape(), group=-1, label="", place="")]
    if rows.n_groups > 1:
        names = [data.named(j) for j in range(rows.n_groups)]
        columns = {"group": np.arange(rows.n_groups), "label": rows.labels, "place": names}
        kinds.append(tabled(rows.group, rows.n_groups, {}, **columns))
    if len(data.factors) > 1:
        levels = []
        for factor, (level, labels) in data.factors.items():
            names = [data.level_named(factor, label) for label in labels]
            codes = level[rows.detailed.group]
            levels.append(tabled(codes, len(names), {}, group=-1, label=names, place=names))
        kinds.append(pd.concat(levels))
    table = pd.concat([kind.assign(tests=len(kind) * len(kinds)) for kind in kinds])
    table["p"] = two_sided(table["score"].to_numpy()) * table["tests"]
    table["limit"] = table["tests"].map(
        {n: critical(context.level, n) for n in set(table["tests"])}
    )
    scattered = (table["size"] > NOTICEABLE) | (table["size"] < 1 / _TOO_WIDE)
    slight = table["statistic"].map(_SLIGHT)
    matters = np.where(slight.isna(), scattered, table["size"].abs() > slight)
    table["flagged"] = (table["p"] < context.level) & matters
    if context.traits.origin == "default":
        # The default model's estimates depend only on means and variances.
        table = table[~table["statistic"].isin(_SHAPE)]
    return table.drop(columns="tests").sort_values("p", kind="stable", ignore_index=True)


def _pulled(context: CheckContext, faults: pd.DataFrame) -> pd.DataFrame:
    """The misfitting groups whose estimates their own rows contradict. There the model's variance
    is not to be trusted, so each group is judged by its own scatter."""
    if context.observations.counted or context.traits.target != "mean":
        return faults.iloc[:0]
    found = context.subject.residuals
    rows, groups = found.rows, found.rows.moments
    gaps = moments(found.gap, rows.weight, rows.group, rows.n_groups)
    error = np.sqrt(ratio(gaps.squares, gaps.df * gaps.weight, np.inf))
    margin = error * stats.t.isf(0.025 / rows.n_groups, gaps.df.clip(min=1))
    far = np.abs(gaps.mean) > np.maximum(margin, context.material * context.size(groups.mean))
    far &= (gaps.n > 2) & ~groups.tied
    own = faults[faults["group"].isin(np.flatnonzero(far))]
    j = own["group"].to_numpy()
    margin = error * stats.t.isf(0.025, gaps.df.clip(min=1))
    return own.assign(own=groups.mean[j], fitted=(groups.mean - gaps.mean)[j], margin=margin[j])


def _describe(context: CheckContext, fault: Any) -> str:
    size, high = fault["size"], fault["score"] > 0
    rows = f"the rows of {fault['place']}" if fault["place"] else "the rows"
    spread = (
        f"{rows} vary {'more' if high else 'less'} than the model expects, with residuals "
        f"{words.number(size, digits=2)} times the expected size"
    )
    zeros = (
        f"{rows} hold {'more' if high else 'fewer'} zeros than the model expects, by "
        f"{words.percent(abs(size))} of their number"
    )
    if not (high or context.traits.discrete):
        zeros = f"the model gives {rows} a {words.percent(abs(size))} excess chance of zero or less"
    return {
        "location": f"{rows} lie {'above' if high else 'below'} what the model expects",
        "spread": spread,
        "dispersion": spread,
        "zeros": zeros,
        "skew": f"{rows} are more skewed to the {'right' if high else 'left'} than the model",
        "tails": f"{rows} have {'heavier' if high else 'lighter'} tails than the model",
    }[fault["statistic"]]


def _consequence(fault: Any) -> str:
    if fault["statistic"] not in ("spread", "dispersion"):
        return ""
    there = " there" * bool(fault["place"])
    if fault["score"] < 0:
        return f", so the intervals{there} are too wide and the pooling too strong"
    if fault["widening"] <= NOTICEABLE:
        return ""
    times = words.number(fault["widening"], digits=2)
    return f", so the intervals{there} should be up to {times} times as wide"


CHECK = Check(
    "fit",
    "Fit within groups",
    measure,
    "A small group can hide almost any misfit.",
    (SIGNIFICANCE, MATERIAL, NARROW),
    "every model",
)

"""Actual against expected: is there any subset of rows whose total the model gets wrong?

`partitions.py` defines the subsets, and `totals.py` scores each one's gap.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.clusters import clustered
from shoal.checks.context import CheckContext
from shoal.checks.expectation import Expectation
from shoal.checks.finding import Untested
from shoal.checks.measures import chance, change, critical, pair, two_sided
from shoal.checks.partitions import Partition, banded
from shoal.checks.totals import Totals, scores
from shoal.models.moments import ratio
from shoal.shell import quote

NOTICEABLE = 1.15
"""The factor by which intervals must be too narrow to be worth a finding."""
SUMMED = ("frequency", "proportion", "pure-premium")
"""The kinds for which a place’s total is quoted, and not its average."""
_TIMED = ("period", "group and period")
_LISTED, _SORTINGS, _DRAWS = 20, 7, 400
"""The most groups named in a finding; the draws by which rows are sorted in `_by_fitted_value`; and
the draws from which a group's posterior variance is found."""


def measure(context: CheckContext) -> Outcome | Untested:
    """Along the columns and, where the groups have places, over the map."""
    found = _along_columns(context)
    if isinstance(found, Untested) or not (spatial := clustered(context)):
        return found
    if spatial.status != "pass" and found.status == "pass":
        return replace(spatial, evidence=found.evidence)
    return replace(found, message=f"{found.message} {spatial.message}")


def _along_columns(context: CheckContext) -> Outcome | Untested:
    """Test every place, giving each kind of place an equal share of the significance level."""
    if context.traits.target != "mean":
        return Untested("The model reports medians, which do not add up to totals.")
    cuts = _cuts(context)
    if not cuts:
        return Untested("The rows have no groups, sizes or fitted values to be told apart by.")
    table, looked = _worst_places(context, cuts)
    if not table["flagged"].any():
        table = table.sort_values("p", kind="stable", ignore_index=True)
    evidence = {"places": table.drop(columns=["cut", "first", "last"])}
    top, faults = table.iloc[0], table[table["flagged"]]
    if faults.empty:
        kinds = words.listing(dict.fromkeys(partition.kind for partition, _ in cuts), 9)
        lead = f"Of {looked:,} places, by {kinds}, none is off both materially and beyond chance."
        message = f"{lead} The least likely: {_gap(context, top)} (adjusted {chance(top['p'])})."
        return Outcome("pass", message, top["p"], evidence=evidence)

    partition = cuts[top["cut"]][0]
    others = [kind for kind in dict.fromkeys(faults["kind"]) if kind != partition.kind]
    also = f" Misfit also shows by {words.listing(others)}." if others else ""
    if (more := int(faults.loc[faults["kind"] == partition.kind, "places"].sum()) - 1) > 0:
        places = words.capital(words.count(more, "more such place"))
        also = f" {places} {words.agree(more, 'is', 'are')} off.{also}"
    allowing = f"{chance(top['p'])}, allowing for {looked:,} places"
    return Outcome(
        grade(True, top["fails"]),
        f"{words.capital(_gap(context, top))} ({allowing}). {_effect(partition, top)}{also}",
        top["p"],
        _remedy(context, partition),
        _groups(context, partition, top),
        evidence,
        top["place"],
        {name: top[name] for name in ("actual", "expected", "share", "p")},
        "Actual and expected differ materially by "
        f"{words.listing(dict.fromkeys(faults['kind']), 9)}.",
    )


def _cuts(context: CheckContext) -> list[tuple[Partition, Totals]]:
    rows, model = context.data.scanned, context.subject.expected
    by_row = Totals.of(rows, model)
    by_group = by_row.pooled(rows.group, rows.n_groups)
    if len(model.draws) < _DRAWS and rows.time is None and context.model.figures.grouped:
        # The rows are too many to keep many draws of, but their groups' draws are at hand.
        draws = context.model.figures.draws
        by_group = replace(by_group, draws=(draws[:: 1 + len(draws) // _DRAWS] * by_group.volume).T)
    cuts = [
        (
            partition,
            (by_group if partition.by_group else by_row).pooled(partition.codes, partition.size),
        )
        for partition in context.data.partitions
    ]
    return cuts + _by_fitted_value(context)


def _by_fitted_value(context: CheckContext) -> list[tuple[Partition, Totals]]:
    """Bands of fitted value.

    Each row pulls its own posterior mean toward itself, so bands of that mean would show misfit in
    a correct model. Bands of a single posterior draw, compared with that draw, do not (Johnson
    2007). One draw can be unrepresentative, so of several, the one with the median misfit is used.
    """
    rows, model, cuts = context.data.scanned, context.subject.expected, []
    for drawn in model.draws[:: 1 + len(model.draws) // _SORTINGS]:
        if np.isfinite(drawn).all() and np.ptp(drawn) > 0 and not context.traits.replicated:
            bands = banded("fitted value", "", drawn, "the rows with a fitted value")
            one = Totals.of(rows, Expectation(drawn, model.variance, drawn[None], model.n))
            cuts += [(bands, one.pooled(bands.codes, bands.size))] * (bands.size > 1)
    cuts.sort(key=lambda cut: _places(context, *cut)["score"].abs().max())
    return cuts[len(cuts) // 2 :][:1]


def _worst_places(
    context: CheckContext, cuts: list[tuple[Partition, Totals]]
) -> tuple[pd.DataFrame, int]:
    """The worst place of each partition, worst first; and the number of places looked at."""
    tables = [_places(context, *cut).assign(cut=number) for number, cut in enumerate(cuts)]
    counts = pd.Series([len(table) for table in tables])
    kinds = pd.Series([partition.kind for partition, _ in cuts])
    allowances = counts.groupby(kinds).transform("sum") * kinds.nunique()
    worst = []
    for (partition, _), table, tests in zip(cuts, tables, allowances, strict=True):
        size, limit = table["score"].abs(), critical(context.level, tests)
        matters = table["widening"] > NOTICEABLE if partition.kind in _TIMED else None
        flagged = (size > limit) & (
            table["share"] > context.material if matters is None else matters
        )
        together = 1.0
        if matters is not None:
            # A chi-squared test of all the periods can be significant when no single period is.
            together = stats.chi2.sf(size @ size, len(size)) * tests / len(size)
            flagged |= (size == size.max()) & matters & (together < context.level)
        # Fail only for a place made of whole groups, and only if even the lower confidence limit
        # of its gap is material.
        surely = table["share"] * (1 - limit / size.clip(lower=limit)) > context.material
        fails = flagged & surely & partition.by_group
        table = table.assign(flagged=flagged, fails=fails, size=size)
        top = table.iloc[np.lexsort((table["share"], size, flagged, fails))[-1]].to_dict()
        places = int(flagged.sum()) if partition.edges is None else int(flagged.any())
        name = partition.name(top["first"], top["last"])
        p = min(float(two_sided(top["score"])) * tests, together, 1.0)
        worst.append({"kind": partition.kind, "place": name, **top, "p": p, "places": places})
    table = pd.DataFrame(worst).sort_values(["fails", "flagged", "size"], ascending=False)
    return table.drop(columns="size").reset_index(drop=True), int(counts.sum())


def _places(context: CheckContext, partition: Partition, totals: Totals) -> pd.DataFrame:
    first = last = np.arange(partition.size)
    if partition.edges is not None:
        totals, first, last = totals.runs()
    signed = context.traits.additive and context.subject.signed
    score = scores(totals, context.observations.kind, signed, context.subject.expected.n)
    gap, seen = ratio(totals.actual - totals.expected, totals.volume), totals.rows > 0
    columns = {name: getattr(totals, name) for name in ("rows", "volume", "actual", "expected")}
    share = np.abs(gap) / context.size(ratio(totals.expected, totals.volume))
    table = pd.DataFrame({"first": first, "last": last, **columns, "score": score, "share": share})
    # Periods that vary by more than their rows explain make an average over them less certain.
    variance = np.maximum(totals.variance, totals.scatter).sum()
    widening = np.sqrt(ratio(((totals.actual - totals.expected) ** 2).sum(), variance))
    return table[seen].assign(widening=float(widening) if partition.kind in _TIMED else np.nan)


def _gap(context: CheckContext, top: Any) -> str:
    """`in Zone 3, Claims totals 212 where 131 was expected`."""
    data = context.data
    summed = context.observations.kind in SUMMED
    per = 1 if summed else top["volume"]
    actual, expected = pair(top["actual"] / per, top["expected"] / per)
    if context.observations.counted:
        actual = words.integer(top["actual"])
    sampled = " in the rows sampled" * (len(data.scanned) < len(data.observations))
    verb = "totals" if summed else "averages"
    return (
        f"in {top['place']}, {data.column} {verb} {actual}{sampled} where {expected} was expected"
    )


def _effect(partition: Partition, top: Any) -> str:
    """How far a reported figure would move."""
    if partition.kind in _TIMED:
        what = "the overall figure’s interval" if partition.kind == "period" else "the intervals"
        return (
            f"Periods vary more than their rows explain, so {what} should be about "
            f"{words.number(top['widening'], digits=2)} times as wide."
        )
    moved = change(top["actual"] / top["volume"], top["expected"] / top["volume"])
    if top["actual"] == 0:
        return "On its own data, the figure there would be near zero."
    if partition.by_group and partition.edges is None:
        return f"On its own data, the figure there would be {moved}."
    return f"On their own data, the figure for such rows would be {moved}."


def _groups(context: CheckContext, partition: Partition, top: Any) -> tuple[str, ...]:
    """The groups that make up the place, where it is one group or one level."""
    if not partition.by_group or partition.edges is not None:
        return ()
    inside = np.flatnonzero(partition.codes == top["first"])
    return tuple(context.observations.labels[j] for j in inside) if len(inside) <= _LISTED else ()


def _remedy(context: CheckContext, partition: Partition) -> Remedy:
    """The term that the model lacks, or else a family that assumes less."""
    spec, columns = context.spec, partition.columns
    if context.traits.origin == "elsewhere":
        term = "the size of each " * (partition.kind == "size of group") + " by ".join(columns)
        return Remedy(f"Give the model a term for {term}, or a more flexible one than it has.")
    if partition.kind == "pair" and spec.interactions != "auto":
        listed = () if spec.interactions == "none" else spec.interactions
        if set(columns) not in map(set, listed):
            pairs = [list(both) for both in (*listed, columns)]
            text = f"Let the two interact, with --interactions {quote(':'.join(columns))}."
            return Remedy(text, {"interactions": pairs})
    if partition.kind == "covariate" and partition.edges is not None:
        return _shape(context, partition)
    advice = {
        "pair": "Look at the rows there; a segment of another kind is best analysed apart.",
        "size of row": f"The rate changes with {context.data.weight_column}, so apply an estimate "
        "only to rows of the sizes behind it, or add a measure of size as a covariate.",
        "period": "Find what happened then. If it will not recur, leave it out with --filter.",
    }
    advice["group and period"] = advice["period"]
    found = advice.get(partition.kind, "Look at the rows there: they may be of another kind.")
    return context.default_or(found)


def _shape(context: CheckContext, partition: Partition) -> Remedy:
    assert partition.edges is not None
    (column,), covariates = partition.columns, context.spec.covariates
    if any(own.column == column and own.shape != "curve" for own in covariates):
        curved = {"shape": "curve"}
        freed = [
            own.model_copy(update=curved) if own.column == column else own for own in covariates
        ]
        return context.with_covariates(f"Let {column} follow a curve", freed)
    edges = [float(edge) for edge in partition.edges]
    setting = quote(f"bands.{column}=[{', '.join(f'{edge:.12g}' for edge in edges)}]")
    return Remedy(
        f"Cut {column} into bands: --set {setting}.",
        {"bands": context.spec.bands | {column: edges}},
    )


CHECK = Check(
    "scan",
    "Actual against expected",
    measure,
    "It looks only along the columns that the analysis uses, and a thin place can hide a large "
    "gap.",
    (SIGNIFICANCE, MATERIAL),
    "every model",
)

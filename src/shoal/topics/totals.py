"""Fitted totals against actual ones."""

from functools import cached_property

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table, Topic, item, public_value
from shoal.topics.common.columns import data_heading, fixed, following, group_heading
from shoal.topics.common.headline import highest
from shoal.topics.common.phrases import above_or_below, named, volume_noun
from shoal.topics.common.rating import level_names

_LEVELS = 60
"""With more levels than this, totals are given by tenths of the groups instead."""


def _subtotals(c: Context) -> pd.DataFrame:
    """`label`, `volume`, `actual` and `fitted` totals, by level or by tenths of the groups."""
    estimates = c.analysis.estimates
    rating, groups = estimates.rating, estimates.groups
    if len(rating) <= _LEVELS:
        return rating.assign(label=level_names(rating) if len(c.spec.group) > 1 else rating.level)
    ordered = groups.sort_values("volume", kind="stable")
    totals = pd.DataFrame(
        {
            "volume": ordered.volume,
            "actual": ordered.volume * ordered.observed,
            "fitted": ordered.volume * ordered.estimate,
        }
    )
    tenths = totals.groupby(np.arange(len(totals)) * 10 // len(totals)).sum()
    ordinals = ("Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth")
    return tenths.assign(label=[f"{name} tenth" for name in ("Smallest", *ordinals, "Largest")])


@item("tbl-totals")
def totals(c: Context) -> Table | None:
    """Actual and fitted totals. There are none for `known-se`, where volume is a precision."""
    if c.kind == "known-se":
        return None
    estimates = c.analysis.estimates
    whole = estimates.total | {"label": "Total", "volume": estimates.groups.volume.sum()}
    rows = pd.concat([_subtotals(c), pd.DataFrame([whole])], ignore_index=True)
    first = group_heading(c) if len(c.spec.group) == 1 else "Level"
    if len(estimates.rating) > _LEVELS:
        first = f"{words.capital(c.nouns.groups)} by size"
    frame = pd.DataFrame({first: rows.label})
    frame[data_heading(c.volume_heading, frame)] = rows.volume
    frame["Actual"], frame["Fitted"] = rows.actual, rows.fitted
    frame["Fitted less actual"] = rows.fitted - rows.actual
    frame["Actual ÷ fitted"] = (rows.actual / rows.fitted).where(rows.fitted > 0)
    sizes = rows.fitted.abs()
    # Enough digits for the smaller totals, and never coarser than whole numbers.
    digits = following([min(max(sizes.min(), sizes.median() / 10) / 10, 10)])
    return Table(
        frame.dropna(axis="columns", how="all"),
        f"Total {c.spec.value or c.spec.count}, actual and fitted.",
        dict.fromkeys(frame.columns[2:5], digits) | {"Actual ÷ fitted": fixed(3)},
        footer=1,
    )


class Totals(Topic):
    """Volume times estimate, against what was observed."""

    def applies(self) -> object:
        disclosure = self.c.analysis.disclosure
        return self.c.kind != "known-se" and (disclosure is None or disclosure.totals)

    @cached_property
    def _total(self) -> dict[str, float]:
        total = self.c.analysis.estimates.total
        return total | {"error": (total["upper"] - total["lower"]) / 4}

    @public_value
    def fitted(self) -> str:
        """The fitted total, with its interval."""
        total = self._total
        ends = words.interval(total["lower"], total["upper"])
        return f"{words.number(total['fitted'], total['error'])} (95% interval {ends})"

    @public_value
    def actual(self) -> str:
        """The actual total."""
        return words.number(self._total["actual"], min(self._total["error"], 10))

    def gap(self) -> str:
        """The fitted total against the actual: *0.4% above*, or *within 0.1% of*."""
        analysis = self.c.analysis
        groups = analysis.estimates.groups
        fitted = groups["as_recorded" if "as_recorded" in groups else "estimate"]
        gap = analysis.observations.moments.imbalance(fitted.to_numpy())
        return above_or_below(gap, 1) if abs(gap) >= 0.0005 else "within 0.1% of"

    def widest_gap(self) -> str | None:
        """The row of the table of totals that balances least, and by how much."""
        c, rows = self.c, _subtotals(self.c)
        if c.analysis.observations.y.min() < 0 or not (rows.fitted > 0).all():
            return None
        worst = highest(rows, (rows.actual / rows.fitted - 1).abs())
        if abs(off := worst.actual / worst.fitted - 1) < 0.005:
            return None
        label = worst.label if len(c.spec.group) > 1 else named(c, worst.label)
        if len(c.analysis.estimates.rating) > _LEVELS:
            label = f"the {worst.label.lower()} of the {c.nouns.groups} by size"
        share = words.percent(worst.volume / c.analysis.estimates.groups.volume.sum())
        gap = f"{above_or_below(off)} the fitted"
        if worst.actual == 0:
            gap = f"zero, against a fitted {words.number(worst.fitted)}"
        size = f", which has {share} of the {volume_noun(c)}" * (rows.volume.nunique() > 1)
        return f"{label}{size}: its actual total is {gap}"

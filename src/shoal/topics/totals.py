"""Fitted totals against actual ones."""

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.topics.common.columns import distinct, fixed, following, group_heading
from shoal.topics.common.headline import LISTED, balance


@item("tbl-totals")
def totals(c: Context) -> Table | None:
    """Actual and fitted totals. There are none for `known-se`, where volume is a precision."""
    if c.kind == "known-se":
        return None
    estimates = c.analysis.estimates
    whole = estimates.total | {"label": "Total", "volume": estimates.groups.volume.sum()}
    rows = pd.concat([balance(c), pd.DataFrame([whole])], ignore_index=True)
    first = group_heading(c) if len(c.spec.group) == 1 else "Level"
    if len(estimates.rating) > LISTED:
        first = f"{words.capital(c.nouns.groups)} by size"
    frame = pd.DataFrame({first: rows.label})
    frame[distinct(c.volume_heading, frame)] = rows.volume
    frame["Actual"], frame["Fitted"] = rows.actual, rows.fitted
    frame["Fitted less actual"] = rows.fitted - rows.actual
    frame["Actual ÷ fitted"] = (rows.actual / rows.fitted).where(rows.fitted > 0)
    sizes = rows.fitted.abs()
    digits = following([min(max(sizes.min(), sizes.median() / 10) / 10, 10)])
    return Table(
        frame.dropna(axis="columns", how="all"),
        f"Total {c.spec.value or c.spec.count}, actual and fitted.",
        dict.fromkeys(frame.columns[2:5], digits) | {"Actual ÷ fitted": fixed(3)},
        footer=1,
    )

"""The estimates, their credibility arithmetic, and the benchmark beside them."""

from typing import Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.topics.common.columns import (
    INTERVAL,
    abridged_if_long,
    fixed,
    following,
    following_intervals,
    group_columns,
    group_heading,
)
from shoal.topics.common.headline import leading_groups
from shoal.topics.common.units import credibility_per, printed
from shoal.topics.rating.tables import leading_relativities


def groups_table(c: Context, groups: pd.DataFrame, caption: str, **options: Any) -> Table:
    """Some groups' sizes, observed figures, estimates and credibility."""
    frame, groups = group_columns(c, groups), printed(c, groups)
    observed = "Recorded" if c.spec.bounded else "Observed"
    shown = {"observed": observed, **INTERVAL, "credibility": "Credibility"}
    for column, heading in shown.items():
        if groups[column].notna().any():
            frame[heading] = groups[column]
    known = groups.iloc[: len(groups) - options.get("footer", 0)]
    digits = following_intervals(known.lower, known.upper)
    formats: dict[str, Format] = dict.fromkeys(shown.values(), digits)
    return Table(frame, caption, formats | {"Credibility": fixed(3)}, **options)


@item("tbl-summary", rates=True)
def summary(c: Context) -> Table | None:
    """Page one's table: the groups, or with several factors, the relativities."""
    if c.spec.ungrouped:
        return None
    if len(c.spec.group) > 1:
        return leading_relativities(c)
    groups, total = leading_groups(c), len(c.analysis.estimates.groups)
    which = f"by {c.nouns.group}"
    if len(groups) < total:
        which = f"for the {len(groups)} largest of the {total:,} {c.nouns.groups}"
    return groups_table(c, groups, f"{c.axis()} {which}, with 95% intervals.")


@item("tbl-estimates", rates=True)
def estimates(c: Context) -> Table:
    """Every group, and one that is not in the data."""
    found = c.analysis.estimates
    new = pd.DataFrame([found.new_group | {"group": f"New {c.nouns.group}"}])
    groups = pd.concat([found.groups, new], ignore_index=True)
    note = (
        f"Estimates are posterior {found.groups.statistic.iloc[0]}s, and intervals are "
        f"equal-tailed. The last row is the median for {words.a(c.nouns.group)} with no data."
    )
    caption = f"{c.axis()} for every {c.nouns.group}, observed and estimated."
    return groups_table(c, groups, caption, note=note, footer=1)


@item("tbl-credibility", per_part=True, rates=True)
def credibility(c: Context) -> Table | None:
    """Each group's own mean, credibility and complement, so that a reviewer can redo the sum."""
    weights, observations = c.part.recommended.credibility, c.part.observations
    if weights is None:
        return None
    seen, per = observations.moments.n > 0, credibility_per(c)
    frame = pd.DataFrame(
        {
            group_heading(c): observations.labels,
            "Own mean": np.where(seen, weights.own * per, np.nan),
            "Volume": observations.moments.weight,
            "Credibility": weights.factor,
            "Complement": weights.complement * per,
            "Weighted average": weights.pooled * per,
        }
    )
    digits = following([float(np.std(weights.own[seen])) * per / 10])
    if "own" in weights.scale:
        digits = following_intervals(*c.part.recommended.interval * per)
    formats: dict[str, Format] = dict.fromkeys(frame.columns[[1, 4, 5]], digits)
    scale = "the data’s own scale" if "own" in weights.scale else f"the scale {weights.scale}"
    scale += f" ({c.units})" * (per != 1)
    note = "Weighted average = credibility × own mean + (1 − credibility) × complement."
    if not weights.exact:
        frame, note = frame.drop(columns="Weighted average"), ""
    table = Table(frame, f"Credibility on {scale}.", formats | {"Credibility": fixed(3)}, note=note)
    return abridged_if_long(table, observations.moments.weight)


@item("tbl-benchmark", per_part=True, rates=True)
def benchmark(c: Context) -> Table | None:
    """Bühlmann–Straub beside the recommended model."""
    classical, fit = c.part.benchmark, c.part.recommended
    if classical is None:
        return None
    moments = c.part.observations.moments
    frame = pd.DataFrame(
        {
            group_heading(c): c.part.observations.labels,
            "Own mean": np.where(moments.n > 0, moments.mean * c.per, np.nan),
            "Volume": moments.weight,
            "Bühlmann–Straub factor": classical.factor,
            "Bühlmann–Straub premium": classical.premium * c.per,
            "This model": fit.estimate * c.per,
        }
    )
    digits = following_intervals(*fit.interval * c.per)
    formats: dict[str, Format] = dict.fromkeys(frame.columns[[1, 4, 5]], digits)
    capped = c.spec.cap and c.kind != "frequency"
    note = "Amounts are capped, and carry no load." if capped else ""
    caption = f"{c.axis()} by Bühlmann–Straub and by the {fit.family.title} model."
    table = Table(frame, caption, formats | {"Bühlmann–Straub factor": fixed(3)}, note=note)
    return abridged_if_long(table, moments.weight)


@item("tbl-predictions", rates=True)
def predictions(c: Context) -> Table | None:
    """The groups or cells that the user listed."""
    asked = printed(c, c.analysis.estimates.predictions)
    if asked.empty:
        return None
    headings = {"group": group_heading(c), "seen": "In the data"} | INTERVAL
    asked = asked.assign(seen=asked.seen.astype(bool) & ~asked.outside.astype(bool))
    digits = following_intervals(asked.lower, asked.upper)
    return Table(
        asked[list(headings)].rename(columns=headings),
        f"{c.axis()} where the settings ask for it.",
        dict.fromkeys(INTERVAL.values(), digits),
    )


@item("tbl-product", rates=True)
def product(c: Context) -> Table | None:
    """Frequency, severity and their product, each with its interval."""
    analysis = c.analysis
    if len(analysis.parts) < 2:
        return None
    groups = printed(c, analysis.estimates.groups)
    frame = pd.DataFrame({group_heading(c): groups.group})
    formats: dict[str, Format] = {}
    figures = {
        fit.observations.kind.capitalize(): (fit.estimate * per, *fit.interval * per)
        for fit, per in zip(analysis.multiplied, (c.per, 1), strict=True)
    }
    figures["Product"] = (groups.estimate, groups.lower, groups.upper)
    for name, columns in figures.items():
        headings = (name, f"{name}, lower", f"{name}, upper")
        frame[list(headings)] = np.column_stack(columns)
        formats |= dict.fromkeys(headings, following_intervals(*columns[1:]))
    note = "The product includes the load for capped claims." if c.spec.cap else ""
    caption = "Frequency, severity and their product, with 95% intervals."
    caption += f" Frequency and the product are per {c.base}." * (c.per != 1)
    table = Table(frame, caption, formats, note=note)
    return abridged_if_long(table, groups.volume)

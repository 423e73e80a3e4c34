"""Relativities by factor, sources of variance, slopes, and the change from a tariff."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.models.fit import interval
from shoal.scoring import listing
from shoal.topics.common.columns import data_heading, following_intervals, group_columns, percentage
from shoal.topics.common.rating import in_rating_table, is_rated, leading_levels, slopes_of
from shoal.topics.common.units import printed, printed_levels


def _ratio(value: float) -> str:
    return words.number(value, places=3 if value < 100 else 0)


def relativities(c: Context, rating: pd.DataFrame, caption: str, full: bool) -> Table:
    """Some rows of the rating table. `full` adds the column "Against average" and a note."""
    ratios, rating = c.analysis.estimates.contrast == "ratio", printed_levels(c, rating)
    frame = pd.DataFrame({"Factor": rating.factor})
    frame["Level"] = rating.level.where(~rating.base, rating.level + " (base)")
    frame[data_heading(c.volume_heading, frame)] = rating.volume
    if c.spec.count and c.spec.count != c.volume:
        frame[data_heading(c.spec.count, frame)] = rating.claims
    figures = {
        "One-way": rating.one_way,
        "Indicated": rating.relativity,
        "Lower 95%": rating.lower.mask(rating.base),
        "Upper 95%": rating.upper.mask(rating.base),
    } | ({"Against average": rating.to_average} if full else {})
    digits: Format = following_intervals(rating.lower, rating.upper)
    if ratios and rating.relativity.min() > 0.01:
        digits = _ratio
    how = "a ratio to" if ratios else "a difference from"
    note = f"Each figure is {how} the base level"
    note += ", after allowing for the tariff." if c.spec.expected else "."
    note += " “Against average” compares with the average level instead."
    if not ratios and c.per != 1:
        caption += f" Differences are per {c.base}."
    frame = frame.assign(**figures)
    if len(c.spec.group) == 1:
        frame = frame.drop(columns="Factor")
    return Table(frame, caption, dict.fromkeys(figures, digits), note=note if full else "")


def leading_relativities(c: Context) -> Table:
    """The rating table, cut to fit page one."""
    estimates = c.analysis.estimates
    levels = leading_levels(estimates.rating)
    how = "relative to" if estimates.contrast == "ratio" else "less that of"
    caption = f"{words.capital(c.quantity)} {how} each factor’s base level"
    if len(levels) < len(estimates.rating):
        caption += ", for the lowest and highest levels"
    return relativities(c, levels, f"{caption}.", full=False)


@item("tbl-rating", rates=True)
def rating(c: Context) -> Table | None:
    """One row per level of each factor."""
    if not is_rated(c):
        return None
    caption = f"The rating table for {c.quantity}."
    table = relativities(c, c.analysis.estimates.rating, caption, full=True)
    if not (c.analysis.tariff and in_rating_table(c)):
        return table
    (formula,) = c.analysis.tariff.formulas
    levels = c.analysis.estimates.rating.factor.value_counts()
    own = {each.grid.name: each.values for each in formula.tables}
    # The tariff also lists places that have no data. They come last, and are cut off here.
    values = np.concatenate([own[name][: levels[name]] for name in c.spec.group])
    entries = listing.shown(formula, values)
    heading, per = listing.heading(formula), 1 if formula.multiplies else c.per
    return replace(
        table,
        data=table.data.assign(**{heading: entries * per}),
        formats={**table.formats, heading: table.formats["Indicated"]},
        note=f"{table.note} The {heading.lower()} is the tariff’s.",
    )


def _summaries(first: str, draws: dict[str, np.ndarray]) -> pd.DataFrame:
    ends = [interval(values) for values in draws.values()]
    frame = pd.DataFrame({first: list(draws), "Estimate": [v.mean() for v in draws.values()]})
    frame[["Lower 95%", "Upper 95%"]] = np.array(ends)
    return frame


@item("tbl-variance-shares", per_part=True)
def variance_shares(c: Context) -> Table | None:
    """How much of the variation each source accounts for."""
    fit = c.part.recommended
    if not (shares := fit.model.variance_shares(fit.draws)):
        return None
    frame = _summaries("Source", shares).sort_values("Estimate", ascending=False)
    caption = "Each source’s share of the variance, on the model’s scale."
    return Table(frame, caption, dict.fromkeys(frame.columns[1:], words.percent))


@item("tbl-slopes", per_part=True)
def slopes(c: Context) -> Table | None:
    """Each covariate's slope, overall and by level."""
    if not (found := slopes_of(c)):
        return None
    frame = _summaries("Covariate", {slope.label: slope.draws for slope in found})
    digits = following_intervals(frame["Lower 95%"], frame["Upper 95%"])
    caption = "Slopes on the model’s scale, per unit of each covariate."
    return Table(frame, caption, dict.fromkeys(frame.columns[1:], digits))


@item("tbl-tariff", rates=True)
def tariff(c: Context) -> Table | None:
    """The indicated change, with its interval."""
    groups = printed(c, c.analysis.estimates.groups)
    if "tariff" not in groups:
        return None
    levels = {"Tariff": groups.tariff, "Observed": groups.observed, "Estimate": groups.estimate}
    changes = {
        "Indicated change": groups.change,
        "Lower 95%": groups.lower / groups.tariff - 1,
        "Upper 95%": groups.upper / groups.tariff - 1,
    }
    formats: dict[str, Format] = dict.fromkeys(
        levels, following_intervals(groups.lower, groups.upper)
    )
    formats |= dict.fromkeys(changes, percentage(1, signed=True))
    frame = group_columns(c, groups).assign(**levels, **changes)
    return Table(frame, f"{c.axis()} under the tariff, and the indicated change.", formats)

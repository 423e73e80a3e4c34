"""The tables of a report under `suppress`. Their figures come from `analysis.disclosure`."""

import pandas as pd

from shoal import words
from shoal.analysis.changes import compare
from shoal.content import Context, Table, public_item
from shoal.content.items import Format, Item
from shoal.models.observations import TOTAL
from shoal.topics.catastrophe import tables as catastrophe
from shoal.topics.catastrophe.helpers import simulated
from shoal.topics.changes.tables import movement_table
from shoal.topics.common.columns import INTERVAL, STATUS, following_intervals
from shoal.topics.common.disclosure import disclosure, public_movements, shown_groups
from shoal.topics.common.headline import FITS_PAGE_ONE, ON_PAGE_ONE
from shoal.topics.common.phrases import finding_title, in_units
from shoal.topics.common.rating import is_rated, leading_levels
from shoal.topics.common.units import printed
from shoal.topics.estimates import tables as estimates
from shoal.topics.rating.tables import relativities
from shoal.topics.validation.review import beside


def _groups(c: Context, groups: pd.DataFrame, caption: str) -> Table:
    """The usual table of groups, with a column that says what is withheld from each."""
    table = estimates.groups_table(c, groups.astype({"n": float}), caption)
    if not groups.withheld.any():
        return table
    shown = printed(c, groups)
    exact = shown[~shown.withheld]
    digits = following_intervals(exact.lower, exact.upper)
    formats: dict[str, Format] = {
        heading: [
            words.MISSING if pd.isna(value) else words.exact(value) if gone else digits(value)
            for value, gone in zip(shown[column], shown.withheld, strict=True)
        ]
        for column, heading in INTERVAL.items()
    }
    status = groups.estimate.notna().map({True: "Own figures", False: "All figures"})
    heading = "Withheld " if "Withheld" in table.data else "Withheld"
    data = table.data.assign(**{heading: status.where(groups.withheld, "")})
    note = ""
    if groups.estimate[groups.withheld].notna().any():
        note = "Where own figures are withheld, the estimate and its interval are coarsely rounded."
    return Table(data, caption, {**table.formats, "Observed": digits, **formats}, note=note)


@public_item("tbl-summary")
def summary(c: Context) -> Table | None:
    """Page one's table: the groups, or with several factors, the relativities."""
    groups, rating = c.analysis.estimates.groups, c.analysis.estimates.rating
    if len(c.spec.group) > 1:
        known = rating.dropna(subset="relativity")
        caption = f"{words.capital(c.quantity)} against each factor’s base level"
        if len(known) > FITS_PAGE_ONE:
            known = leading_levels(known)
            caption += ", for the lowest and highest levels shown"
        return _levels(c, known, f"{caption}.", full=False) if len(known) else None
    which = f"by {c.nouns.group}"
    if len(groups) > FITS_PAGE_ONE:
        groups = shown_groups(c).nlargest(ON_PAGE_ONE, "volume")
        which = f"for the largest {c.nouns.groups} shown in full"
    return _groups(c, groups, f"{c.axis()} {which}, with 95% intervals.") if len(groups) else None


@public_item("tbl-estimates")
def every_group(c: Context) -> Table:
    """Every group."""
    caption = f"{c.axis()} for every {c.nouns.group}, observed and estimated."
    return _groups(c, c.analysis.estimates.groups, caption)


def _levels(c: Context, rating: pd.DataFrame, caption: str, full: bool) -> Table:
    table = relativities(c, rating.astype({"claims": float}), caption, full)
    note = ""
    if full and disclosure(c).withheld.any():
        note = f"{table.note} A dash marks a figure that is withheld, or the interval of a base."
    data = table.data.dropna(axis="columns", how="all")
    return Table(data, table.caption, table.formats, note=note)


@public_item("tbl-rating")
def rating(c: Context) -> Table | None:
    """One row per level of each factor."""
    caption = f"The rating table for {c.quantity}."
    return _levels(c, c.analysis.estimates.rating, caption, full=True) if is_rated(c) else None


public_item("tbl-predictions")(estimates.predictions)


@public_item("tbl-movements")
def movements(c: Context) -> Table | None:
    """Each estimate against the previous one, where both are public."""
    if (found := compare(c.analysis)) is None or not found.comparable:
        return None
    moved = public_movements(c, found)
    return None if moved is None else movement_table(c, moved)


@public_item("tbl-checks")
def checks(c: Context) -> Table:
    """Each check's outcome, worst first."""
    findings = c.analysis.findings
    frame = pd.DataFrame(
        {
            "Check": [finding_title(c.analysis, finding) for finding in findings],
            "Outcome": [STATUS[finding.status] for finding in findings],
        }
    )
    review = c.analysis.review
    if any(answers := [beside(review, finding) for finding in findings]):
        frame["Response"] = answers
    tones = {"Outcome": [finding.status for finding in findings]}
    return Table(frame, "The checks of the reported figures, worst first.", tones=tones)


@public_item("tbl-return-periods")
def return_periods(c: Context) -> Item:
    """Simulated losses of all groups together."""
    study = c.analysis.catastrophe
    return catastrophe.return_periods(c, study) if study else None


@public_item("tbl-group-losses")
def group_losses(c: Context) -> Table | None:
    """Simulated annual totals of the groups shown."""
    study = c.analysis.catastrophe
    if study is None or (shown := shown_groups(c)).empty:
        return None
    labels = dict(zip(shown.index, shown.group, strict=True)) | {TOTAL: f"All {c.nouns.groups}"}
    losses = pd.DataFrame([study.at("aggregate", group=group).loss for group in labels])
    losses = losses.rename(columns=catastrophe.odds)
    formats = dict.fromkeys(losses.columns, simulated)
    losses.insert(0, words.capital(c.nouns.group), list(labels.values()))
    caption = in_units(c, f"Annual losses of the {c.nouns.groups} shown in full")
    return Table(losses.reset_index(drop=True), f"{caption}.", formats, footer=1)


@public_item("tbl-layers")
def layers(c: Context) -> Item:
    """Each layer under each tail, with no burning cost."""
    study = c.analysis.catastrophe
    return catastrophe.layers(c, study) if study else None

"""The league table."""

from shoal import words
from shoal.content import Context, Table, item, public_item
from shoal.content.items import Format
from shoal.topics.common.columns import following_intervals
from shoal.topics.league.helpers import (
    compared,
    league_axis,
    league_of,
    printed_league,
    reference_name,
)


@public_item("tbl-league")
@item("tbl-league", rates=True)
def league(c: Context) -> Table | None:
    """Ranks with their intervals, and the chance of being above the reference."""
    if (found := league_of(c)) is None:
        return None
    rows, reference = printed_league(c, found), reference_name(c)
    figures = {"estimate": "Estimate"}
    if found.standardised or found.to_expected:
        figures = {"crude": "Crude", "estimate": "Standardised" if found.standardised else "Pooled"}
        figures |= {"lower": "Lower 95%", "upper": "Upper 95%"}
    places = {"rank": "Rank", "rank_lower": "Rank from", "rank_upper": "Rank to"}
    headings = figures | places | {"chance_above": "Chance above", "standing": "Standing"}
    frame = rows.assign(standing=rows.standing.str.capitalize())[list(headings)]
    frame = frame.rename(columns=headings)
    label = words.capital(compared(c, found)[0])
    frame.insert(0, f"{label} (data)" if label in frame else label, rows.group)
    formats: dict[str, Format] = dict.fromkeys(
        figures.values(), following_intervals(rows.lower, rows.upper)
    )
    title = league_axis(c, found)
    return Table(
        frame,
        f"League table, highest first: {title[0].lower()}{title[1:]} against the {reference}.",
        formats | {"Chance above": _chance},
        note="“Rank from” and “Rank to” are the ends of the rank’s 95% interval.",
        abridged=True,
    )


def _chance(share: float) -> str:
    """A probability, kept off 0% and 100%, which a finite number of draws cannot establish."""
    return words.percent(min(max(share, 0.001), 0.999), 0)

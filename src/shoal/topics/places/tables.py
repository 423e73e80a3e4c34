"""The places that did not match, and those with no data."""

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item, public_item
from shoal.topics.common.columns import following_intervals
from shoal.topics.league.helpers import league_axis
from shoal.topics.places.helpers import place_nouns, printed_places

_ABSENT = {
    "neighbours": "Not in the list of neighbours",
    "map": "Not on the map",
    "coordinates": "No coordinates",
}


@public_item("tbl-places-unmatched")
@item("tbl-places-unmatched", rates=True)
def unmatched(c: Context) -> Table | None:
    """Each label that only the data have, then each that only the file has, with its estimate."""
    if (atlas := c.analysis.atlas) is None:
        return None
    places, rows = atlas.places, printed_places(c).set_index("place")
    listed = [(label, _ABSENT[key]) for key, own in places.unmatched.items() for label in own]
    if not (listed := listed + [(label, "No data") for label in places.empty]):
        return None
    labels, faults = map(list, zip(*listed, strict=True))
    rows, heading = rows.loc[labels], words.capital(place_nouns(c)[0])
    frame = pd.DataFrame({heading: labels, "Match": faults, "Neighbours": rows.neighbours.values})
    formats = {}
    if atlas.league and rows.lower.notna().any():
        title = league_axis(c, atlas.league)
        columns = {title: "estimate", "2.5%": "lower", "97.5%": "upper"}
        frame = frame.assign(**{name: rows[own].to_numpy() for name, own in columns.items()})
        formats = dict.fromkeys(columns, following_intervals(rows.lower, rows.upper))
    caption = f"The {place_nouns(c)[1]} that lack either a position or data."
    return Table(frame, caption, formats, abridged=True)

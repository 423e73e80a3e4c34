"""Helpers that the maps and their prose share."""

import pandas as pd

from shoal import words
from shoal.content.context import Context
from shoal.topics.league.helpers import compared, league_per

_RATES = ("crude", "estimate", "lower", "upper")


def place_nouns(c: Context) -> tuple[str, str]:
    """What one place is called, and several."""
    atlas = c.analysis.atlas
    assert atlas
    if atlas.league and (atlas.league.factor == atlas.places.factor):
        one, many = compared(c, atlas.league)
        return ("place", "places") if one == "group" else (one, many)
    return "place", "places"


def count_places(c: Context, n: int) -> str:
    """`one county`, `100 counties`."""
    return words.count(n, *place_nouns(c))


def printed_places(c: Context) -> pd.DataFrame:
    """The table of places, with rates per `c.per` units."""
    atlas = c.analysis.atlas
    assert atlas
    per = league_per(c, atlas.league) if atlas.league else 1
    return atlas.table.assign(**{name: atlas.table[name].astype(float) * per for name in _RATES})

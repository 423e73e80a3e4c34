"""The league table that a document shows: that of the first factor."""

from typing import TYPE_CHECKING

import pandas as pd

from shoal import words
from shoal.content.context import Context
from shoal.content.nouns import spoken

if TYPE_CHECKING:
    from shoal.analysis.league import League

_RATES = ("crude", "estimate", "lower", "upper", "adjusted")


def league_of(c: Context) -> "League | None":
    """The first factor's league table; None with one group, or if `suppress` leaves too few."""
    return next(iter(c.analysis.leagues), None)


def league_per(c: Context, league: "League") -> float:
    """`c.per`, unless the figures are ratios."""
    return 1 if league.to_expected else c.per


def printed_league(c: Context, league: "League") -> pd.DataFrame:
    """The league's rows from the highest down, with rates per `c.per` units."""
    table = league.table.sort_values("rank")
    return table.assign(**{name: table[name] * league_per(c, league) for name in _RATES})


def is_of_levels(c: Context, league: "League") -> bool:
    """Whether the league compares the levels of one of several factors, and not the groups."""
    return len(c.spec.group) > 1 and league.factor in c.analysis.estimates.levels


def compared(c: Context, league: "League") -> tuple[str, str]:
    """The singular and plural noun for what the league compares: `area`, `areas`."""
    if is_of_levels(c, league):
        name = spoken(league.factor)
    elif c.spec.nested and not c.spec.nouns.group:
        name = spoken(c.spec.group[-1])
    else:
        return c.nouns.group, c.nouns.groups
    if name.replace(" ", "").isalpha():
        return name, words.plural(name)
    return f"level of {name}", f"levels of {name}"


def reference_name(c: Context) -> str:
    """`average` or `benchmark`."""
    return "average" if c.spec.benchmark is None else "benchmark"


def league_axis(c: Context, league: "League") -> str:
    """The axis title for the league's figures."""
    return "Actual over expected" if league.to_expected else c.axis()

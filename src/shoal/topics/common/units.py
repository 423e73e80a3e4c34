"""Rates as they are printed: per `c.per` units of exposure. Results hold them per unit."""

import pandas as pd

from shoal.content.context import Context

_RATES = ("observed", "estimate", "lower", "upper", "sd", "tariff")


def printed(c: Context, groups: pd.DataFrame) -> pd.DataFrame:
    """A table of groups or predictions, with its rates per `c.per` units."""
    return groups.assign(**{name: groups[name] * c.per for name in _RATES if name in groups})


def printed_levels(c: Context, rating: pd.DataFrame) -> pd.DataFrame:
    """Rows of the rating table, with any differences per `c.per` units. Ratios have no units."""
    per = c.per if c.analysis.estimates.contrast == "difference" else 1
    columns = ("one_way", "relativity", "lower", "upper", "to_average")
    return rating.assign(**{name: rating[name] * per for name in columns})


def credibility_per(c: Context) -> float:
    """`c.per` where credibility averages rates; 1 where it averages their logs or ratios."""
    weights = c.part.recommended.credibility
    return c.per if weights and "own" in weights.scale and c.part.observations.tariff is None else 1

"""The figures that are mapped: the league table's for each place, and those of places with no data.

It reads only what may be published, so whatever `suppress` withholds is blank here too.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shoal.analysis.league import League
from shoal.analysis.standardisation import mix_of, rate_draws, standardised
from shoal.models.fit import interval
from shoal.models.places import Places
from shoal.scoring.axes import Labelled, RiskRows

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

_FIGURES = ["crude", "estimate", "lower", "upper", "chance_above", "standing"]


@dataclass(frozen=True)
class Atlas:
    """Where the places lie, and their figures."""

    places: Places
    league: League | None
    """The table that the figures come from."""
    table: pd.DataFrame
    """In the order of `places.labels`: place, has_data and neighbours; and as in a league table,
    crude, estimate, lower, upper, chance_above and standing."""


def atlas_of(analysis: "Analysis") -> Atlas | None:
    """None without places."""
    observations = analysis.observations
    if (places := observations.places) is None:
        return None
    own = (x for x in analysis.leagues if observations.nested or x.factor == places.factor)
    league, figures = next(own, None), []
    if league and observations.nested and places.factor != observations.levels.columns[-1]:
        figures.append(_averaged(analysis, places, league))
    elif league:
        figures.append(league.table.set_index("group"))
    if league and places.smoothed and places.empty and analysis.tariff and not observations.nested:
        figures.append(_without_data(analysis, places, league))
    known = pd.concat(figures) if figures else pd.DataFrame()
    table = known.reindex(index=places.labels, columns=_FIGURES).reset_index(names="place")
    table.insert(1, "has_data", table.index < places.n_levels)
    table.insert(2, "neighbours", np.diff(places.graph.adjacency.indptr))
    return Atlas(places, league, table)


def _averaged(analysis: "Analysis", places: Places, league: League) -> pd.DataFrame:
    """Where groups are nested in the places: their averages by volume, if none is withheld."""
    observations = analysis.observations
    groups = league.table.set_index("group").reindex(observations.labels)
    level, volume = observations.factor(places.factor)[0], groups["volume"].to_numpy()
    means = {
        name: np.bincount(level, volume * groups[name]) / np.bincount(level, volume)
        for name in ("crude", "estimate")
    }
    return pd.DataFrame(means, index=places.labels[: places.n_levels])


def _without_data(analysis: "Analysis", places: Places, league: League) -> pd.DataFrame:
    """From the tariff, at the same common mix as the others."""
    every, tariff, n = analysis.observations.detailed, analysis.tariff, len(places.empty)
    assert tariff
    rows = RiskRows(n, {places.factor: Labelled(places.n_levels + np.arange(n), places.labels)}, {})
    if league.standardised:
        mix = mix_of(RiskRows.of(every), every.against_tariff().weight)
        estimate, draws = standardised(tariff, rows, *mix)
    else:
        estimate, draws = tariff.rate(rows), rate_draws(tariff, rows).T
    (lower, upper), chance = interval(draws), (draws > league.reference).mean(axis=0)
    figures = {"estimate": estimate, "lower": lower, "upper": upper, "chance_above": chance}
    return pd.DataFrame(figures, index=places.empty)

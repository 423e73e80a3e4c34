"""Choose which results are shown on page one and in the results section."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.content.context import Context

if TYPE_CHECKING:
    from shoal.models.description import Parameter
    from shoal.scoring.tariff import Tariff

ON_PAGE_ONE = 10
EXCLUDED_SHOWN = 30
LISTED = 60
"""Past this many rows, a table that only repeats the estimates is summarised instead."""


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


def highest(frame: pd.DataFrame, values: Any) -> pd.Series:
    """The row with the greatest of `values`. Missing values count as the least."""
    return frame.iloc[int(np.nan_to_num(np.asarray(values, float), nan=-np.inf).argmax())]


def extremes(frame: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    """The rows with the least and the greatest of a column."""
    return highest(frame, -frame[column]), highest(frame, frame[column])


def moves_most(observed: Any, estimate: Any) -> tuple[int, bool]:
    """The position of the figure that pooling moves most, and whether moves are relative.

    They are relative if every figure is positive, and absolute otherwise.
    """
    observed, estimate = np.asarray(observed), np.asarray(estimate)
    relative = bool((observed > 0).all() and (estimate > 0).all())
    moves = np.log(estimate / observed) if relative else estimate - observed
    return int(np.abs(moves).argmax()), relative


def uncertainty(lower: Any, upper: Any) -> tuple[Array, bool]:
    """The intervals' widths, and whether those are log ratios, as they are if all are positive."""
    lower, upper = np.asarray(lower), np.asarray(upper)
    relative = bool((lower > 0).all())
    return np.log(upper) - np.log(lower) if relative else upper - lower, relative


def leading_groups(c: Context) -> pd.DataFrame:
    """Every group if page one can hold them; otherwise the largest, largest first."""
    groups = c.analysis.estimates.groups
    return groups if len(groups) <= ON_PAGE_ONE + 3 else groups.nlargest(ON_PAGE_ONE, "volume")


def is_rated(c: Context) -> bool:
    """Whether relativities are worth a table: with several factors, a base, or insurance data."""
    spec, rating = c.spec, c.analysis.estimates.rating
    priced = spec.kind in ("severity", "pure-premium") or spec.exposure or spec.cap
    if rating.empty:
        return False
    # If the base level has no claims, ratios to it are undefined: show them only on request.
    useful = priced and not spec.catastrophe and rating.one_way.notna().any()
    return bool(len(spec.group) > 1 or spec.base or useful)


def is_tabled(c: Context) -> "Tariff | None":
    """The tariff, if it is worth showing. With one variable, the estimates are its table."""
    tariff = c.analysis.tariff
    return tariff if tariff and len(tariff.axes) > 1 and not c.spec.catastrophe else None


def in_rating_table(c: Context) -> bool:
    """Whether the rating table already shows the tariff's entries for the factors.

    It does if both are multipliers, or both are differences.
    """
    if not (tariff := is_tabled(c)) or len(tariff.formulas) > 1 or not is_rated(c):
        return False
    (formula,) = tariff.formulas
    ratios = c.analysis.estimates.contrast == "ratio"
    return formula.multiplies if ratios else formula.link.name == "identity"


def level_names(rating: pd.DataFrame) -> pd.Series:
    """Each row of the rating table with its factor: `Zone 3`."""
    pairs = zip(rating.factor, rating.level, strict=True)
    return pd.Series([words.named(*pair, always=True) for pair in pairs], rating.index)


def clear_levels(c: Context) -> int:
    """How many levels have an interval that excludes their base."""
    estimates = c.analysis.estimates
    same, others = int(estimates.contrast == "ratio"), estimates.rating[~estimates.rating.base]
    return int(((others.lower > same) | (others.upper < same)).sum())


def widest_factor(c: Context) -> tuple[pd.Series, pd.Series]:
    """The lowest and highest level of the factor that separates risks most."""
    estimates = c.analysis.estimates
    rating = estimates.rating
    size = rating.relativity.map(np.log) if estimates.contrast == "ratio" else rating.relativity
    widest = size.groupby(rating.factor).agg(np.ptp).idxmax()
    return extremes(rating[rating.factor == widest], "relativity")


def leading_levels(c: Context) -> pd.DataFrame:
    """Every level of the rating table if page one can hold them; else each factor's extremes."""
    rating = c.analysis.estimates.rating
    if len(rating) <= ON_PAGE_ONE + 3:
        return rating
    by_factor = rating.groupby("factor", sort=False)["relativity"]
    ends = rating.index.isin([*by_factor.idxmin(), *by_factor.idxmax()])
    return rating[ends | rating["base"]]


def slopes_of(c: Context) -> "list[Parameter]":
    """The recommended model's slopes: each covariate's, then those of single levels."""
    wanted = ("unit_slope", "group_slope")
    return [p for p in c.part.recommended.parameters if p.name in wanted]


def balance(c: Context) -> pd.DataFrame:
    """`label`, `volume`, `actual` and `fitted` totals: by level, or where those are too many to
    read, by tenths of the groups in order of size."""
    estimates = c.analysis.estimates
    rating, groups = estimates.rating, estimates.groups
    if len(rating) <= LISTED:
        return rating.assign(label=level_names(rating) if len(c.spec.group) > 1 else rating.level)
    ordered = groups.sort_values("volume", kind="stable")
    totals = pd.DataFrame(
        {
            "volume": ordered.volume,
            "actual": ordered.volume * ordered.observed,
            "fitted": ordered.volume * ordered.estimate,
        }
    )
    tenths = totals.groupby(np.arange(len(totals)) * 10 // len(totals)).sum()
    ordinals = ("Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth")
    return tenths.assign(label=[f"{name} tenth" for name in ("Smallest", *ordinals, "Largest")])

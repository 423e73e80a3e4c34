"""When the rating table and the tariff are shown, and which of their rows matter most."""

import numpy as np
import pandas as pd

from shoal import words
from shoal.content.context import Context
from shoal.models.description import Parameter
from shoal.scoring.tariff import Tariff
from shoal.topics.common.headline import FITS_PAGE_ONE, extremes


def is_rated(c: Context) -> bool:
    """Whether relativities are worth a table: with several factors, a base, or insurance data."""
    spec, rating = c.spec, c.analysis.estimates.rating
    priced = spec.kind in ("severity", "pure-premium") or spec.exposure or spec.cap
    if rating.empty:
        return False
    # If the base level has no claims, ratios to it are undefined: show them only on request.
    useful = priced and not spec.catastrophe and rating.one_way.notna().any()
    return bool(len(spec.group) > 1 or spec.base or useful)


def shown_tariff(c: Context) -> Tariff | None:
    """The tariff, if it is worth showing. With one variable, the estimates are its table."""
    tariff = c.analysis.tariff
    return tariff if tariff and len(tariff.axes) > 1 and not c.spec.catastrophe else None


def in_rating_table(c: Context) -> bool:
    """Whether the rating table already shows the tariff's entries for the factors.

    It does if both are multipliers, or both are differences.
    """
    if not (tariff := shown_tariff(c)) or len(tariff.formulas) > 1 or not is_rated(c):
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


def leading_levels(rating: pd.DataFrame) -> pd.DataFrame:
    """Every level of the rating table if page one can hold them; else each factor's extremes."""
    if len(rating) <= FITS_PAGE_ONE:
        return rating
    by_factor = rating.groupby("factor", sort=False)["relativity"]
    ends = rating.index.isin([*by_factor.idxmin(), *by_factor.idxmax()])
    return rating[ends | rating["base"]]


def slopes_of(c: Context) -> list[Parameter]:
    """The recommended model's slopes: each covariate's, then those of single levels."""
    wanted = ("unit_slope", "group_slope")
    return [p for p in c.part.recommended.parameters if p.name in wanted]

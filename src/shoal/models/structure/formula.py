"""Which terms the columns call for, and which interactions and periods are worth screening."""

from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from itertools import combinations

import numpy as np
import pandas as pd

from shoal.errors import ShoalError
from shoal.models.observations import Observations, find_label
from shoal.models.terms.curve import Curve, knots_of
from shoal.models.terms.factor import Factor
from shoal.models.terms.pair import Bands, Categories, Pair
from shoal.models.terms.period import OwnPeriods, Period
from shoal.models.terms.slope import Slope
from shoal.models.terms.term import Term
from shoal.models.terms.varying_slope import VaryingSlope

_KINDS = (
    "intercept",
    "slope",
    "factor",
    "place",
    "varying_slope",
    "size",
    "curve",
)
"""The files of `terms/` whose terms need no screening. Each builds on those before it."""
_BANDS, _BANDED_LEVELS = 7, 15
"""In a pair, a curved covariate has this many bands; but only a slope, against a factor of more
levels than this."""


def main_terms(observations: Observations, without: Collection[str] = ("size",)) -> list[Term]:
    """The terms that the columns call for, of every kind but those named."""
    terms: list[Term] = []
    for kind in (kind for kind in _KINDS if kind not in without):
        terms = import_module(f"shoal.models.terms.{kind}").added(observations, terms)
    return terms


def asked_pairs(
    observations: Observations, terms: Sequence[Term], rows: Observations
) -> list[Term]:
    """The pairs that the user listed."""
    if isinstance(observations.interactions, str):
        return []
    parts = _parts(terms, rows, asked=True)
    names, found = list(parts), {}
    for pair in observations.interactions:
        first, second = sorted(find_label(name, names, "interactions") for name in pair)
        if first == second:
            raise ShoalError(f"interactions pairs '{names[first]}' with itself. Name two columns.")
        found[first, second] = _pair(parts[names[first]], parts[names[second]], rows)
    return list(found.values())


def candidates(
    observations: Observations, terms: Sequence[Term], rows: Observations, period: Period | None
) -> Iterator[Term]:
    """The terms to screen. `rows` stands for the cells."""
    factors = [term for term in terms if isinstance(term, Factor)]
    # An effect for every single row cannot be told from the residual, unless the residual variance
    # is known, as it is for counts and known standard errors.
    most = (
        np.inf if observations.counted or observations.kind == "known-se" else len(observations) - 1
    )
    finest = max(factor.width for factor in factors)
    whole = Pair.of(rows, factors) if observations.n_groups > finest else None
    if period:
        yield period
        own = [OwnPeriods.of(rows, [part, period]) for part in (*factors, whole) if part]
        yield from (
            t for t in own if max(t.parts[0].width, period.width) < t.width < len(observations)
        )
    if observations.interactions != "auto":
        return
    sloped = {(t.factor.label, t.slope.source) for t in terms if isinstance(t, VaryingSlope)}
    for (name, first), (other, second) in combinations(_parts(terms, rows).items(), 2):
        pair = _pair(first, second, rows)
        labelled = all(isinstance(part, Factor | Categories) for part in pair.parts)
        nested = labelled and pair.width == max(part.width for part in pair.parts)
        if not nested and (name, other) not in sloped and pair.width <= most:
            yield pair
    if whole and len(factors) > 2 and whole.width <= most:
        yield whole


def _parts(terms: Sequence[Term], rows: Observations, asked: bool = False) -> dict[str, Term]:
    """By column, the term that stands for it in an interaction. A monotone covariate is left out
    unless the user `asked` for pairs, since an interaction could reverse its direction."""
    parts: dict[str, Term] = {t.label: t for t in terms if isinstance(t, Factor)}
    curved = {t.slope for t in terms if isinstance(t, Curve)}
    for slope in (term for term in terms if isinstance(term, Slope)):
        key, raw = slope.covariate, rows.covariates[slope.covariate]
        if isinstance(raw, pd.Categorical):
            parts[key.column] = Categories(key.column, key, raw.categories)
        elif key.shape == "curve" and slope in curved:
            knots = knots_of(slope.standardised(rows), _BANDS)
            parts[key.column] = Bands(slope.label, slope, knots)
        elif asked or key.shape in ("curve", "line"):
            parts[key.column] = slope
    return parts


def _pair(first: Term, second: Term, rows: Observations) -> Pair:
    crowded = max(first.width, second.width) > _BANDED_LEVELS
    parts = [p.slope if crowded and isinstance(p, Bands) else p for p in (first, second)]
    return Pair.of(rows, parts)

"""Which terms the columns call for, and which interactions and periods are worth screening."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from shoal.errors import ShoalError
from shoal.models.observations import Observations, find_label
from shoal.models.terms.curve import Curve, knots_of
from shoal.models.terms.factor import Factor
from shoal.models.terms.intercept import Intercept
from shoal.models.terms.pair import Bands, Categories, Pair
from shoal.models.terms.period import OwnPeriods, Period
from shoal.models.terms.place import Neighbours, Place
from shoal.models.terms.size import Size
from shoal.models.terms.slope import Slope, VaryingSlope
from shoal.models.terms.term import Term

MAX_COLUMNS = 200
"""The most slopes. They are solved as a dense matrix, whose cost grows as their cube."""
_BANDS, _BANDED_LEVELS = 7, 15
"""In a pair, a curved covariate has this many bands; but only a slope, against a factor of more
levels than this."""


def main_terms(observations: Observations, sizes: bool = False, curves: bool = True) -> list[Term]:
    """The intercept, slopes, factors and curves; with `sizes`, each factor's slope on log
    volume."""
    slopes = [slope for key in observations.covariates for slope in Slope.of(observations, key)]
    if len(slopes) > MAX_COLUMNS:
        raise ShoalError(
            f"The covariates make {len(slopes):,} columns, and the limit is "
            f"{MAX_COLUMNS}. Give a column with many labels as a --group instead."
        )
    names = [str(name) for name in observations.levels]
    places = observations.smoothed
    kinds = {places.factor: Place} if places else {}
    factors = [kinds.get(name, Factor).of(observations, name) for name in names]
    for first, second in combinations(factors, 2):
        if first.width == second.width and _lies_within(first, second):
            raise ShoalError(
                f"'{first.label}' and '{second.label}' divide the rows in the same way, so "
                "their effects cannot be told apart. Group by one of them."
            )
    terms: list[Term | None] = [Intercept(), *slopes, *factors]
    terms += [Neighbours.of(own, places) for own in factors if places and isinstance(own, Place)]
    for slope in (slope for slope in slopes if slope.covariate.by):
        factor = factors[find_label(str(slope.covariate.by), names, "covariates.by")]
        terms.append(VaryingSlope(f"{slope.label} by {factor.label}", slope, factor))
    terms += [Size.of(observations, factor) for factor in factors if sizes]
    terms += [Curve.of(observations, slope) for slope in slopes if curves]
    return [term for term in terms if term]


def _lies_within(inner: Factor, outer: Factor) -> bool:
    return len(np.unique(inner.level * outer.width + outer.level)) == inner.width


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
    """Each column as a part of a pair. A pair could turn a monotone curve, so none is offered."""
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

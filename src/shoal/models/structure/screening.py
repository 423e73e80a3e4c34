"""Leave out the pairs and periods that would shrink to nothing, since each would cost time.

A term that is kept still has a learned scale. Screening only spares the sampler those whose
likeliest scale is zero, or so near it that no figure would move.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import special

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.structure.cells import Cells
from shoal.models.structure.formula import asked_pairs, candidates
from shoal.models.structure.pilot import Pilot
from shoal.models.terms.period import OwnPeriods, Period
from shoal.models.terms.season import Season
from shoal.models.terms.term import DesignColumns, Term

type Fitter = Callable[[list[Term], Cells, Pilot | None], Pilot]
"""Fits some terms to some cells, perhaps starting from an earlier fit."""

_PRICE, _HIGHEST_PRICE = 0.005, 3.0
"""To be kept, a term must raise the log marginal likelihood by 0.005 for each coefficient, since
each costs sampling time; but a gain of 3, a Bayes factor of 20, is always enough."""
_CHEAP = 150
"""Pairs that have at most this many coefficients between them are all kept."""
_DENSE_BUDGET, _BUDGET = 250, 25_000
"""The most coefficients that screened terms may add: those whose columns overlap, and all."""
_SCALES = np.geomspace(0.003, 3, 16)
"""The grid on which a term's likeliest scale is sought, as shares of a large effect."""
_APART, _FURTHER = 0.03, 6
"""A term's effects are screened as a mixture of two normals, in which this share is this many times
wider. So one level that is far from the rest can earn the term its place."""


def screened(observations: Observations, terms: list[Term], fit: Fitter) -> Pilot:
    """The pilot fit of the main terms, those that the user listed, and those that the data use."""
    period = Period.of(observations)
    found = _screened(observations, terms, fit, period)
    # A term for months makes up to twelve times as many cells. So it is first tested on the rows'
    # residuals, and must pass the strictest threshold.
    season = Season.of(observations, period)
    if season and _gain_on_rows(season, found) > _HIGHEST_PRICE:
        return _screened(observations, [*terms, season], fit, period, season)
    return found


def _screened(
    observations: Observations,
    terms: list[Term],
    fit: Fitter,
    period: Period | None,
    season: Season | None = None,
) -> Pilot:
    cells = Cells.of(observations, period, season)
    offered = list(candidates(observations, terms, cells.rows, period))
    pairs = [term for term in offered if not term.transient]
    cheap = pairs if sum(term.size for term in pairs) <= _CHEAP else []
    terms = terms + asked_pairs(observations, terms, cells.rows) + cheap
    # Periods must be judged against the variance within them. Left out of the first fit, they would
    # inflate its variance, and then look like chance wherever a period has few rows.
    own = (term for term in offered if isinstance(term, OwnPeriods) and _affordable([term]))
    finest = max(own, key=lambda term: term.size, default=None)
    on_trial: list[Term] = [term for term in (period, finest) if term]
    first = fit(terms + on_trial, cells, None)
    residual = _residual_without(on_trial, first)
    kept = _forward(first, residual, (term for term in offered if term not in cheap))
    if period and not any(term.transient for term in terms + kept):
        return fit(terms + kept, Cells.of(observations), None)
    # The levels' own periods can stand in for a shared effect and displace it. A level that was
    # seen only in bad years would then take the blame for them.
    if period and period not in kept and _try(period, first, residual).gain > 0:
        kept.append(period)
    return first if set(kept) == set(on_trial) else fit(terms + kept, cells, first)


def _residual_without(terms: list[Term], first: Pilot) -> Array:
    """Each cell's residual, with the fitted effects of some terms added back."""
    design, effects = first.design, np.zeros(first.design.size)
    for term in terms:
        effects[design.place[term]] = first.solution.coefficients[design.place[term]]
    return first.residual + first.solution.matrix @ (design.basis @ effects)


@dataclass(frozen=True)
class _Trial:
    term: Term
    gain: float
    effects: Array

    def explained(self, first: Pilot, residual: Array) -> Array:
        """The part of each cell's residual that the effects account for."""
        index, value = self.term.columns(first.cells.rows)
        fitted = (self.effects[index.T] * value.T).sum(axis=0)
        # Overlapping columns each claim the same residual, so scale their sum to what fits.
        claimed = first.information @ fitted**2
        return fitted * min(1, (first.information * residual) @ fitted / claimed if claimed else 0)


def _forward(first: Pilot, residual: Array, terms: Iterable[Term]) -> list[Term]:
    """Forward selection: keep the best term, remove what it explains from the residuals, and
    repeat. That seldom raises another term's gain, so only the leading one is measured again."""
    kept: list[Term] = []
    waiting = [trial for term in terms if (trial := _try(term, first, residual)).gain > 0]
    while waiting:
        waiting.sort(key=lambda trial: trial.gain)
        best = waiting.pop()
        if kept:
            best = _try(best.term, first, residual)
        if waiting and 0 < best.gain < waiting[-1].gain:
            waiting.append(best)
        elif best.gain > 0 and _affordable([*kept, best.term]):
            kept.append(best.term)
            residual = residual - best.explained(first, residual)
    return kept


def _affordable(terms: list[Term]) -> bool:
    dense = sum(term.size for term in terms if not term.disjoint)
    return dense <= _DENSE_BUDGET and sum(term.size for term in terms) <= _BUDGET


def _try(term: Term, first: Pilot, residual: Array) -> _Trial:
    """The term's log Bayes factor on the cells' residuals, less the penalty for its size."""
    columns = term.columns(first.cells.rows)
    gain, effects = _evidence(term, first, columns, first.information, residual)
    gain -= min(_PRICE * term.size, _HIGHEST_PRICE)
    return _Trial(term, gain if np.isfinite(gain) else 0.0, effects)


def _gain_on_rows(season: Season, first: Pilot) -> float:
    """The gain of a term that differs within cells. Rows share a cell's information by volume."""
    cells, rows, link = first.cells, first.cells.observations, first.link
    slope = link.slope(link.forward(first.fitted)).clip(min=1e-100)
    information = ratio(first.information, cells.moments.weight)[cells.index] * rows.weight
    residual = (rows.y - first.fitted[cells.index]) / slope[cells.index]
    return _evidence(season, first, season.columns(rows), information, residual)[0]


def _evidence(
    term: Term, first: Pilot, columns: DesignColumns, weight: Array, residual: Array
) -> tuple[float, Array]:
    """The term's log Bayes factor at its likeliest scale, and its effects there, taking its levels
    one at a time. `weight` is the information behind each residual.

    A level with information g and score s has log Bayes factor (s² v − ln(1 + g κ²)) / 2, where
    v = 1 / (g + 1/κ²).
    """
    index, value = columns.column.T.ravel(), columns.value.T
    weighted = value * weight
    score = np.bincount(index, (weighted * residual).ravel(), term.width)
    information = np.bincount(index, (weighted * value).ravel(), term.width)
    # Skewed rows often lie far above their mean by chance, so discount a score in that direction: a
    # large excess then counts as its square root.
    excess = (first.skew * ratio(score, information)).clip(min=0)
    score = score * 2 / (1 + np.sqrt(1 + excess))
    # Combinations of three or more columns have few rows each, so an extreme one is more likely an
    # outlier than a real segment. They get no wide component.
    further = 1 if len(term.factors) + term.transient > 2 else _FURTHER
    scales = first.design.unit * _SCALES[:, None, None] * np.array([1, further])[:, None]
    variance = 1 / (information + scales**-2)
    factors = (score**2 * variance - np.log1p(information * scales**2)) / 2
    factors += np.log([[1 - _APART], [_APART]])
    gains = special.logsumexp(factors, axis=1).sum(axis=1)
    best = gains.argmax()
    effects = score * (special.softmax(factors[best], axis=0) * variance[best]).sum(axis=0)
    return gains[best], effects

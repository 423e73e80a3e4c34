"""What good and bad periods do to each level's observed figure, for the funnel plot.

The estimates are long-run figures, but a level that was seen only in bad years shows a high figure
even if it is ordinary. An effect that levels share is estimated from them all, and is taken out of
each one's point. A level's own good and bad periods are chance, and widen its limits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.models.fit import Fit, evenly
from shoal.models.moments import ratio
from shoal.models.structure.regression import Regression

_DRAWS = 200
"""The draws used. They give a variance a relative standard error of √(2 / 200), or 10%."""


@dataclass(frozen=True)
class Periods:
    """Effects are shares of the long-run figure if they multiply, and otherwise in its units."""

    shared: Array
    """Draws by levels: how far the shared effects move each level's figure."""
    own: Array
    """The variance that each level's own periods add."""
    multiplies: bool

    def removed_from(self, observed: Array, estimate: Array, volume: Array) -> Array:
        """The observed figures without the shared effects, averaging what the estimates do.

        The gaps between levels are known far better than the effect common to them all, so that is
        taken from the two averages. A level with no `volume` takes no part in those.
        """
        effect = self._beyond_average(volume).mean(axis=0)
        observed = observed / (1 + effect) if self.multiplies else observed - effect
        seen, expected = (_average(x, volume) for x in (observed, estimate))
        if self.multiplies:
            return observed * (expected / seen if seen > 0 else 1)
        return observed + expected - seen

    def variance(self, volume: Array | None) -> Array:
        """What periods add to the variance of each level's gap from the average by `volume`, or
        with none, from a fixed figure. The doubt about the shared effects is part of it."""
        shared = self.shared if volume is None else self._beyond_average(volume)
        return shared.var(axis=0) + self.own

    def _beyond_average(self, volume: Array) -> Array:
        common = _average(self.shared, volume)[:, None]
        return (self.shared - common) / (1 + common if self.multiplies else 1)


def _average(figures: Array, volume: Array) -> Array:
    return figures[..., volume > 0] @ volume[volume > 0] / (volume.sum() or 1)


def periods_of(fits: Sequence[Fit], factor: str, level: Array, multiplies: bool) -> Periods | None:
    """None if no fit has an effect of period. `level` gives each combination's, of `factor`."""
    terms = [term for fit in fits for term in _terms(fit, level, multiplies)]
    if not terms:
        return None
    n = min(len(term.departures) for term in terms)
    shared, own = np.zeros((n, level.max() + 1)), np.zeros(level.max() + 1)
    for factors, share, departures in terms:
        if factor in factors:
            own += share.power(2).sum(axis=1) * np.median(departures.var(axis=1))
        else:
            moved = evenly(departures, n) @ share.T
            shared = (1 + shared) * (1 + moved) - 1 if multiplies else shared + moved
    return Periods(shared, own, multiplies)


class _Term(NamedTuple):
    factors: tuple[str, ...]
    share: sparse.csr_array
    """Levels by the term's effects: the share of each level's expected total under each."""
    departures: Array
    """Draws by effects: how far each moves a typical figure."""


def _terms(fit: Fit, level: Array, multiplies: bool) -> Iterator[_Term]:
    model = fit.model
    if not (isinstance(model, Regression) and model.periods):
        return
    design, cells, link = model.design, model.cells, model.long_run.link
    anchor, weight = model.long_run.anchor, cells.moments.weight
    if multiplies:
        long_run = design.matrix(replace(cells.rows, time=None)) @ anchor
        weight = weight * link.inverse(long_run[:, 0])
    at, drawn = level[cells.rows.group], fit.thin(_DRAWS).draws
    share = ratio(weight, np.bincount(at, weight)[at])
    centre = model.long_run.intercept
    for term in (term for term in design.terms if term.transient):
        effects = drawn["location"][:, design.place[term]]
        usual = link.inverse(centre + model.long_run.added_by(term, drawn))[:, None]
        gaps = link.inverse(centre + effects) - usual
        column = term.columns(cells.rows).column[:, 0]
        yield _Term(
            term.factors,
            sparse.csr_array((share, (at, column)), (level.max() + 1, term.width)),
            gaps / usual if multiplies else gaps,
        )

"""From a regression's coefficients to the figures that are reported."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError
from shoal.models.likelihood import Likelihood
from shoal.models.losses import LossLikelihood
from shoal.models.moments import ratio, systematic_sample
from shoal.models.observations import Observations, find_label
from shoal.models.scales import LOG
from shoal.models.structure.cells import Cells
from shoal.models.structure.pilot import Pilot
from shoal.models.terms.term import Term
from shoal.spec import Covariate

type Parameters = Callable[[Draws, Array], Draws]

_CHUNK = 2_000_000
"""Cells × draws computed at once, which bounds the memory used."""
_MANY_CELLS, _EXACT_DRAWS = 5_000, 50
"""Past this many cells, `LongRun.expected` computes only this many draws exactly, and the rest by a
linear approximation."""
_COSTLIER = 25
"""A limited mean takes about this many times as long as an exponential."""
_TYPICAL_ROWS = 250
"""A new group is averaged over this many rows, spread evenly through the data's volume."""
_UNSEEN = "\x00"
"""A label that no file holds."""


class LongRun:
    """Each group's expected value over its own rows' covariates, with periods averaged out."""

    def __init__(self, first: Pilot, likelihood: Likelihood, observations: Observations) -> None:
        self.design, self.likelihood = first.design, likelihood
        self.link = LOG if likelihood.scale.log else likelihood.link
        cells, timed = first.cells, first.cells.rows.time is not None
        self.cells = Cells.of(cells.observations) if timed else cells
        self.matrix = self.design.matrix(self.cells.rows) if timed else first.solution.matrix
        every, self.group = observations.combinations, self.cells.rows.group
        """Each cell's group, as it is reported."""
        self.group = every.group[self.group] if every else self.group
        self.largest = every.largest if every else np.arange(observations.n_groups)
        """The combination whose parameters stand for each group's."""
        self.anchor = self.design.values(first.solution.coefficients[None])
        """What the pilot fit multiplies each column by."""
        self.intercept = self.anchor[self.design.columns_of(self.design.fixed[0])].item()

    def periods(self, draws: Draws) -> Array:
        """What the periods add to a long-run predictor, as one column."""
        added = (self.added_by(term, draws) for term in self.design.terms if term.transient)
        return sum(added, np.zeros(len(draws["location"])))[:, None]

    def added_by(self, term: Term, draws: Draws) -> Array:
        """Draws of what one transient term adds.

        Under a log link, effects that average 0 still raise the average mean (Jensen's inequality).
        This is the one shift that gives the same mean as averaging over the effects.
        """
        centre = self.intercept
        effects, shares = term.over_time(draws["location"][:, self.design.place[term]])
        return self.link.forward(self.link.inverse(centre + effects) @ shares) - centre

    def expected(self, draws: Draws, parameters: Parameters) -> Array:
        """Draws by groups."""
        cells, n = self.cells, len(draws["location"])
        many = _MANY_CELLS // (_COSTLIER if isinstance(self.likelihood, LossLikelihood) else 1)
        if len(cells) <= max(many, len(self.largest)) or n <= _EXACT_DRAWS:
            return self._exact(draws, parameters)
        # Over many cells, a group's figure is nearly linear in the coefficients on the scale of the
        # link. A few exact draws give the constant, which allows for the curvature that is left.
        slope = self.link.slope(self.matrix @ self.anchor)[:, 0]
        eta = (self._averaging(slope) @ self.matrix @ self.design.values(draws["location"])).T
        eta, few = eta + self.periods(draws), np.linspace(0, n - 1, _EXACT_DRAWS).astype(int)
        exact = self._exact({name: x[few] for name, x in draws.items()}, parameters)
        p = parameters(draws, self.largest)
        weight = cells.observations.moments.row_weight[self.largest]
        shift = self.likelihood.scale.shift
        rough = self.link.forward(self.likelihood.mean(weight, p | {"location": eta}) + shift)
        gap = (self.link.forward(exact + shift) - rough[few]).mean(axis=0)
        return self.link.inverse(rough + gap) - shift

    def _averaging(self, emphasis: Array | float = 1.0) -> sparse.csc_array:
        cells = self.cells
        weight, group = cells.moments.weight * emphasis, self.group
        volume = np.bincount(group, weight)[group]
        share = ratio(weight, volume) + (volume == 0) / np.bincount(group)[group]
        shape = (len(self.largest), len(cells))
        return sparse.csc_array((share, (group, np.arange(len(cells)))), shape=shape)

    def _exact(self, draws: Draws, parameters: Parameters) -> Array:
        cells, n = self.cells, len(draws["location"])
        values, periods = self.design.values(draws["location"]), self.periods(draws)
        averaging, weight = self._averaging(), cells.moments.row_weight
        total, step = np.zeros((len(self.largest), n)), max(_CHUNK // n, 1)
        for chunk in (slice(start, start + step) for start in range(0, len(cells), step)):
            # The cells are in order of group, apart from any that are empty or in a remainder.
            group = cells.rows.group[chunk]
            groups = slice(self.group[chunk].min(), self.group[chunk].max() + 1)
            p = parameters(draws, group) | {"location": (self.matrix[chunk] @ values).T + periods}
            total[groups] += averaging[:, chunk][groups] @ self.likelihood.mean(weight[chunk], p).T
        return total.T


def entry_row(observations: Observations, entry: dict[str, str]) -> Observations:
    """One row with the levels and covariates that an entry of `predict` gives."""
    labels = {name: pd.Categorical([entry.get(str(name), _UNSEEN)]) for name in observations.levels}
    covariates = {
        key: _covariate(key, known, entry) for key, known in observations.covariates.items()
    }
    one, first = np.ones(1), np.zeros(1, int)
    levels = pd.DataFrame(labels)
    return Observations(
        observations.kind,
        one,
        one,
        first,
        levels,
        first,
        observations.nested,
        covariates=covariates,
    )


def new_group_rows(observations: Observations) -> Observations:
    """Rows of a group that is not in the data, whose covariates stand for the data's by volume."""
    row, covariates = entry_row(observations, {}), observations.covariates
    if not covariates:
        return row
    order = np.lexsort(
        [x.codes if isinstance(x, pd.Categorical) else x for x in covariates.values()]
    )
    typical = systematic_sample(observations.against_tariff().weight, order, _TYPICAL_ROWS)
    rows = row.take(np.zeros(_TYPICAL_ROWS, int))
    return replace(rows, covariates={key: x[typical] for key, x in covariates.items()})


def _covariate(
    key: Covariate, known: Array | pd.Categorical, entry: dict[str, str]
) -> Array | pd.Categorical:
    name = key.column
    if isinstance(known, pd.Categorical):
        labels = list(known.categories)
        code = find_label(entry[name], labels, f"predict.{name}") if name in entry else -1
        return pd.Categorical.from_codes([code], dtype=known.dtype)
    if name not in entry:
        return np.full(1, np.nan)
    value = pd.to_numeric(np.array([entry[name]]), errors="coerce").astype(float)
    if not np.isfinite(value[0]) or (key.log and value[0] <= 0):
        wanted = "a number above 0" if key.log else "a number"
        raise ShoalError(f"predict gives '{name}' the value '{entry[name]}'. Give {wanted}.")
    return value

"""Rows that share a linear predictor, gathered so that a fit costs by cells and not by rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.moments import Moments, combined, examples, moments
from shoal.models.observations import Observations
from shoal.models.terms.period import Period
from shoal.models.terms.season import Season


@dataclass(frozen=True, eq=False)
class Cells:
    """Observations divided by group, by the covariates' values and perhaps by period and month."""

    observations: Observations
    index: Array
    """Each row's cell."""
    rows: Observations
    """One row to stand for each cell. It has a `time` only if the cells are divided by period."""
    moments: Moments

    @classmethod
    def of(cls, observations: Observations, *timing: Period | Season | None) -> "Cells":
        """The cells, in an order that does not depend on the rows'."""
        keys = [pd.factorize(values, sort=True)[0] for values in observations.covariates.values()]
        keys += [term.levels_of(observations) for term in timing if term]
        if not keys:
            groups, ones = np.arange(observations.n_groups), np.ones(observations.n_groups)
            rows = Observations(
                observations.kind,
                ones,
                ones,
                groups,
                observations.levels,
                groups,
                observations.nested,
            )
            return cls(observations, observations.group, rows, observations.moments)
        index = combined(observations.group, *keys)
        first = examples(index)
        # A group with no rows gets one empty cell, with the most central cell's covariates.
        empty = np.flatnonzero(observations.moments.n == 0)
        central = first[np.argmin(sum(np.abs(key[first] / (key.max() + 1) - 0.5) for key in keys))]
        rows = observations.take(np.append(first, np.full(len(empty), central)))
        group = np.append(observations.group[first], empty)
        rows = replace(rows, group=group, tariff=None, time=rows.time if any(timing) else None)
        return cls(
            observations,
            index,
            rows,
            moments(observations.y, observations.weight, index, len(rows)),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def total(self, values: Array) -> Array:
        """The sum in each cell of a number for each row."""
        return np.bincount(self.index, values, len(self))

    def by_group(self, values: Array) -> Array:
        """The sum in each group of a number for each cell."""
        return np.bincount(self.rows.group, values, self.observations.n_groups)

"""Rows that share a linear predictor, gathered so that a fit costs by cells and not by rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.moments import Moments, combined, moments
from shoal.models.sample import Sample
from shoal.models.terms.period import Period


@dataclass(frozen=True, eq=False)
class Cells:
    """A sample, divided by group, by covariates and perhaps by period."""

    sample: Sample
    index: Array
    """Each row's cell."""
    rows: Sample
    """One row to stand for each cell. It has a `time` only if the cells are divided by period."""
    moments: Moments

    @classmethod
    def of(cls, sample: Sample, period: Period | None = None) -> "Cells":
        """The cells, in an order that does not depend on the rows'."""
        keys = [pd.factorize(values, sort=True)[0] for values in sample.covariates.values()]
        keys += [period.levels_of(sample)] if period else []
        if not keys:
            groups, ones = np.arange(sample.n_groups), np.ones(sample.n_groups)
            rows = Sample(sample.kind, ones, ones, groups, sample.levels, groups, sample.nested)
            return cls(sample, sample.group, rows, sample.moments)
        index = combined(sample.group, *keys)
        first = np.empty(index.max() + 1, int)
        first[index] = np.arange(len(index))
        # A group with no rows gets one empty cell, with the most central cell's covariates.
        empty = np.flatnonzero(sample.moments.n == 0)
        central = first[np.argmin(sum(np.abs(key[first] / (key.max() + 1) - 0.5) for key in keys))]
        rows = sample.take(np.append(first, np.full(len(empty), central)))
        group = np.append(sample.group[first], empty)
        rows = replace(rows, group=group, tariff=None, time=rows.time if period else None)
        return cls(sample, index, rows, moments(sample.y, sample.weight, index, len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def total(self, values: Array) -> Array:
        """The sum in each cell of a number for each row."""
        return np.bincount(self.index, values, len(self))

    def by_group(self, values: Array) -> Array:
        """The sum in each group of a number for each cell."""
        return np.bincount(self.rows.group, values, self.sample.n_groups)

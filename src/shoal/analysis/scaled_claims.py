"""What the claims above a cap would cost if claims differed only in scale.

A row whose capped estimate is s then has an expected excess of the mean of max(s · r − cap, 0),
where r runs over all claims, each divided by its own row's s.
"""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.moments import moments
from shoal.models.observations import Observations

LEAST = 0.01
"""Floors that keep each group's scale and tariff above zero, as shares of the overall ones."""


def sized_by_tariff(rows: Observations) -> bool:
    """Whether `expected` says how large a row's claims are. A premium's also says how many."""
    return rows.tariff is not None and rows.kind != "pure-premium"


class ScaledClaims:
    """`rows` are those of `capped` before the cap, and `over` is each one's actual excess."""

    def __init__(self, rows: Observations, capped: Fit, cap: float, over: Array) -> None:
        self.rows, self._cap, self._centre = rows, cap, capped.centre
        self._least_rate = LEAST * capped.observations.against_tariff().moments.overall
        self.scale = capped.estimate.clip(min=LEAST * capped.observations.moments.overall)
        """Each group's capped estimate."""
        rate = self.capped_rate(rows) if rows.covariates else np.ones(len(rows))
        if rows.tariff is not None and sized_by_tariff(rows):
            rate = rate * rows.tariff
        self.row_scale = self.scale[rows.group] * rate / self.by_group(rate)[rows.group]
        """Each row's capped estimate. They average to their group's."""
        row, amounts = rows.single_claims()
        self._relative = np.sort(amounts / self.row_scale[row])
        self._beyond = np.append(np.cumsum(self._relative[::-1])[::-1], 0)
        self._least_load = LEAST * (over @ rows.weight) / (self.row_scale @ rows.weight)

    def capped_rate(self, some: Observations) -> Array:
        """What the capped model expects of any rows in the long run, before any user's tariff."""
        rate = self._centre.mean(replace(some, time=None, tariff=None))[0]
        return rate.clip(min=self._least_rate)

    def expected_excess(self, scale: Array) -> Array:
        """Per unit of volume, at each capped estimate."""
        first = np.searchsorted(self._relative, self._cap / scale)
        total = scale * self._beyond[first] - self._cap * (len(self._relative) - first)
        return (total / self.rows.weight.sum()).clip(min=self._least_load * scale)

    def by_group(self, values: Array) -> Array:
        """Each group's average of a number for each row, by volume."""
        return moments(values, self.rows.weight, self.rows.group, self.rows.n_groups).mean

"""The Shapiro–Wilk test, which is skipped where its p-value would mislead."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from shoal.arrays import Array

LEVEL = 0.05
MOST_VALUES = 5000
"""Royston's (1995) approximation to the p-value holds up to this size."""


@dataclass(frozen=True)
class Normality:
    """A test's result, or the reason that there is none."""

    statistic: float = np.nan
    p: float = np.nan
    untested: str = ""

    @property
    def rejected(self) -> bool:
        """Whether the test was made, and rejects normality."""
        return self.p < LEVEL


def shapiro_wilk(values: Array) -> Normality:
    """Test one group's values."""
    if len(values) < 3:
        return Normality(untested="fewer than three values")
    if len(values) > MOST_VALUES:
        return Normality(untested=f"more than {MOST_VALUES:,} values")
    ordered = np.sort(values)
    steps = np.count_nonzero(np.diff(ordered) > 1e-12 * np.abs(ordered).max())
    if steps < 2:
        return Normality(untested="only two distinct values" if steps else "all values equal")
    result = stats.shapiro((ordered - ordered[0]) / np.ptp(ordered))
    return Normality(float(result.statistic), float(result.pvalue))

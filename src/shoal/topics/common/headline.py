"""Pick out the groups worth naming: the extremes, the largest move, and those on page one."""

from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.content.context import Context

ON_PAGE_ONE = 10
"""The rows of page one's table, when it has to be cut."""
FITS_PAGE_ONE = 13
"""A table of up to this many rows is shown whole, since cutting it would save little room."""


def highest(frame: pd.DataFrame, values: Any) -> pd.Series:
    """The row with the greatest of `values`. Missing values count as the least."""
    return frame.iloc[int(np.nan_to_num(np.asarray(values, float), nan=-np.inf).argmax())]


def extremes(frame: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    """The rows with the least and the greatest of a column."""
    return highest(frame, -frame[column]), highest(frame, frame[column])


def moves_most(observed: Any, estimate: Any) -> tuple[int, bool]:
    """The position of the figure that pooling moves most, and whether moves are relative.

    They are relative if every figure is positive, and absolute otherwise.
    """
    observed, estimate = np.asarray(observed), np.asarray(estimate)
    relative = bool((observed > 0).all() and (estimate > 0).all())
    moves = np.log(estimate / observed) if relative else estimate - observed
    return int(np.abs(moves).argmax()), relative


def uncertainty(lower: Any, upper: Any) -> tuple[Array, bool]:
    """The intervals' widths, and whether those are log ratios, as they are if all are positive."""
    lower, upper = np.asarray(lower), np.asarray(upper)
    relative = bool((lower > 0).all())
    return np.log(upper) - np.log(lower) if relative else upper - lower, relative


def leading_groups(c: Context) -> pd.DataFrame:
    """Every group if page one can hold them; otherwise the largest, largest first."""
    groups = c.analysis.estimates.groups
    return groups if len(groups) <= FITS_PAGE_ONE else groups.nlargest(ON_PAGE_ONE, "volume")

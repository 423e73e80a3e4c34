"""What monitoring found, beyond its checks."""

from dataclasses import dataclass

import pandas as pd

from shoal.spec import Kind


@dataclass(frozen=True, eq=False)
class Experience:
    """One quantity's later rows beside the model. Each table has variable, level, n, volume, and
    the totals actual and expected; lower and upper, the 95% predictive interval; and outside."""

    kind: Kind
    signed: bool
    """Whether values can be negative, so that a gap is a difference and not a ratio."""
    logged: bool
    """Whether the totals are of logarithms, because the model has no mean."""
    overall: pd.DataFrame
    segments: pd.DataFrame
    periods: pd.DataFrame
    """Empty unless the rows span several."""


@dataclass(frozen=True, eq=False)
class Monitoring:
    """A stored model on later rows."""

    model: dict[str, str]
    """The `digest`, `verdict` and `data_sha256` of the run that made it."""
    fitted_rows: int
    experience: tuple[Experience, ...]
    """Of the estimate; then, where it is their product, of frequency and of severity."""
    mix: pd.DataFrame
    """By variable: the stability `index`, its `p`, and the share of volume that is `unseen` or
    `outside` the fitted range; the `level` that moved most, with its share `before` and `now`."""
    average: tuple[float, float]
    """The model's figure over the fitted rows, and over the later ones."""
    excess: tuple[float, float] | None
    """The actual and the expected cost above the cap, where there is one."""
    period_effects: bool
    """Whether the intervals allow for good and bad periods."""
    filters: dict[str, bool]
    """Each condition that chose the fitted rows, and whether it was applied to these."""
    unseen_months: tuple[int, ...]
    """The months of these rows, from 0, in which the model's season had no fitted rows."""
    same_data: bool = False
    none_later: bool = False
    """Whether these are other rows than the fitted ones, or revised ones, but none is later."""

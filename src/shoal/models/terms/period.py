"""Good and bad periods, so that the rows of one year do not count as independent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.terms.pair import Pair
from shoal.models.terms.term import DesignColumns, Plain, Term, indicator

PERIOD = "(period)"
"""The column of periods in plain Python."""
_FEWEST = 3
"""The fewest periods from which the variance between periods is worth estimating."""
_PER_YEAR = (1, 4, 12)
_MONTH_STARTS = np.cumsum([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])
"""The days that have passed when each month from February on begins, outside a leap year."""
_GRACE = 0.7
"""In days. It puts a time that is written as a twelfth, such as 2020.0833, in the month meant."""


@dataclass(frozen=True, eq=False)
class Period(Term):
    """One effect for each period, shared by every group."""

    per_year: int
    periods: Array
    """Those in the data, numbered in `per_year` parts of a year."""

    prior = "period"
    transient = True

    @classmethod
    def of(cls, observations: Observations) -> "Period | None":
        """Years; or quarters or months, where there are too few years. None without a time."""
        if observations.time is None or not observations.period_effects:
            return None
        times = pd.unique(observations.time)
        options = [cls("period", n, np.unique(period_number(times, n))) for n in _PER_YEAR]
        chosen = next((p for p in options if p.width >= _FEWEST), None)
        return chosen or next((p for p in options if p.width > 1), None)

    @property
    def width(self) -> int:
        return len(self.periods)

    def levels_of(self, rows: Observations) -> Array:
        """Each row's period. Those that the model has not seen are numbered on from `width`."""
        assert rows.time is not None
        number = period_number(rows.time, self.per_year)
        level = np.searchsorted(self.periods, number).clip(max=self.width - 1)
        if (unseen := self.periods[level] != number).any():
            level[unseen] = self.width + pd.factorize(number[unseen])[0]
        return level

    def columns(self, rows: Observations) -> DesignColumns:
        return indicator(self.levels_of(rows))

    def describe(self) -> Description:
        return Description(
            predictor=("p_{t(i)}",),
            symbols={"p_t": "the effect of period t, shared by every group"},
            assumptions=(_LONG_RUN,),
        )

    def plain(self) -> Plain:
        return Plain((PERIOD,))

    def plain_numbering(self) -> list[str]:
        """Plain Python that gives `rows` their periods."""
        number = "time // 1" if self.per_year == 1 else f"months(time) // {12 // self.per_year}"
        return [f"rows = rows.assign(**{{{PERIOD!r}: {number}}})"]


@dataclass(frozen=True, eq=False)
class OwnPeriods(Pair):
    """Each level's own good and bad periods."""

    prior = "period"
    transient = True

    def describe(self) -> Description:
        return Description(
            predictor=("q_{j,t(i)}",),
            symbols={"q_{j,t}": "the effect of period t on group j’s level alone"},
            assumptions=(_LONG_RUN,),
        )


def period_number(time: Array, per_year: int) -> Array:
    """Each time's period, counted in calendar years, quarters or months."""
    year = np.floor(time)
    if per_year == 1:
        return year
    leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    day = (time - year) * (365 + leap) + _GRACE
    month = np.searchsorted(_MONTH_STARTS, day - leap * (day >= _MONTH_STARTS[1]), side="right")
    return year * per_year + month * per_year // 12


_LONG_RUN = (
    "Periods are good or bad independently of each other. The estimates are long-run figures, in "
    "which the periods’ effects average out; they carry no trend forward."
)

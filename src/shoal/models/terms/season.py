"""The months of the year, so that a group seen only in winter is not blamed for the winter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.literals import listed
from shoal.models.observations import Observations
from shoal.models.terms.period import Period, period_number
from shoal.models.terms.term import DesignColumns, Plain, Term, indicator

SEASON = "(season)"
"""The column of months in plain Python."""
MONTHS = 12


@dataclass(frozen=True, eq=False)
class Season(Term):
    """One effect for each month that occurs, shared by every group and every year."""

    months: Array
    """Numbered from 0, for January."""
    shares: Array
    """Each one's share of the volume in a year that has them all."""

    prior = "period"
    transient = True

    @classmethod
    def of(cls, observations: Observations, period: Period | None) -> "Season | None":
        """None unless the periods are years, and the rows lie in more than one month of them."""
        if period is None or period.per_year > 1:
            return None
        assert observations.time is not None
        codes, times = pd.factorize(observations.time)
        volume = pd.Series(np.bincount(codes, observations.weight))
        each = volume.groupby(period_number(times, MONTHS).astype(int)).sum()
        # Average over the years in which a month occurs, so that a part year biases no share.
        typical = each.groupby(each.index % MONTHS).mean()
        if len(typical) == 1:
            return None
        return cls("season", typical.index.to_numpy(), (typical / typical.sum()).to_numpy())

    @property
    def width(self) -> int:
        return len(self.months)

    def levels_of(self, rows: Observations) -> Array:
        """Each row's month. Those that the model has not seen are numbered on from `width`."""
        assert rows.time is not None
        order = np.append(self.months, np.setdiff1d(np.arange(MONTHS), self.months))
        return np.argsort(order)[month_of(rows.time)]

    def columns(self, rows: Observations) -> DesignColumns:
        return indicator(self.levels_of(rows))

    def over_time(self, effects: Array) -> tuple[Array, Array]:
        """Unlike periods, months are not a sample, so their effects are not centred."""
        return effects, self.shares

    def plain_over_time(self) -> list[str]:
        return [
            "# The long run is a whole year, with each month's share of volume.",
            f"shares = pd.Series({listed(self.shares)}, {listed(self.months)})",
            f"shares = shares.reindex(np.unique(cells[{SEASON!r}]), fill_value=0).values",
        ]

    def describe(self) -> Description:
        return Description(
            predictor=("r_{m(i)}",),
            symbols={"r_m": "the effect of month m of the year, shared by every group"},
            assumptions=(
                "The seasons are the same each year. The estimates are for a whole year, in which "
                "each month has its usual share of the volume.",
            ),
        )

    def plain(self) -> Plain:
        return Plain((SEASON,))

    def plain_numbering(self) -> list[str]:
        """Plain Python that gives `rows` their months."""
        return [f"rows = rows.assign(**{{{SEASON!r}: months(time) % 12}})"]


def month_of(time: Array) -> Array:
    """Each time's month of the year, from 0."""
    return period_number(time, MONTHS).astype(int) % MONTHS

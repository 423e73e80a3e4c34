"""A frequency fit, seen at the target year of its trend."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from shoal.arrays import Array
from shoal.catastrophe.events import Events
from shoal.models.fit import Fit
from shoal.models.observations import Observations


@dataclass(frozen=True, eq=False)
class Projected(Fit):
    """A fit whose expected values are those of one year, not averages over the period."""

    year: Observations = field(kw_only=True)

    @cached_property
    def expected(self) -> Array:
        """Each group's rate in the year."""
        return self.mean(self.year)

    @cached_property
    def new_group(self) -> Array:
        """The rate in the year of a group that is not in the data."""
        entry = {key.column: str(values[0]) for key, values in self.year.covariates.items()}
        return self.model.predict(self.draws, np.random.default_rng([self.seed, 1]), entry)


def project(fit: Fit, events: Events) -> Fit:
    """The same posterior at the target year, where there is a trend."""
    if events.trend is None:
        return fit
    parts = {each.name: getattr(fit, each.name) for each in fields(fit)}
    return Projected(**parts, year=events.grid(np.array([events.target])))


def on_level(frequency: Fit, events: Events) -> Observations:
    """Annual losses, with each year counted as its share of the target year's rate.

    The observed figures are then comparable with the estimates, and the totals still balance.
    """
    if events.trend is None:
        return events.annual
    few = frequency.thin(200)
    rates = [few.mean(events.grid(year)).mean(axis=0) for year in events.years[:, None]]
    target = few.mean(events.grid(np.array([events.target]))).mean(axis=0)
    share = (np.array(rates) / target).T.ravel()
    return replace(events.annual, y=events.annual.y / share, weight=share * events.annual.weight)

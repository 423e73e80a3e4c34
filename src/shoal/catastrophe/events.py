"""A list of events, and the same events counted by group and year."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.data.dataset import Account
from shoal.errors import ShoalError
from shoal.models.bounds import Bounds
from shoal.models.observations import Observations
from shoal.models.support import family_named
from shoal.spec import Covariate, Spec
from shoal.spec.catastrophe import Catastrophe

MAX_GROUPS = 200
MAX_EVENTS_A_YEAR = 500
"""This and `MAX_GROUPS` bound the time and memory of the simulation."""
MIN_YEARS, MAX_YEARS = 3, 3000
"""The test for drift fits a line, which needs three years. A span of over `MAX_YEARS` is taken
for a mistake in the dates."""
MIN_LOSSES = 10
"""The fewest distinct losses to which a tail is fitted."""
MAX_TABLE_CELLS = 25_000_000
"""The most years × groups in a year loss table, which is held in memory."""
_UNLIKELY = 3
"""If this many events are expected, the chance of seeing none is only 5%: exp(−3)."""


@dataclass(frozen=True, eq=False)
class Events:
    """A study's events. All count for frequency, and those with an amount for severity."""

    listed: Observations
    """One row per event. One with no amount is given its group's average loss."""
    first: int
    last: int
    threshold: float
    """The stated reporting threshold, or else the smallest loss above zero."""
    max_loss: float | None
    trend: Covariate | None
    target: int
    """The year whose rate is simulated. Without a trend, every year has that rate."""
    observed: Array
    """The share of each year that the list covers. Only the first and the last can be under 1."""
    dated: bool

    @property
    def years(self) -> Array:
        """Every year of the period."""
        return np.arange(self.first, self.last + 1)

    @cached_property
    def severity(self) -> Observations:
        """One row per event that has an amount. The threshold is its deductible."""
        rows = _priced(self.listed)
        bounds = Bounds.of(rows.y, self.threshold, self.max_loss or np.inf)
        return replace(rows, bounds=bounds.by_group(rows.extremes[1], rows.moments.n))

    @cached_property
    def year(self) -> Array:
        """The position in `years` of each row of `severity`."""
        return self._year(self.severity)

    def tally(self, values: Array | None = None) -> Array:
        """Groups by years: the count of events, or the sum of `values` (one per `severity` row)."""
        return self._tally(self.listed if values is None else self.severity, values)

    def _year(self, rows: Observations) -> Array:
        assert rows.time is not None
        return np.floor(rows.time).astype(int) - self.first

    def _tally(self, rows: Observations, values: Array | None) -> Array:
        groups, years = rows.n_groups, len(self.years)
        cell = rows.group.astype(int) * years + self._year(rows)
        return np.bincount(cell, values, groups * years).reshape(groups, years).astype(float)

    def grid(self, years: Array) -> Observations:
        """One row for each group in each of some whole years."""
        groups = self.severity.n_groups
        time, size = np.tile(years, groups).astype(float), groups * len(years)
        return replace(
            self.severity,
            kind="frequency",
            y=np.zeros(size),
            weight=np.ones(size),
            group=np.repeat(np.arange(groups), len(years)),
            rows=np.arange(1, size + 1),
            time=time,
            claims=None,
            bounds=None,
            covariates={self.trend: time} if self.trend else {},
            period_effects=False,
            interactions="none",
        )

    def _yearly(self, totals: Array) -> Observations:
        """A row for each group and year: its total, over the share of the year observed."""
        weight = np.tile(self.observed, len(totals))
        return replace(self.grid(self.years), y=totals.ravel() / weight, weight=weight)

    @cached_property
    def frequency(self) -> Observations:
        """The count of every group in every year, zeros included."""
        return self._yearly(self.tally())

    @cached_property
    def annual(self) -> Observations:
        """The loss of every group in every year."""
        losses = self._yearly(self._tally(self.listed, self.listed.y))
        return replace(losses, kind="pure-premium", claims=self.tally().ravel(), covariates={})


def _priced(rows: Observations) -> Observations:
    """The events that have an amount."""
    return rows if rows.unpriced is None else replace(rows, unpriced=None).take(~rows.unpriced)


def check_settings(spec: Spec) -> None:
    """Refuse what a study cannot use."""
    if not spec.time:
        raise ShoalError("A catastrophe study needs each event's year or date. Give --time.")
    if (tail := spec.catastrophe and spec.catastrophe.severity) and spec.family:
        named = family_named(spec.family)
        if named.for_losses and named.name != tail:
            raise ShoalError(
                f"`severity` asks for {tail} and `family` for {named.name}. Remove one."
            )
    extra = [f"--{role}" for role in spec.roles if role != "value"]
    extra += [key for key in ("expected", "covariates", "predict", "cap") if getattr(spec, key)]
    if extra:
        instead = " To bound an event's loss, use --max-loss." if spec.cap else ""
        raise ShoalError(
            "A catastrophe study takes one row per event, with --value, --time and any --group. "
            f"Remove {words.listing(extra)}.{instead}"
        )


def gather(spec: Spec, rows: Observations, account: Account) -> Events:
    """The study's events and its period, from the used rows."""
    study = spec.catastrophe
    assert study and spec.time and account.span
    start, end = study.span() if study.period else (account.span[0], np.floor(account.span[1]) + 1)
    first, last = int(np.floor(start)), int(np.ceil(end)) - 1
    _check_size(rows, first, last)
    if study.year_table and study.simulations * rows.n_groups > MAX_TABLE_CELLS:
        raise ShoalError(
            f"A year loss table of {rows.n_groups} groups takes up to "
            f"{MAX_TABLE_CELLS // rows.n_groups:,} years. Lower catastrophe.simulations."
        )
    priced = _priced(rows)
    _check_losses(priced, study)
    trend = None
    if study.trend_to is not None:
        # A trend is carried forward by at most half the period observed, or five years.
        reach = max(5, (last - first + 1) // 2)
        if not first <= study.trend_to <= last + reach:
            raise ShoalError(
                f"--trend-to {study.trend_to} is too far from the years observed, {first} to "
                f"{last}. Choose a year from {first} to {last + reach}."
            )
        trend = Covariate(column="year", by=str(rows.levels.columns[0]), shape="line")
    threshold = study.threshold or float(priced.y[priced.y > 0].min())
    listed = replace(rows, kind="severity", claims=np.ones(len(rows)), period_effects=False)
    observed = np.ones(last - first + 1)
    if study.period:
        observed[[0, -1]] = first + 1 - start, end - last
    elif account.dated:
        assert rows.time is not None
        observed[[0, -1]] = _end_years(rows.time, account.span)
    target = study.trend_to or last
    return Events(
        listed, first, last, threshold, study.max_loss, trend, target, observed, account.dated
    )


def _end_years(time: Array, span: tuple[float, float]) -> tuple[float, float]:
    """The shares of the first and last years that a dated list covers.

    The first year counts as whole unless its first event is too late for chance: that is, unless
    the years in between average more than `_UNLIKELY` events before that date. Comparing dates
    allows for seasons. The list is then taken to start one average gap before its first event. The
    last year is treated likewise.
    """
    (first, start), (last, end) = (divmod(moment, 1) for moment in span)
    between, years = time[(time >= first + 1) & (time < last)] % 1, last - first - 1
    # Leap years shift a date's place in the year by up to a day.
    early, late = ((side > 2 / 365).sum() / years for side in (start - between, between - end))
    gap = (span[1] - span[0]) / (len(time) - 1)
    # An event that is dated by its month or quarter is placed at the start of it.
    step = np.diff(np.unique(time)).min(initial=1)
    return (
        min(1 - start + gap, 1) if early > _UNLIKELY else 1,
        min(end + max(gap, step), 1) if late > _UNLIKELY else 1,
    )


def _check_size(rows: Observations, first: int, last: int) -> None:
    years = last - first + 1
    if not MIN_YEARS <= years <= MAX_YEARS:
        raise ShoalError(
            f"The period {first} to {last} has {words.count(years, 'year')}, and a catastrophe "
            f"study needs {MIN_YEARS} to {MAX_YEARS:,}. Check --time and --period."
        )
    if rows.n_groups > MAX_GROUPS:
        raise ShoalError(
            f"A catastrophe study takes up to {MAX_GROUPS} groups, and these events fall into "
            f"{rows.n_groups:,}. Group by a coarser column, or merge labels."
        )
    if len(rows) > MAX_EVENTS_A_YEAR * years:
        raise ShoalError(
            f"The list has {len(rows) / years:,.0f} events a year, and a catastrophe study takes "
            f"up to {MAX_EVENTS_A_YEAR}. Keep the large ones with --threshold."
        )


def _check_losses(rows: Observations, study: Catastrophe) -> None:
    if (negative := rows.y < 0).any():
        raise ShoalError(
            f"An event's loss must be zero or more, which {rows.cite(negative)} not. Correct the "
            "file, or leave such rows out with --exclude nonpositive."
        )
    if study.max_loss and (above := rows.y > study.max_loss).any():
        raise ShoalError(
            f"--max-loss is {words.exact(study.max_loss)}, but {rows.cite(above)} larger, up to "
            f"{words.exact(rows.y.max())}. Raise it, and check that it is in the data's units."
        )
    if (distinct := len(np.unique(rows.y[rows.y > 0]))) < MIN_LOSSES:
        fixes = ["lower --threshold"] * bool(study.threshold)
        fixes += ["widen --period"] * bool(study.period)
        raise ShoalError(
            f"A tail cannot be fitted to {words.count(distinct, 'distinct loss')}; it needs at "
            f"least {MIN_LOSSES}. {words.capital(' or '.join(fixes) or 'use a longer list')}."
        )

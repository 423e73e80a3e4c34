"""What limits and deductibles do to the cost of a loss."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from shoal import words
from shoal.analysis.limits import Limits
from shoal.content import Topic, public_value
from shoal.models.bounds import Bounds
from shoal.models.observations import TOTAL
from shoal.topics.common.columns import fixed
from shoal.topics.common.phrases import named, with_interval

_factor = fixed(2)


def _last_of_all(table: pd.DataFrame) -> pd.Series:
    """The row for all groups together, at the largest limit or deductible."""
    return table[table.group == TOTAL].iloc[-1]


def _with_interval(row: Any, write: Callable[[float], str]) -> str:
    return f"{write(row.estimate)} (95% interval {write(row.lower)} to {write(row.upper)})"


class Coverage(Topic):
    """Losses with a `limit` or a `deductible`."""

    def applies(self) -> object:
        return self.c.spec.bounded

    @property
    def _bounds(self) -> Bounds:
        return self.c.analysis.observations.loss_bounds

    @property
    def _limits(self) -> Limits:
        assert self.c.analysis.limits
        return self.c.analysis.limits

    @public_value
    def largest_limit(self) -> str:
        """What the estimates are limited to."""
        if self.c.spec.suppress and not self._bounds.stated:
            return "a withheld amount"  # It would give the largest loss to one digit.
        return self.c.amount(self._bounds.ceiling, exact=True)

    @public_value
    def largest_limit_is_stated(self) -> bool:
        """Whether that is one of the data's own limits."""
        return self._bounds.stated

    @public_value
    def smallest_deductible(self) -> str | None:
        """What a loss must reach to count."""
        return self.c.amount(self._bounds.floor, exact=True) if self._bounds.floor else None

    def basic_limit(self) -> str:
        """The limit at which each increased limit factor is 1."""
        return self.c.amount(self._limits.basic_limit, exact=True)

    def censored(self) -> str | None:
        """How many losses reached their limits: *34 of the 1,500 losses*."""
        n, c = self._limits.censored, self.c
        return f"{words.out_of(n, len(c.analysis.observations))} {c.nouns.rows}" if n else None

    def unlimited(self) -> str | None:
        """How many have no limit, where others have one."""
        n = int((self._bounds.limit == float("inf")).sum())
        return self.c.rows(n) if 0 < n < len(self._bounds.limit) else None

    def deductibles(self) -> str | None:
        """Their range, where they differ: *250 to 5,000*."""
        low, high = self._bounds.floor, self._bounds.deductible.max()
        return f"{words.exact(low)} to {self.c.amount(high, exact=True)}" if high > low else None

    def carried_down(self) -> str | None:
        """The groups with no row at the smallest deductible, whose estimates extrapolate below
        their own data."""
        c, rows = self.c, self.c.analysis.observations
        lowest = rows.group[self._bounds.deductible == self._bounds.floor]
        above = sorted(set(rows.moments.seen) - set(lowest))
        return words.listing((named(c, rows.labels[group]) for group in above), 3) or None

    def average(self) -> str:
        """The estimate for all groups together, with its interval."""
        return with_interval(self.c, _last_of_all(self._limits.limited))

    def recorded_average(self) -> str:
        """The plain average of the amounts."""
        return self.c.amount(self.c.analysis.observations.moments.overall)

    def top_factor(self) -> str:
        """The increased limit factor of all groups at the largest limit, with its interval."""
        return _with_interval(_last_of_all(self._limits.factors), _factor)

    def top_factor_by_group(self) -> str | None:
        """Its range over the groups: *1.20 for A to 1.85 for B*."""
        factors, labels = self._limits.factors, self.c.analysis.observations.labels
        top = factors[(factors.limit == factors.limit.max()) & (factors.group != TOTAL)]
        ends = top.sort_values("estimate").iloc[[0, -1]]
        said = [
            f"{_factor(value)} for {named(self.c, labels[group])}"
            for group, value in zip(ends.group, ends.estimate, strict=True)
        ]
        return " to ".join(said) if len({*map(_factor, ends.estimate)}) > 1 else None

    def largest_credit(self) -> str:
        """The largest deductible and its credit: *5,000 removes 12% (95% interval 10% to 14%)*."""
        row = _last_of_all(self._limits.credits)
        deductible = self.c.amount(row.deductible, exact=True)
        return f"{deductible} removes {_with_interval(row, words.percent)}"

    def average_under_other_tails(self) -> str:
        """The estimate under each other plausible tail: *48,000 under a Pareto tail*."""
        families, part = self._limits.families, self.c.part
        others = families[families.plausible & (families.index != part.recommended.family.name)]
        return words.listing(
            (
                f"{self.c.amount(average)} under a {words.without_model(title)} tail"
                for average, title in zip(others.average, others.title, strict=True)
            ),
            joiner="or",
        )

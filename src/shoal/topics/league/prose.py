"""Which groups differ clearly from the average, and how far the ranks can be trusted."""

from functools import cached_property

import pandas as pd

from shoal import words
from shoal.analysis.league import League as LeagueRecord
from shoal.content import Topic, public_value
from shoal.content.nouns import spoken
from shoal.topics.common.headline import highest
from shoal.topics.league.helpers import compared, is_of_levels, league_of, reference_name

_NAMED = 4
"""Page one names this many on each side, and counts the rest."""


class League(Topic[LeagueRecord]):
    """The league table; with crossed factors, that of the first."""

    rates = True

    def applies(self) -> LeagueRecord | None:
        return league_of(self.c)

    @cached_property
    def _table(self) -> pd.DataFrame:
        return self.record.table.sort_values("rank")

    def _named(self, label: str) -> str:
        c, league = self.c, self.record
        return words.named(league.factor if is_of_levels(c, league) else self.group(), label)

    def _side(self, side: str) -> str | None:
        labels = list(self._table.group[self._table.standing == side])
        if not labels:
            return None
        names = map(self._named, labels if side == "above" else labels[::-1])
        return f"{words.listing(names, _NAMED)} {words.agree(len(labels), 'is', 'are')} {side}"

    def _figure(self, value: float) -> str:
        error = float((self._table.upper - self._table.lower).median()) / 4
        if self.record.to_expected:
            return f"{words.number(value, error)} times expected"
        return self.c.amount(value, error)

    @public_value
    def group(self) -> str:
        """One of what is compared: *hospital*."""
        return compared(self.c, self.record)[0]

    @public_value
    def groups(self) -> str:
        """Several: *hospitals*."""
        return compared(self.c, self.record)[1]

    @public_value
    def reference(self) -> str:
        """What they are compared with: *average of 398 g*, *benchmark of 0.25*."""
        c, value = self.c, self.record.reference
        if c.spec.benchmark is None:
            return f"average of {self._figure(value)}"
        ratio = f"{words.exact(value)} times expected"
        return f"benchmark of {ratio if self.record.to_expected else c.amount(value, exact=True)}"

    @public_value
    def reference_name(self) -> str:
        """*average* or *benchmark*."""
        return reference_name(self.c)

    @public_value
    def named(self) -> str | None:
        """Those that can be told from it: *Pike and Bream are above, and Smelt is below*."""
        return ", and ".join(filter(None, map(self._side, ("above", "below")))) or None

    @public_value
    def unclear(self) -> str | None:
        """Beside those, the ones that cannot: *Perch and Whitefish*, *the other 12 counties*."""
        if not self.named():
            return None
        labels = list(self._table.group[self._table.standing == "unclear"])
        if len(labels) <= _NAMED:
            return words.listing(map(self._named, labels))
        return f"the other {words.count(len(labels), self.group(), self.groups())}"

    @public_value
    def mix(self) -> str | None:
        """What is held at a common mix: *age and sex*."""
        spec, league = self.c.spec, self.record
        others = [name for name in spec.group if name != league.factor and not spec.nested]
        others += [covariate.column for covariate in spec.covariates]
        return words.listing(map(spoken, others), 3) if league.standardised else None

    @public_value
    def first(self) -> str | None:
        """The highest, and how low it could rank: *Pike, and clearly so*."""
        row, n = self._table.iloc[0], len(self._table)
        if n < 2:
            return None
        doubt = f"but its rank could be as low as {row.rank_upper:,} of {n:,}"
        doubt = "but it could even be the lowest" if row.rank_upper == n else doubt
        return f"{self._named(row.group)}, {doubt if row.rank_upper > 1 else 'and clearly so'}"

    @public_value
    def typical_span(self) -> str | None:
        """How many places the median interval of a rank covers, if over one: *3 of the 11*."""
        spans = self._table.rank_upper - self._table.rank_lower + 1
        span = int(spans.quantile(0.5, "lower"))
        if span == len(spans) > 1:
            return f"all {words.spelt(span)}" if span > 2 else "both"
        return words.out_of(span, len(spans)) if span > 1 else None

    @public_value
    def most_adjusted(self) -> str | None:
        """Whose observed figure the common mix moves most, and from what to what."""
        known = self._table.dropna(subset=["crude", "adjusted"])
        mix_alone = not (self.c.spec.cap or self.record.long_run)
        if not (self.record.standardised and mix_alone) or known.empty:
            return None
        row = highest(known, (known.adjusted - known.crude).abs())
        before, after = self._figure(row.crude), self._figure(row.adjusted)
        return f"{self._named(row.group)}, from {before} to {after}" if before != after else None

    @public_value
    def outside_funnel(self) -> str | None:
        """How many points lie outside the 99.8% limits: *2 of the 11*."""
        rows = self._table.dropna(subset=["adjusted", "effective_size"])
        outside = (rows.adjusted < rows.funnel_lower) | (rows.adjusted > rows.funnel_upper)
        return words.out_of(int(outside.sum()), len(rows)) if len(rows) else None

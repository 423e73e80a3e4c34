"""The families fitted to single losses, and the choice among them."""

import pandas as pd

from shoal import words
from shoal.checks.tails import CLEAR_ERRORS, CLEAR_GAP, contenders
from shoal.content import Topic


class Tails(Topic):
    """The families fitted to single losses, under a limit, a deductible or a threshold."""

    def applies(self) -> object:
        return self.c.analysis.parts[-1].validation.tails is not None

    @property
    def _families(self) -> pd.DataFrame:
        families = self.c.analysis.parts[-1].validation.tails
        assert families is not None
        return families

    def count(self) -> str:
        """How many were fitted: *three families*."""
        return words.count(len(self._families), "family")

    def clear_gap(self) -> str:
        """What rules a family out: *4 in log score and by 2 standard errors*."""
        return f"{CLEAR_GAP:g} in log score and by {CLEAR_ERRORS:g} standard errors"

    def ruled_out(self) -> str:
        """The families that are ruled out: *the Weibull*, or *none*."""
        titles = self._families.title[~self._families.plausible]
        return words.listing(f"the {words.without_model(title)}" for title in titles) or "none"

    def leading(self) -> str:
        """The leading family: *Pareto*."""
        return self.c.analysis.parts[-1].recommended.family.title

    def reason(self) -> str:
        """Why the leading tail leads: *it scores best*."""
        part = self.c.analysis.parts[-1]
        if part.validation.requested != part.validation.recommended:
            return f"the {part.requested.family.title} fails a check"
        if not part.choice.automatic:
            return "the settings ask for it"
        if self._families.gap[part.validation.recommended] == 0:
            return "it scores best"
        if contenders(self._families).idxmin() != part.validation.recommended:
            return "no other is clearly better, and its tail lies between the others’"
        return "it is the best of those that reproduce the largest and the total loss"

    def unreliable(self) -> str | None:
        """How many losses have no reliable score."""
        n = int(self._families.unreliable.iloc[0])
        return self.c.rows(n) if n else None

    def multiples_of_worst_year(self) -> str | None:
        """In a catastrophe study, the key loss over the worst year, across the families."""
        if (study := self.c.analysis.catastrophe) is None:
            return None
        reach = study.times_worst_year
        return f"{reach.min():,.1f} to {reach.max():,.1f}"

    def multiple_of_record(self) -> str | None:
        """Its key return period over the years observed, if that is the longer."""
        study = self.c.analysis.catastrophe
        times = study.key_period / study.years if study else 0
        return f"{times:,.1f}" if times > 1 else None

"""The values of the conclusion."""

import numpy as np

from shoal import words
from shoal.content import Topic
from shoal.topics.common.headline import extremes
from shoal.topics.common.phrases import check_titles, named, rate_range, with_interval
from shoal.topics.estimates.prose import largest_move


class Conclusion(Topic):
    """The leading model, summed up."""

    rates = True

    def standing(self) -> str:
        """What the checks make of it: *passed every check*."""
        c = self.c
        if c.analysis.verdict == "fail":
            return "failed its checks, and its figures should not be relied on"
        if c.spec.validation == "none":
            return "was not checked against the data, so its figures are provisional"
        if c.doubts:
            found = words.agree(len(c.doubts), "finding", "findings")
            return f"can be used, subject to the {found} on {check_titles(c.doubts)}"
        return f"passed every check{' that could be made' * bool(c.analysis.untested)}"

    def spread_removed(self) -> str | None:
        """The share of the observed figures' SD that pooling removes, if it is over 5%."""
        groups = self.c.analysis.estimates.groups.dropna(subset="observed")
        raw = groups.observed.std()
        kept = groups.estimate.std() / raw if raw else 1.0
        return None if kept > 0.95 else words.percent(1 - kept)

    def median_credibility(self) -> str | None:
        """The median weight on a group's own data."""
        factors = self.c.analysis.estimates.groups.credibility.dropna()
        return words.number(factors.median(), places=2) if len(factors) else None

    def largest_move_set_aside(self) -> str | None:
        """The largest move under a requested model that was set aside."""
        return largest_move(self.c, self.c.analysis.requested) if self.c.replaced else None

    def widest_contrast(self) -> str | None:
        """The highest estimate against the lowest, unless their intervals overlap: *Pike is 61
        times that of Smelt*."""
        c = self.c
        low, high = extremes(c.analysis.estimates.groups, "estimate")
        first, last = named(c, high.group), named(c, low.group)
        if high.lower <= low.upper:
            return None
        if low.lower > 0 and low.observed != 0:
            return f"{first} is {words.number(high.estimate / low.estimate)} times that of {last}"
        return f"{first} exceeds that of {last} by {c.amount(high.estimate - low.estimate)}"

    def widest_spread(self) -> str | None:
        """The widest spread within a group, against the narrowest: *2.4 times*."""
        fit = self.c.analysis.parts[-1].recommended
        if not fit.learns_spreads:
            return None
        spreads = np.median(fit.thin(200).draws["sigma"], axis=0)
        times = spreads.max() / spreads.min()
        return f"{words.number(times, digits=2)} times" if times > 1.1 else "within a tenth of"

    def converged(self) -> bool:
        """Whether the check of convergence passed."""
        return all(f.status == "pass" for f in self.c.analysis.findings if f.id == "convergence")

    def largest_rhat(self) -> str:
        """The largest R-hat, over every part."""
        parts = self.c.analysis.parts
        return words.number(max(p.recommended.diagnostics["rhat"].max() for p in parts), places=3)

    def smallest_sample_size(self) -> str:
        """The least effective sample size, in the bulk or the tails."""
        found = (part.recommended.diagnostics for part in self.c.analysis.parts)
        return words.integer(min(d[["ess_bulk", "ess_tail"]].min().min() for d in found))

    def divergences(self) -> str:
        """The divergent transitions: *no divergences*."""
        n = sum(int(part.recommended.trace.diverging.sum()) for part in self.c.analysis.parts)
        return words.count(n, "divergence")

    def new_group_range(self) -> str:
        """The 95% interval of a group that is not in the data."""
        new = self.c.analysis.estimates.new_group
        if self.c.per != 1:
            return rate_range(self.c, new["lower"], new["upper"])
        return " to ".join(self.c.amount(new[end]) for end in ("lower", "upper"))

    def thinnest_group(self) -> str | None:
        """The group with the least data, and its estimate."""
        thin, ample = extremes(self.c.analysis.estimates.groups, "volume")
        said = f"{named(self.c, thin.group)}, with the least data, {with_interval(self.c, thin)}"
        return said if thin.volume < ample.volume else None

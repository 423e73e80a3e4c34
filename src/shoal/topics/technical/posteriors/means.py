"""The posterior means: their shapes, their overlap, and what pooling did to them."""

from functools import cached_property

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Topic
from shoal.explore.draws import mode, quantiles, simulation_errors
from shoal.explore.ranks import swaps
from shoal.explore.rows import LINES, LISTED
from shoal.topics.common.headline import moves_most, uncertainty
from shoal.topics.common.phrases import rate_range
from shoal.topics.technical import helpers

_SKEWED = 1.25
"""A posterior is called skewed if its interval reaches this many times as far to one side."""
_NAMED_PAIRS = 3
"""The most swaps of rank that a sentence names."""


def skewness(c: Context, groups: Array, draws: Array) -> str:
    """A sentence on skew, from how far each 95% interval reaches above and below its median."""
    lower, median, upper = quantiles(draws, [0.025, 0.5, 0.975])
    arms = (upper - median) / (median - lower)
    right, left = int((arms > _SKEWED).sum()), int((arms < 1 / _SKEWED).sum())
    every = "both" if len(groups) == 2 else "all"
    if not right and not left:
        return f"{every.capitalize()} are close to symmetric"
    j = int(np.abs(np.log(arms)).argmax())
    sides = [
        f"{every if n == len(groups) else words.spelt(n)} {words.agree(n, 'is', 'are')} skewed to "
        f"the {side}"
        for n, side in ((right, "right"), (left, "left"))
        if n
    ]
    far, near = ("above", "below") if arms[j] > 1 else ("below", "above")
    return (
        f"{words.capital(words.listing(sides))}. For "
        f"{helpers.name(c, groups[j])}{', the most skewed' * (right + left > 1)}, the 95% interval "
        f"reaches {words.number(max(arms[j], 1 / arms[j]), digits=2)} times as far {far} its "
        f"median as {near}"
    )


def overlap(c: Context, lower: Array, upper: Array) -> str:
    """How many pairs of groups have 95% intervals that do not meet."""
    n = len(lower)
    apart, pairs = int(np.searchsorted(np.sort(upper), lower).sum()), n * (n - 1) // 2
    if pairs == 1:
        return f"the two 95% intervals {'do not ' * apart}overlap"
    if apart in (0, pairs):
        return (
            "no two 95% intervals overlap" if apart else "every 95% interval overlaps every other"
        )
    share = words.out_of(apart, pairs) if pairs < 100 else f"{words.percent(apart / pairs)} of"
    return f"the 95% intervals are clear of each other for {share} pairs of {c.nouns.groups}"


class PosteriorMeans(Topic):
    """The requested model's posterior of each group's expected value."""

    per_part = rates = True

    def skewness(self) -> str:
        """A finding on the shapes of those drawn: *All are close to symmetric*."""
        groups = helpers.shown(self.c)[0]
        return skewness(self.c, groups, self.c.part.requested.expected[:, groups])

    def overlap(self) -> str:
        """How far the groups' posteriors overlap one another: *the 95% intervals are clear of each
        other for 15 of the 21 pairs of species*."""
        fit = self.c.part.requested
        return overlap(self.c, *fit.interval[:, fit.observations.moments.seen])

    def _by_width(self, position: int) -> str:
        fit = self.c.part.requested
        seen, (lower, upper) = fit.observations.moments.seen, fit.interval
        j = seen[uncertainty(lower[seen], upper[seen])[0].argsort(kind="stable")[position]]
        return f"{helpers.name(self.c, j)} (95% interval {rate_range(self.c, lower[j], upper[j])})"

    def least_certain(self) -> str:
        """The group with the widest interval, in proportion if all are positive."""
        return self._by_width(-1)

    def most_certain(self) -> str:
        """The group with the narrowest."""
        return self._by_width(0)

    def widths_in_proportion(self) -> bool:
        """Whether those widths are judged as ratios."""
        fit = self.c.part.requested
        return uncertainty(*fit.interval[:, fit.observations.moments.seen])[1]


def _pairs(c: Context, groups: Array, found: Array) -> str:
    pairs = (
        f"{helpers.name(c, groups[a])} overtakes {helpers.name(c, groups[b])}"
        for a, b in found[:_NAMED_PAIRS]
    )
    return words.listing(pairs)


def _errors(c: Context, groups: Array) -> tuple[Array, Array]:
    """The Monte Carlo errors of the groups' medians and modes."""
    fit = c.part.requested
    effective = fit.diagnostics.query("quantity == 'expected'")["ess_bulk"].min()
    return simulation_errors(fit.expected[:, groups], effective)


class Shrinkage(Topic):
    """What pooling does to the observed figures, under the requested model."""

    per_part = rates = True

    @cached_property
    def _most(self) -> tuple[int, bool]:
        """The group that moves most, and whether in proportion."""
        fit = self.c.part.requested
        seen = fit.observations.moments.seen
        position, relative = moves_most(helpers.observed(self.c)[seen], fit.estimate[seen])
        return seen[position], relative

    @cached_property
    def _swaps(self) -> tuple[Array, Array]:
        c, groups = self.c, helpers.shown(self.c, LISTED)[0]
        pooled = c.part.requested.estimate[groups]
        return groups, swaps(helpers.observed(c)[groups], pooled, _errors(c, groups)[0])

    def largest_move(self) -> str | None:
        """The group that moves most: *Smelt, from 11 g to 95 g*."""
        c, fit, j = self.c, self.c.part.requested, self._most[0]
        error = words.interval_error(*fit.interval[:, j])
        before, after = c.amount(helpers.observed(c)[j], error), c.amount(fit.estimate[j], error)
        return f"{helpers.name(c, j)}, from {before} to {after}" if before != after else None

    def in_proportion(self) -> bool:
        """Whether moves are judged as ratios."""
        return self._most[1]

    def beyond_its_rows(self) -> str | None:
        """Where that estimate lies, if outside the group's rows: *above every one of its 14 fish,
        the nearest of which is 19.9 g*."""
        c, fit, j = self.c, self.c.part.requested, self._most[0]
        low, high = (ends[j] for ends in fit.observations.extremes)
        n = fit.observations.moments.n[j]
        if not helpers.explored(c).amounts or n <= 4 or low <= fit.estimate[j] <= high:
            return None
        side, end = ("above", high) if fit.estimate[j] > high else ("below", low)
        return f"{side} every one of its {c.rows(n)}, the nearest of which is {c.amount(end)}"

    def most_pooled(self) -> str | None:
        """The group with most weight on the population, if another moves further."""
        fit = self.c.part.requested
        if fit.credibility is None:
            return None
        seen, factor = fit.observations.moments.seen, fit.credibility.factor
        j = seen[factor[seen].argmin()]
        return helpers.name(self.c, j) if factor[self._most[0]] > factor[j] + 0.05 else None

    def ranked_subset(self) -> str | None:
        """How many groups' ranks are compared, if not all."""
        groups, cut = helpers.shown(self.c, LISTED)
        return self.c.groups(len(groups)) if cut else None

    def swap_count(self) -> str | None:
        """The pairs whose ranks swap by more than simulation error: *one pair out of 21*."""
        groups, found = self._swaps
        pairs = len(groups) * (len(groups) - 1) // 2
        return f"{words.count(len(found), 'pair')} out of {pairs:,}" if len(found) else None

    def clearest_swap(self) -> str:
        """The swap that ends furthest apart: *Parkki overtakes Roach*."""
        groups, found = self._swaps
        return _pairs(self.c, groups, found[:1])

    def clearest_swap_chance(self) -> str | None:
        """The share of draws in which that order holds."""
        (groups, found), draws = self._swaps, self.c.part.requested.expected
        if not len(found):
            return None
        a, b = groups[found[0]]
        return words.percent((draws[:, a] > draws[:, b]).mean())

    def swaps_by_map(self) -> str:
        """What changes when the MAP stands for each posterior: *the same pair swaps*."""
        c, fit, (groups, cut) = self.c, self.c.part.requested, helpers.shown(self.c, LINES)
        peaks = np.array([mode(column) for column in fit.expected[:, groups].T])
        figures = zip((fit.estimate[groups], peaks), _errors(c, groups), strict=True)
        by_centre, by_peak = (swaps(helpers.observed(c)[groups], *pair) for pair in figures)
        n, drawn = len(by_peak), " among those drawn" * bool(cut)
        if not n:
            return f"no rank clearly changes{drawn}"
        if sorted(by_peak.tolist()) == sorted(by_centre.tolist()):
            return f"the same {words.agree(n, 'pair swaps', 'pairs swap')}{drawn}"
        if n <= _NAMED_PAIRS and not cut:
            return _pairs(c, groups, by_peak)
        return f"{words.count(n, 'pair')} clearly {words.agree(n, 'swaps', 'swap')}{drawn}"

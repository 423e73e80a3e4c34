"""The posterior means: their shapes, their overlap, and what pooling did to them."""

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Prose, item, ref
from shoal.content.headline import moves_most
from shoal.explore.draws import mode, quantiles, simulation_errors
from shoal.explore.ranks import swaps
from shoal.explore.rows import LINES, LISTED
from shoal.prose.technical import terms

_LOPSIDED, _NAMED_PAIRS = 1.25, 3


def skewness(c: Context, groups: Array, draws: Array) -> str:
    """Whether posteriors are symmetric, judged by the two arms of their 95% intervals."""
    lower, median, upper = quantiles(draws, [0.025, 0.5, 0.975])
    arms = (upper - median) / (median - lower)
    right, left = int((arms > _LOPSIDED).sum()), int((arms < 1 / _LOPSIDED).sum())
    every = "both" if len(groups) == 2 else "all"
    if not right and not left:
        return f"{every.capitalize()} are close to symmetric."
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
        f"{terms.name(c, groups[j])}{', the most skewed' * (right + left > 1)}, the 95% interval "
        f"reaches {words.number(max(arms[j], 1 / arms[j]), digits=2)} times as far {far} its "
        f"median as {near}."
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


@item("txt-posterior-means", per_part=True)
def posterior_means(c: Context) -> Prose:
    """Shape and separation."""
    fit, (groups, said) = c.part.requested, terms.shown(c)
    whose = (
        f"{words.spelt(len(groups))} of the {c.nouns.groups}" if said else f"each {c.nouns.group}"
    )
    lower, upper = fit.interval[:, fit.sample.moments.seen]
    return (
        f"{ref('fig-mean-histograms')} shows the posterior of the {terms.target(c)} of {whose}. "
        f"{skewness(c, groups, fit.expected[:, groups])} {ref('fig-mean-densities')} puts them on "
        f"one axis. Overall, {overlap(c, lower, upper)}.{terms.not_leading(c)}"
    )


def _movement(c: Context) -> str:
    fit = c.part.requested
    seen = fit.sample.moments.seen
    observed, pooled = terms.observed(c)[seen], fit.estimate[seen]
    j, relative = moves_most(observed, pooled)
    error = words.interval_error(*fit.interval[:, seen[j]])
    before, after = c.amount(observed[j], error), c.amount(pooled[j], error)
    if before == after:
        return "No estimate differs visibly from its observed figure."
    said = (
        f"The estimate that moves most{', in proportion,' * relative} is that of "
        f"{terms.name(c, seen[j])}, from {before} to {after}."
    )
    low, high = (ends[seen[j]] for ends in fit.sample.extremes)
    if (
        terms.explored(c).amounts
        and fit.sample.moments.n[seen[j]] > 4
        and not low <= pooled[j] <= high
    ):
        side, end = ("above", high) if pooled[j] > high else ("below", low)
        said += (
            f" That is {side} every one of its {c.rows(fit.sample.moments.n[seen[j]])}, the "
            f"nearest of which is {c.amount(end)}."
        )
    if fit.credibility is not None:
        factor = fit.credibility.factor[seen]
        if factor[j] > factor.min() + 0.05:
            said += (
                " The weight on the population is greatest for "
                f"{terms.name(c, seen[factor.argmin()])}, but a move depends also on how far "
                "there is to go."
            )
    return said


def _pairs(c: Context, groups: Array, found: Array) -> str:
    pairs = (
        f"{terms.name(c, groups[a])} overtakes {terms.name(c, groups[b])}"
        for a, b in found[:_NAMED_PAIRS]
    )
    return words.listing(pairs)


def _errors(c: Context, groups: Array) -> tuple[Array, Array]:
    fit = c.part.requested
    effective = fit.diagnostics.query("quantity == 'expected'")["ess_bulk"].min()
    return simulation_errors(fit.expected[:, groups], effective)


def _swaps(c: Context) -> str:
    fit, (groups, cut) = c.part.requested, terms.shown(c, LISTED)
    observed = terms.observed(c)[groups]
    found = swaps(observed, fit.estimate[groups], _errors(c, groups)[0])
    among = f"Among {len(groups)} {c.nouns.groups} evenly spaced by estimate, p" if cut else "P"
    if not len(found):
        return f"{among}ooling changes no rank by more than simulation error."
    a, b = groups[found[0]]
    chance = words.percent((fit.expected[:, a] > fit.expected[:, b]).mean())
    said = f"{among}ooling swaps the ranks of {words.count(len(found), 'pair')}"
    if len(found) == 1:
        return f"{said}: {_pairs(c, groups, found)}. That order holds in {chance} of the draws."
    total = len(groups) * (len(groups) - 1) // 2
    return (
        f"{said} out of {total:,}. By the widest margin, {_pairs(c, groups, found[:1])}, an order "
        f"that holds in {chance} of the draws. Swaps within simulation error are not counted."
    )


def _by_map(c: Context) -> str:
    fit, (groups, cut) = c.part.requested, terms.shown(c, LINES)
    observed = terms.observed(c)[groups]
    peaks = np.array([mode(column) for column in fit.expected[:, groups].T])
    errors = _errors(c, groups)
    by_centre, by_peak = (
        swaps(observed, *pair) for pair in zip((fit.estimate[groups], peaks), errors, strict=True)
    )
    lead = f"With the MAP in place of the {fit.law.statistic} ({ref('fig-slopes-map')}), "
    drawn = " among those drawn" * bool(cut)
    if not len(by_peak):
        return f"{lead}no rank clearly changes{drawn}."
    if sorted(by_peak.tolist()) == sorted(by_centre.tolist()):
        return f"{lead}the same {words.agree(len(by_peak), 'pair swaps', 'pairs swap')}{drawn}."
    if len(by_peak) <= _NAMED_PAIRS and not cut:
        return f"{lead}{_pairs(c, groups, by_peak)}."
    swap = words.agree(len(by_peak), "swaps", "swap")
    return f"{lead}{words.count(len(by_peak), 'pair')} clearly {swap}{drawn}."


@item("txt-shrinkage", per_part=True, rates=True)
def shrinkage(c: Context) -> Prose:
    """Which estimate moves most, and which ranks swap."""
    statistic = c.part.requested.law.statistic
    lead = f"{ref('fig-slopes-centre')} joins each observed figure to its posterior {statistic}."
    return [f"{lead} {_movement(c)}", f"{_swaps(c)} {_by_map(c)}"]

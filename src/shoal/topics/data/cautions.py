"""What page one must say about the data, whatever the checks found."""

import numpy as np

from shoal import words
from shoal.checks.check import SIGNIFICANCE
from shoal.checks.weights import in_step
from shoal.content import Context, code, ref, strong
from shoal.data.gaps import NOTABLE
from shoal.topics.common.headline import highest
from shoal.topics.common.phrases import figure_of, named
from shoal.topics.large_claims import dominant_claims
from shoal.topics.places.prose import unmatched_places

_FEW_GROUPS = 4
"""With no more levels than this, the data say little about the variance between them."""
_SPANNING_ROWS = 4
"""The fewest rows whose range an estimate is expected to lie in."""
_CHANCE_ROWS = 10
"""With fewer rows than this, sound pooling can still take an estimate outside their range."""


def outside_observed(c: Context) -> str:
    """A warning if the requested model puts an estimate outside its group's observed range.

    Pooling can rightly do this to a small group, so small groups are ignored. The group must be
    larger still if the warning is to count against a model that was set aside.
    """
    analysis, observations = c.analysis, c.analysis.observations
    replaced = c.replaced
    if observations.counted or c.kind == "known-se":
        return ""
    low, high = observations.extremes
    groups = analysis.models[analysis.requested].groups.assign(low=low, high=high)
    fewest = _CHANCE_ROWS if replaced else _SPANNING_ROWS
    spanning = (groups.n >= fewest) & (groups.high > groups.low)
    beyond = np.maximum(groups.low - groups.estimate, groups.estimate - groups.high)
    found = groups.assign(gap=beyond / (groups.high - groups.low))[spanning & (beyond > 0)]
    if found.empty:
        return ""
    worst = highest(found, found.gap * found.n)
    whose = "Its" if replaced else "The"
    lead = f"{whose} estimate for {named(c, worst.group)} lies outside everything observed."
    said = (
        f"{lead if replaced else strong(lead)} It is {figure_of(c, worst)}, yet all "
        f"{c.rows(worst.n)} lie between {c.amount(worst.low, exact=True)} and "
        f"{c.amount(worst.high, exact=True)}."
    )
    if len(found) > 1:
        said += f" The same holds for {words.listing(found.group.drop(worst.name), 3)}."
    if found.n.max() < _CHANCE_ROWS:
        said += f" With so few {c.nouns.rows}, pooling can do this rightly."
    return said


def rises_with_weight(c: Context) -> float | None:
    """The rank correlation of value with weight, where it suggests that the values are totals."""
    return in_step(c.analysis.observations, SIGNIFICANCE.default) if c.spec.weight else None


def _lost(c: Context) -> str:
    """A caution on the groups that had over a tenth of their rows left out."""
    if not c.analysis.account.lost:
        return ""
    lost = sorted(c.analysis.account.lost.items(), key=lambda entry: -entry[1][0])
    told = (f"{named(c, label)} ({gone:,} of {read:,})" for label, (gone, read) in lost)
    return (
        f"{strong('Missing data.')} Over a tenth of the rows were left out for "
        f"{words.listing(told, 6)}. If those differ from the rest, the estimates are biased "
        f"({ref('sec-rows')})."
    )


def _unpriced(c: Context) -> str:
    """A caution on the share of claims that have no amount, and how they were treated."""
    unpriced, nouns = c.analysis.account.unpriced, c.nouns
    if not unpriced:
        return ""
    said = (
        f"{strong(f'{words.capital(nouns.events)} with no amount.')} "
        f"{words.capital(words.out_of(unpriced.count, unpriced.total))} {nouns.events} "
        f"({words.percent(unpriced.count / unpriced.total)}) "
        f"{words.agree(unpriced.count, 'has', 'have')} none"
    )
    if c.kind != "severity" and unpriced.labels and not c.spec.suppress:
        told = (f"{named(c, k)} ({n:,} of {of:,})" for k, (n, of) in unpriced.labels.items())
        said += f", and over a tenth for {words.listing(told, 3)}"
    counted = "" if c.kind == "severity" else f"Such {nouns.events} count for frequency. "
    return (
        f"{said}. {counted}Severity comes from the rest, so the estimates are too low if those "
        "without an amount cost more, and too high if they cost less."
    )


def _blank_amounts(c: Context) -> str:
    """A caution on blank amounts: without counts, a blank could be no claim or an open one."""
    account, spec = c.analysis.account, c.spec
    if c.kind != "pure-premium" or spec.count or spec.catastrophe:
        return ""
    column = next(name for name, role in account.columns.items() if role == "value")
    if not (blank := account.reasons.get(f"{column} is missing")):
        return ""
    return (
        f"{strong('Blank amounts.')} {column} is blank in {c.rows(blank)}, left out with "
        f"{words.agree(blank, 'its', 'their')} exposure. If a blank means no claim, write 0: the "
        f"estimates are too high. If it means an open claim, give {code('--count')}: they are too "
        "low."
    )


def _unlabelled(c: Context) -> list[str]:
    """Cautions on rows with a blank label. They belong to no group, so `_lost` misses them."""
    account = c.analysis.account
    groups = (name for name, role in account.columns.items() if role == "group")
    blanks = {name: account.reasons.get(f"{name} is missing", 0) for name in groups}
    return [
        f"{strong('Missing labels.')} {name} is blank in {c.rows(blank)} of the "
        f"{words.integer(account.read)} read, which were left out. If a label is written only on "
        "the first row of its block, fill it down."
        for name, blank in blanks.items()
        if blank > NOTABLE * (account.used + blank)
    ]


def _suspects(c: Context) -> str:
    """A caution on values that look like codes for missing data, but were used as numbers."""
    suspects = c.analysis.account.suspects
    if not suspects:
        return ""
    found = (
        f"{each.column} is {words.exact(each.code).replace(',', '')}"
        + ("" if each.rows < (c.spec.suppress or 0) else f" in {c.rows(each.rows)}")
        for each in suspects
    )
    options = " ".join(dict.fromkeys(each.option for each in suspects))
    return (
        f"{strong('A code for no value?')} {words.listing(found, 10)}, unlike the other values. "
        f"{words.agree(len(suspects), 'It was used as a number', 'These were used as numbers')}. "
        f"If that is wrong, so are the estimates: rerun with {code(options)}."
    )


def _unmatched(c: Context) -> str:
    claims = c.analysis.account.claims
    if not (claims and (n := claims.unmatched)):
        return ""
    return (
        f"{strong('Claims with no policy.')} {words.capital(words.out_of(n, claims.read))} claims "
        f"read ({words.percent(n / claims.read)}) {words.agree(n, 'matches', 'match')} no policy, "
        f"and {words.agree(n, 'was', 'were')} left out. If such claims belong to these policies, "
        f"the figures are too low ({ref('sec-claims')})."
    )


def _duplicate_keys(c: Context) -> str:
    claims = c.analysis.account.claims
    if not (claims and (n := claims.duplicate_keys)):
        return ""
    return (
        f"{strong('Duplicate keys.')} {words.capital(words.count(n, 'key'))} "
        f"{words.agree(n, 'stands', 'stand')} on several rows of the policy file, and such rows "
        "share out their claims. If they are copies, remove them; if they are periods, add a "
        f"second {code('--key')} ({ref('sec-claims')})."
    )


def gaps(c: Context) -> list[str]:
    """Cautions on what the data lack: amounts, labels, rows, or a declared missing-value code."""
    said = [_suspects(c), _unpriced(c), _blank_amounts(c), *_unlabelled(c)]
    said += [_unmatched(c), _duplicate_keys(c), unmatched_places(c), _lost(c)]
    return list(filter(None, said))


def _totals_as_averages(c: Context) -> str:
    if not rises_with_weight(c):
        return ""
    return (
        f"{strong('Are the values totals?')} {c.spec.value} rises in step with {c.spec.weight}, "
        f"but was treated as an average. For totals, use {code('--exposure')} in place of "
        f"{code('--weight')}."
    )


def _few_groups(c: Context) -> str:
    """A caution if every factor has few levels, so that the prior drives the pooling."""
    observations = c.analysis.observations
    factors = list(map(str, observations.levels))
    if c.spec.ungrouped or any(len(observations.factor(f)[1]) > _FEW_GROUPS for f in factors):
        return ""
    scarce = f"With only {c.groups(observations.n_groups)}, the data say little about how much they"
    if len(factors) > 1:
        scarce = (
            f"{words.listing(factors)} have four levels or fewer, so the data say little about "
            "how much levels"
        )
    return f"{strong('Few groups.')} {scarce} differ: the prior drives the pooling."


def _identical_values(c: Context) -> str:
    tied = np.any([part.recommended.model.tied for part in c.analysis.parts], axis=0)
    if not tied.any():
        return ""
    labels = c.analysis.observations.labels
    names = words.listing((named(c, labels[j]) for j in np.flatnonzero(tied)), 3)
    return (
        f"{strong('Identical values.')} Every value is the same within {names}, as at a policy "
        "limit or a fixed price; a small spread is assumed there."
    )


def _large_values(c: Context) -> str:
    if c.spec.catastrophe or c.spec.bounded or (claims := dominant_claims(c)).empty:
        return ""
    names = words.listing((named(c, label) for label in claims.group), 3)
    return (
        f"{strong('Large values.')} A single {c.nouns.row} carries over a tenth of the estimate "
        f"for {names} ({ref('sec-cap')})."
    )


def cautions(c: Context, on_page_one: set[str]) -> list[str]:
    """Every caution, except any that repeats a check whose id is in `on_page_one`."""
    said = [gap for gap in gaps(c) if "missing-code" not in on_page_one or gap != _suspects(c)]
    others = (
        ("weights", _totals_as_averages),
        ("reliance", _few_groups),
        ("reliance", _identical_values),
        ("influence", _large_values),
    )
    said += [caution(c) for check, caution in others if check not in on_page_one]
    return list(filter(None, said))

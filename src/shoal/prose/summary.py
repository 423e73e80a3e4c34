"""Page one: the question, the verdict and what to do next."""

from dataclasses import replace

from shoal import words
from shoal.checks.finding import Finding
from shoal.content import Bullets, Callout, Context, Prose, code, item, ref, strong
from shoal.content.headline import (
    clear_levels,
    extremes,
    highest,
    leading_groups,
    uncertainty,
    widest_factor,
)
from shoal.prose.base import figure_of, level_named, model_limits, model_name, named
from shoal.prose.cautions import cautions, outside_observed, rises_with_weight
from shoal.prose.title import factors
from shoal.prose.validation.overview import not_tested
from shoal.prose.validation.review import review_points

_FINDINGS = 3


def _strongest_factor(c: Context) -> str:
    """With several factors, the levels say more than the cells' codes would."""
    estimates = c.analysis.estimates
    low, high = widest_factor(c)
    gap = f"{c.amount(high.relativity - low.relativity)} above"
    if estimates.contrast == "ratio":
        gap = f"{words.number(high.relativity / low.relativity)} times"
    average = estimates.total["fitted"] / estimates.groups.volume.sum()
    if not clear_levels(c):
        return f"average {c.amount(average)}, and no level differs clearly from its base"
    return (
        f"average {c.amount(average)}. {low.factor} matters most: other things equal, "
        f"{level_named(c, high)} is {gap} {level_named(c, low)}"
    )


@item("txt-question", rates=True)
def question(c: Context) -> Prose:
    """What was estimated, and the range of the answer."""
    analysis = c.analysis
    groups = analysis.estimates.groups
    low, high = extremes(groups, "estimate")
    each = c.nouns.group if len(c.spec.group) == 1 else f"combination of {factors(c)}"
    units = f", in {c.units}," if c.kind == "frequency" else ""
    if c.kind == "pure-premium" and not c.spec.catastrophe:
        units = f", or {c.nouns.value} per {c.base},"
    ends = (
        f"run from {figure_of(c, low)} for {named(c, low.group)} to {figure_of(c, high)} for "
        f"{named(c, high.group)}"
    )
    overlap = " Even their intervals overlap." * bool((groups.lower <= low.upper).all())
    # Page one's table may not hold the groups just named.
    held = {low.group, high.group} <= set(leading_groups(c).group)
    table = "tbl-summary" if held or len(c.spec.group) > 1 else "tbl-estimates"
    if len(c.spec.group) > 1:
        ends, overlap = _strongest_factor(c), ""
    elif figure_of(c, low) == figure_of(c, high):
        ends, overlap = f"are all close to {figure_of(c, low)}", ""
    largest = f" {ref('tbl-summary')} gives the largest {c.nouns.groups}."
    return (
        f"This report estimates the {c.quantity}{units} for each {each}, from "
        f"{c.rows(analysis.account.used)}. Under the {model_name(c)}, the estimates "
        f"{ends} ({ref(table)} and {ref('fig-summary')}).{overlap}"
        + largest * (table != "tbl-summary")
        + _cap(replace(c, rates=False))
    )


def _cap(c: Context) -> str:
    """A cap changes every estimate, so page one says so."""
    if not c.spec.cap or c.analysis.estimates.load == 1:
        return ""
    return (
        f" Each {c.nouns.event if c.spec.count else 'value'} is capped at "
        f"{c.amount(c.spec.cap, exact=True)}, and the excess is spread back as a load of "
        f"{words.percent(c.analysis.estimates.load - 1)} ({ref('sec-cap')})."
    )


def _said(c: Context, finding: Finding) -> str:
    """A finding under its title, and its part where there are two."""
    parts = c.analysis.parts
    owners = [p.sample.kind for p in parts if any(finding is own for own in p.findings)]
    of = f" ({owners[0]})" if owners and len(parts) > 1 else ""
    return f"{strong(f'{finding.title}{of}.')} {finding.message}"


def _replaced(c: Context) -> list[str]:
    """Why the figures are not those of the model that was asked for."""
    said, parts = [], c.analysis.parts
    for part in parts:
        if part.validation.requested != part.validation.recommended:
            of = f" of {part.sample.kind}" if len(parts) > 1 else ""
            lead = strong(f"The {part.requested.family.title} model{of} is set aside.")
            why = part.validation.reason
            if len(parts) == 1 and (outside := outside_observed(c)):
                why = f"{outside} The figures here are those of the {model_name(c)}."
            said.append(f"{lead} {why} {ref('sec-validation')} gives the evidence.")
    return said


def verdict_title(c: Context, doubts: list[Finding]) -> str:
    """The verdict in a line."""
    analysis = c.analysis
    if analysis.verdict == "fail":
        return "Verdict: fail. Do not rely on these figures"
    if c.spec.validation == "none":
        return "Unchecked: only the sampler’s convergence was tested"
    after = ", after a change of model" if analysis.requested != analysis.recommended else ""
    if doubts:
        points = words.count(len(doubts), "finding")
        return f"Verdict: review{after}. Weigh {points} before using these figures"
    return (
        f"Verdict: pass{after}. These figures held under "
        f"{words.count(len(analysis.findings), 'check')}"
    )


@item("txt-verdict")
def verdict(c: Context) -> Prose:
    """The verdict, with the worst findings first."""
    analysis, unchecked = c.analysis, c.spec.validation == "none"
    doubts = [finding for finding in analysis.findings if finding.status != "pass"]
    points = [*_replaced(c), *(_said(c, finding) for finding in doubts[:_FINDINGS])]
    if rest := doubts[_FINDINGS:]:
        titles = words.listing(dict.fromkeys(finding.title.lower() for finding in rest))
        points.append(f"Also in question: {titles} ({ref('sec-validation')}).")
    if unchecked and (outside := outside_observed(c)):
        points.insert(len(points) if analysis.verdict == "fail" else 0, outside)
    points += cautions(c, {finding.id for finding in doubts[:_FINDINGS]})
    if not points and not unchecked:
        titles = words.listing(dict.fromkeys(f.title.lower() for f in analysis.findings), 12)
        points = [f"Tested: {titles}. {ref('sec-validation')} says what each check cannot tell."]
    points += not_tested(c) + review_points(analysis.review)
    tone = "review" if unchecked and analysis.verdict == "pass" else analysis.verdict
    return Callout(verdict_title(c, doubts), Bullets(points) if len(points) > 1 else points, tone)


def _least_certain(c: Context) -> str:
    groups, rating = c.analysis.estimates.groups, c.analysis.estimates.rating
    if len(c.spec.group) > 1:
        thin = highest(rating, -rating.volume)
        return f"More data would help most for {level_named(c, thin)}, the thinnest."
    row = highest(groups, uncertainty(groups.lower, groups.upper)[0])
    return f"More data would help most for {named(c, row.group)}, the least certain estimate."


@item("txt-next")
def next_steps(c: Context) -> Prose:
    """What to do, and the limits that most affect use."""
    analysis = c.analysis
    doubts = [f.remedy for f in analysis.findings if f.status != "pass" and f.remedy]
    steps = list(dict.fromkeys(doubts))[:2]
    if rises_with_weight(c) and c.spec.validation == "none":
        steps.insert(0, f"First confirm that {c.spec.value} holds averages.")
    if c.spec.validation == "none":
        steps.append(f"Rerun with {code('--validation standard')} before relying on the figures.")
    elif not steps:
        use = "Use the estimates in place of the observed figures."
        if len(c.spec.group) > 1:
            use = f"Use the indicated figures ({ref('tbl-rating')}) in place of the one-way ones."
        steps = [use, _least_certain(c)]
    by_row = c.volume is None and not c.spec.catastrophe
    single = f"a single {c.nouns.row}" if by_row else "actual experience"
    limits = [
        *map(words.sentence, c.spec.control.limits[:2]),
        *model_limits(c, analysis.parts[-1:])[:1],
        f"Each interval is for an expected value; {single} will vary more.",
        f"Pooling presumes that the {c.nouns.groups} are comparable, and that the future will "
        "resemble these data.",
    ]
    if c.spec.basis:
        limits.append(words.sentence(f"Basis of the amounts: {c.spec.basis}"))
    elif c.spec.value and (c.spec.time or c.kind in ("severity", "pure-premium")):
        limits.append("Amounts are as recorded; Shoal made no adjustment for inflation.")
    return [f"{strong('Next.')} {' '.join(steps)}", f"{strong('Limits.')} {' '.join(limits)}"]

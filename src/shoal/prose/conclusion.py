"""What the analysis comes to."""

import numpy as np

from shoal import words
from shoal.content import Context, Prose, item, ref, strong
from shoal.content.headline import extremes
from shoal.prose.base import model_limits, model_name, named, rate_range, with_interval
from shoal.prose.estimates import largest_move
from shoal.prose.title import factors
from shoal.prose.validation.shown import untested


def _shrinkage(c: Context) -> str:
    groups = c.analysis.estimates.groups.dropna(subset="observed")
    raw, pooled = groups.observed.std(), groups.estimate.std()
    kept = pooled / raw if raw else 1.0
    if kept > 0.95:
        said = f"Pooling leaves the differences between {c.nouns.groups} much as observed."
    else:
        said = (
            f"Pooling removes {words.percent(1 - kept)} of the standard deviation among the "
            "observed figures."
        )
    if groups.credibility.notna().any():
        said += f" The median credibility is {words.number(groups.credibility.median(), places=2)}."
    said += f" {largest_move(c)}"
    if c.analysis.requested != c.analysis.recommended:
        other = largest_move(c, c.analysis.requested)
        said += f" Under the {model_name(c, 'requested')}, {other[0].lower()}{other[1:]}"
    return said


def _heterogeneity(c: Context) -> str:
    groups = c.analysis.estimates.groups
    low, high = extremes(groups, "estimate")
    if high.lower <= low.upper:
        said = f"The intervals of even the highest and lowest {c.nouns.groups} overlap."
    elif low.lower > 0 and low.observed != 0:
        said = (
            f"The {c.quantity} of {named(c, high.group)} is "
            f"{words.number(high.estimate / low.estimate)} times that of {named(c, low.group)}, so "
            "one figure for all would mislead."
        )
    else:
        said = (
            f"The {c.quantity} of {named(c, high.group)} exceeds that of {named(c, low.group)} by "
            f"{c.amount(high.estimate - low.estimate)}, so one figure for all would mislead."
        )
    fit = c.analysis.parts[-1].recommended
    if fit.learns_spreads:
        spreads = np.median(fit.thin(200).draws["sigma"], axis=0)
        times = spreads.max() / spreads.min()
        widest = f"{words.number(times, digits=2)} times the narrowest"
        said += (
            f" On the model’s scale, the widest spread within {words.a(c.nouns.group)} is "
            f"{widest if times > 1.1 else 'within a tenth of the narrowest'}."
        )
    return said


def _stability(c: Context) -> str:
    fits = [part.recommended for part in c.analysis.parts]
    rhat = max(fit.diagnostics["rhat"].max() for fit in fits)
    ess = min(fit.diagnostics[["ess_bulk", "ess_tail"]].min().min() for fit in fits)
    divergent = sum(int(fit.trace.diverging.sum()) for fit in fits)
    settled = all(f.status == "pass" for f in c.analysis.findings if f.id == "convergence")
    return (
        f"Sampling {'converged' if settled else 'fell short of its targets'}: the largest R-hat is "
        f"{words.number(rhat, places=3)} and the smallest effective sample size "
        f"{words.integer(ess)}, with {words.count(divergent, 'divergence')}. "
        + (
            "That shows that the arithmetic is sound, not that the model is."
            if settled
            else "Another seed could give other figures."
        )
    )


def _standing(c: Context) -> str:
    analysis = c.analysis
    doubts = dict.fromkeys(f.title.lower() for f in analysis.findings if f.status != "pass")
    if analysis.verdict == "fail":
        standing = "fails its checks, and its figures should not be relied on"
    elif c.spec.validation == "none":
        standing = "was not checked against the data, so its figures are provisional"
    elif doubts:
        found = words.agree(
            sum(f.status != "pass" for f in analysis.findings), "finding", "findings"
        )
        standing = f"can be used, subject to the {found} on {words.listing(doubts)}"
    else:
        standing = f"passed every check{' that could be made' * bool(untested(c))}"
    said = f"The {model_name(c)} {standing} ({ref('sec-validation')})."
    if len(analysis.parts) > 1:
        said = f"The pair of models {standing} ({ref('sec-validation')})."
    if analysis.requested != analysis.recommended:
        said = (
            f"The {model_name(c, 'requested')} failed its checks, and was set aside. {said} What "
            "follows describes the latter."
        )
    return said


def _use(c: Context) -> str:
    groups, new = c.analysis.estimates.groups, c.analysis.estimates.new_group
    thin, ample = extremes(groups, "volume")
    said = f"A new {c.nouns.group} gets a range of {rate_range(c, new['lower'], new['upper'])}"
    if thin.volume < ample.volume:
        said += f", and {named(c, thin.group)}, with the least data, {with_interval(c, thin)}"
    return (
        f"{said}. The posterior draws can feed a pricing or capital model, which then carries that "
        "uncertainty instead of treating its parameters as known."
    )


@item("txt-conclusion", rates=True)
def conclusion(c: Context) -> Prose:
    """Shrinkage, heterogeneity, numerical stability, limits and relevance."""
    described = model_limits(c, c.analysis.parts)
    limits = [*dict.fromkeys(described), *map(words.sentence, c.spec.control.limits)]
    if not c.spec.covariates:
        limits.append(
            f"Nothing but the {factors(c)} explains a difference, so a change of mix within "
            f"{words.a(c.nouns.group)} would go unseen."
        )
    return [
        _standing(c),
        f"{strong('Shrinkage.')} {_shrinkage(c)}",
        f"{strong('Heterogeneity.')} {_heterogeneity(c)}",
        f"{strong('Numerical stability.')} {_stability(c)}",
        f"{strong('Limits.')} {' '.join(limits)}" if limits else "",
        f"{strong('Use in loss modelling.')} {_use(c)}",
    ]

"""What the priors and hyperpriors say, and how far the data moved them."""

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Prose, item, math, ref
from shoal.explore.beliefs import group_priors, hyperprior, locations
from shoal.explore.draws import quantiles, shortest
from shoal.models.fit import Fit
from shoal.prose.technical import terms

_ENDS = (0.025, 0.975)
_LEARNED = 0.5
"""A posterior interval wider than this share of the prior's owes much to the prior."""


@item("txt-priors", per_part=True, rates=True)
def priors(c: Context) -> Prose:
    """The groups' priors, beside their posteriors."""
    fit, (groups, _) = c.part.requested, terms.shown(c)
    prior = group_priors(fit, tuple(groups))
    own = [fit.sample.position(label, "priors.groups") for label in fit.settings.priors.groups]
    common = np.isin(groups, own, invert=True) | np.isin(groups, own).all()
    widths = [
        np.ptp(quantiles(draws, _ENDS), axis=0)
        for draws in (prior.location, locations(fit.thin(2000), groups))
    ]
    ratio = widths[0] / widths[1]
    between = terms.span(quantiles(prior.location[:, common].ravel(), _ENDS), "and")
    said = (
        f"Running the same model forwards {len(prior.location):,} times, without its likelihood, "
        f"gives the priors in {ref('fig-prior-means')}. On {terms.model_scale(c)}, 95% of the "
        f"prior for the mean of one {c.nouns.group} lies between {between}. "
    )
    if ratio.min() > 1 / _LEARNED:
        said += f"The data narrow each of these at least {terms.rough(ratio.min(), 2)}-fold."
    elif ratio.min() <= 1:
        said += f"For {terms.name(c, groups[ratio.argmin()])} the posterior is no narrower."
    else:
        said += (
            f"For {terms.name(c, groups[ratio.argmin()])} the posterior keeps "
            f"{words.percent(1 / ratio.min())} of the prior’s width, so the prior matters there."
        )
    if own:
        said += (
            " The settings give a prior of its own to "
            f"{words.listing(terms.name(c, j) for j in own)}."
        )
    elif fit.sample.simple and fit.sample.tariff is None:
        said += (
            f" Every {c.nouns.group} has the same prior for its mean, so the panels differ only "
            "by simulation noise."
        )
    blocks = [said, _plausible(c, quantiles(prior.expected[:, common].ravel(), _ENDS))]
    if prior.precision is not None:
        ends = quantiles(prior.precision.ravel(), _ENDS)
        medians = np.median(fit.draws["sigma"][:, groups], axis=0) ** -2
        blocks.append(
            f"The central 95% of the prior precision, {math(r'1 / \sigma_j^2')}, runs from "
            f"{terms.span(ends)} ({ref('fig-prior-precisions')}). On the same scale, the "
            f"posterior medians of the {c.nouns.groups} shown run from "
            f"{terms.span(quantiles(medians, (0, 1)))}."
        )
    return blocks


def _plausible(c: Context, ends: Array) -> str:
    """The prior's range on the data's scale, where that is another scale."""
    fit = c.part.requested
    if not fit.law.scale.log and fit.law.link.name == "identity":
        return ""
    observed = fit.sample.moments.mean[fit.sample.moments.seen]
    least = words.number(observed.min() * c.per)
    seen = f"observed figures from {least} to {c.amount(observed.max())}"
    if ends[1] > 1e12 * np.abs(observed).max():
        return (
            "On the data’s scale that prior reaches past a trillion times the largest observed "
            "figure. It is vague, not plausible, which is why it is drawn on the model’s scale."
        )
    return (
        f"On the data’s scale that prior puts the {terms.target(c)} at {terms.span(ends * c.per)}, "
        f"against {seen}."
    )


def _kept(fit: Fit) -> list[tuple[str, float, bool]]:
    """Each hyperparameter's name in a sentence, the share of its prior's width that its posterior
    keeps, and whether that posterior lies wholly outside the densest 95% of the prior."""
    priors = {name: np.sort(hyperprior(fit, prior)) for name, prior in fit.model.priors.items()}
    found = []
    for p in fit.parameters:
        if p.prior:
            before, (lower, upper) = priors[p.name], quantiles(p.draws, _ENDS)
            low, high = shortest(before, 0.95)
            # A prior that is densest at its bound has no lower tail to fall outside.
            outside = lower > high or upper < low > before[len(before) // 200]
            name = math(p.symbol) + f" of {p.label}" * (len(p.prior.labels or ()) > 1)
            found.append((name, (upper - lower) / np.ptp(quantiles(before, _ENDS)), outside))
    return found


@item("txt-hyperpriors", per_part=True)
def hyperpriors(c: Context) -> Prose:
    """How much the data taught about each hyperparameter."""
    fit = c.part.requested
    kept = _kept(fit)
    shares = [share for _, share, _ in kept]
    vague = [name for name, share, _ in kept if share > _LEARNED]
    far = [name for name, _, outside in kept if outside]
    least, most = kept[np.argmin(shares)], kept[np.argmax(shares)]
    said = (
        f"{ref('fig-hyperprior-centre')} shows the prior of the population’s centre. "
        f"{ref('fig-hyperprior-spread')} shows what is assumed of the spreads. "
        f"{ref('tbl-hyperparameters')} sets each hyperprior beside its posterior. As a share of "
        "the width of the prior’s 95% interval, the posterior’s runs from "
        f"{words.percent(least[1])} for {least[0]} to {words.percent(most[1])} for {most[0]}."
    )
    if vague:
        said += (
            f" The data say little about {words.listing(vague)}, so another prior there could "
            "change the results."
        )
    if far:
        said += (
            f" The posterior lies outside the densest 95% of the prior for {words.listing(far)}: "
            "the prior put little weight on the values that the data support."
        )
    return said

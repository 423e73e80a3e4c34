"""How the sampler ran, and the way back to the data's scale."""

from shoal import words
from shoal.content import Context, Equation, Prose, item, ref
from shoal.content.headline import uncertainty
from shoal.inference.diagnostics import ESS, RHAT, falls_short
from shoal.prose.base import rate_range
from shoal.prose.technical import terms


@item("txt-sampler", per_part=True)
def sampler(c: Context) -> Prose:
    """The settings that ran, and their diagnostics."""
    fit = c.part.requested
    settings, found = fit.trace.settings, fit.diagnostics
    chains, each = fit.trace.energy.shape
    said = (
        f"The No-U-Turn sampler ran {words.count(chains, 'chain')} of {each:,} draws, {len(fit):,} "
        f"in all, after {settings.tune:,} tuning steps each, with a target acceptance rate of "
        f"{settings.target_accept:.4g} and seed {fit.seed}."
    )
    if fit.reruns:
        said += (
            f" It was given these settings after {words.count(fit.reruns, 'earlier run')} fell "
            "short."
        )
    covered, total = int((found["quantity"] == "expected").sum()), len(fit.sample.moments.seen)
    scope = f"every {c.nouns.group}" if covered == total else f"{covered} of the {c.groups(total)}"
    verdict = (
        "The run falls short, so the figures that follow are not reliable."
        if falls_short(found, fit.trace)
        else "The chains have converged."
    )
    return (
        f"{said} Over the hyperparameters and {scope}, the largest R-hat is "
        f"{words.number(found['rhat'].max(), places=3)} (the limit is {RHAT}), and the smallest "
        f"effective sample size is {words.integer(found['ess_bulk'].min())} in the bulk and "
        f"{words.integer(found['ess_tail'].min())} in the tails (the least accepted is {ESS}), "
        f"with {words.count(int(fit.trace.diverging.sum()), 'divergence')}. {verdict}"
    )


@item("txt-back-transform", per_part=True)
def back_transform(c: Context) -> Prose:
    """From the model's parameters to the reported figures."""
    fit = c.part.requested
    lead = f"Each draw is turned into the {terms.target(c)} before anything is summarised:"
    after = ""
    if fit.law.statistic == "median":
        after = (
            "Exponentiating gives these draws so long a tail that their mean and standard "
            "deviation need not exist, and would not settle however long the sampler ran. "
            "Quantiles always exist, so they are reported instead."
        )
    return (
        [lead, *map(Equation, fit.description.expected), after]
        if fit.description.expected
        else after
    )


@item("txt-posterior", per_part=True, rates=True)
def posterior(c: Context) -> Prose:
    """What the posterior table holds, and where it is least sure."""
    fit = c.part.requested
    seen, (lower, upper) = fit.sample.moments.seen, fit.interval
    width, relative = uncertainty(lower[seen], upper[seen])
    wide, narrow = seen[width.argmax()], seen[width.argmin()]
    return (
        f"{ref('tbl-index')} numbers the {c.nouns.groups}. {ref('tbl-posterior')} summarises the "
        "posteriors. The MAP is the peak of one quantity’s posterior density, found among its "
        "densest draws so that a long tail cannot move it. "
        f"{'In proportion to its size, the' if relative else 'The'} {terms.target(c)} is least "
        f"certain for {terms.name(c, wide)} (95% interval "
        f"{rate_range(c, lower[wide], upper[wide])}) and most certain for "
        f"{terms.name(c, narrow)} ({rate_range(c, lower[narrow], upper[narrow])})."
    )

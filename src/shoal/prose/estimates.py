"""What the estimates, their credibility and the benchmark show."""

import numpy as np

from shoal import words
from shoal.content import Context, Prose, item, math, ref
from shoal.content.headline import LISTED, balance, credibility_per, highest, moves_most
from shoal.prose.base import figure_of, model_name, named, volume_noun, with_interval


def largest_move(c: Context, model: str | None = None) -> str:
    """The group that pooling moves most."""
    groups = c.analysis.models[model or c.analysis.recommended].groups.dropna(subset="observed")
    position, relative = moves_most(groups.observed, groups.estimate)
    row = groups.iloc[position]
    before, after = figure_of(c, row, "observed"), figure_of(c, row)
    if before == after:
        return "No estimate differs visibly from its observed figure."
    size = "" if c.volume else f", with {c.rows(row.n)},"
    return (
        f"The estimate for {named(c, row.group)}{size} moves most{' in proportion' * relative}: "
        f"from {before} observed to {after}."
    )


@item("txt-estimates", rates=True)
def estimates(c: Context) -> Prose:
    """The table and the caterpillar, read aloud."""
    found = c.analysis.estimates
    groups, overall = found.groups, c.analysis.sample.moments.overall
    above, below = int((groups.lower > overall).sum()), int((groups.upper < overall).sum())
    level = f"the overall figure of {c.amount(overall, groups.sd.median() or None)}"
    sides = [(above, "above"), (below, "below")]
    clear = " and ".join(f"{side} it for {words.spelt(n, len(groups))}" for n, side in sides if n)
    apart = (
        f"Against {level}, the whole interval lies {clear} of the {c.groups(len(groups))} "
        f"({ref('fig-caterpillar')})."
        if clear
        else f"Every interval includes {level} ({ref('fig-caterpillar')})."
    )
    laws = [part.recommended.law for part in c.analysis.parts]
    unseen = "with no data of its own" if len(c.spec.group) == 1 else "whose levels are all new"
    statistic = ""
    if any(law.target == "median" for law in laws):
        statistic = (
            f"This model’s tails are too heavy to have a mean, so each figure is a median "
            f"{c.nouns.value}, which understates the average of skewed data. "
        )
    elif groups.statistic.iloc[0] == "median":
        statistic = (
            "Each estimate is of the expected value, not of a typical observation. It is the "
            "median of that value’s posterior, whose tail is too long to have a mean. "
        )
    return [
        f"{ref('tbl-estimates')} gives the {c.quantity} of every {c.nouns.group} under the "
        f"{model_name(c)}. {largest_move(c)} {apart}",
        f"{statistic}For {words.a(c.nouns.group)} {unseen}, the estimate would be "
        f"{with_interval(c, found.new_group)}.",
    ]


@item("txt-credibility", per_part=True, rates=True)
def credibility(c: Context) -> Prose:
    """The weights, their scale, and the arithmetic for one group."""
    weights, sample = c.part.recommended.credibility, c.part.sample
    if weights is None:
        if sample.simple:
            return f"This model gives no single weight to the data of one {c.nouns.group}."
        return (
            f"Each estimate combines several pooled effects, so no single credibility factor "
            f"describes {words.a(c.nouns.group)}."
        )
    seen = sample.moments.seen
    low, high = seen[weights.factor[seen].argmin()], seen[weights.factor[seen].argmax()]
    z, most = (words.number(weights.factor[j], places=3) for j in (low, high))
    spread = (
        f"runs from {z} for {named(c, sample.labels[low])} to {most} for "
        f"{named(c, sample.labels[high])}"
        if z != most
        else f"is {z} throughout"
    )
    per = credibility_per(c)
    error = float(np.std(weights.own[seen])) * per / 10
    own, rest, pooled = (
        words.number(values[low] * per, error)
        for values in (weights.own, weights.complement, weights.pooled)
    )
    if "own" not in weights.scale:
        scale = (
            f"The average is taken on the scale {weights.scale}. Going back to the data’s scale "
            "also involves the spread, so the estimate is not a weighted average of observed means."
        )
    elif weights.exact:
        scale = "The average is taken on the data’s own scale."
    else:
        scale = (
            "This model is not linear in the data, so the weights are approximate and do not "
            "reproduce the estimates."
        )
    if c.spec.cap and c.kind != "frequency":
        scale += " Amounts here are capped, and carry no load."
    estimate = words.number(c.part.recommended.estimate[low] * per, error)
    worked = (
        f"For {named(c, sample.labels[low])}, {z} × {own} + "
        f"{words.number(1 - weights.factor[low], places=3)} × {rest} gives {pooled}"
    )
    worked += f" per {words.exact(per)}" * (per != 1)
    if "own" in weights.scale and sample.tariff is None and estimate != pooled:
        worked += f", against an estimate of {estimate}"
        if weights.exact and c.part.recommended.law.statistic == "mean":
            worked += "; the gap is simulation error"
    meaning = (
        f"Credibility is the weight that {words.a(c.nouns.group)} gives its own mean. The rest "
        f"goes to the complement: the mean of the population from which {c.nouns.groups} are "
        "drawn."
    )
    explained = c.index and c.analysis.parts[0].recommended.credibility is not None
    return [
        "" if explained else meaning,
        f"Credibility{f' for {c.kind}' if c.index is not None else ''} {spread} "
        f"({ref('fig-credibility')}). {ref('tbl-credibility')} gives each weight and its "
        f"complement. {scale} {worked}.",
    ]


@item("txt-benchmark", per_part=True, rates=True)
def benchmark(c: Context) -> Prose:
    """The structure parameters, and how far the two methods differ."""
    classical, fit, sample = c.part.benchmark, c.part.recommended, c.part.sample
    if classical is None:
        return None
    collective, within, between = (
        words.number(value, digits=4) if abs(value) < 100 else words.number(value, digits=5)
        for value in (classical.collective, classical.within, classical.between)
    )
    if c.per != 1 and sample.tariff is None:
        collective = f"{c.amount(classical.collective)} and, per {c.nouns.exposure}"
    basis = "" if classical.within_basis == "rows" else f" (taken as {classical.within_basis})"
    said = (
        f"Classical credibility gives a collective mean of "
        f"{collective}, a variance within {c.nouns.groups} of {within}{basis} and a variance "
        f"between them of {between}"
    )
    if classical.between > 0:
        half = words.number(classical.within / classical.between)
        said += f", so that a volume of {math('k')} = {half} earns half credibility."
    else:
        said += ". That is floored at zero, so no weight goes to any own mean."
    lower, upper = fit.interval
    outside = np.flatnonzero((classical.premium < lower) | (classical.premium > upper))
    gap = np.abs(classical.premium - fit.estimate) / (upper - lower)
    worst = int(gap.argmax())
    error = words.interval_error(lower[worst], upper[worst])
    agreement = "Every premium lies inside this model’s 95% interval"
    if outside.size:
        agreement = (
            f"For {c.groups(outside.size)} the premium lies outside this model’s 95% interval"
        )
    said += f" {agreement} ({ref('tbl-benchmark')})."
    theirs, ours = (c.amount(values[worst], error) for values in (classical.premium, fit.estimate))
    if theirs != ours:
        said += (
            f" The two differ most, for the interval’s width, at {named(c, sample.labels[worst])}: "
            f"{theirs} against this model’s {ours}."
        )
    if sample.tariff is not None:
        said += " The collective mean and the variances are of the ratio of actual to tariff."
    if not sample.simple:
        said += f" The benchmark treats each {c.nouns.group} as a separate risk, with no structure."
    elif outside.size and fit.learns_spreads:
        said += f" The benchmark assumes one variance within all {c.nouns.groups}."
    return said


@item("txt-totals")
def totals(c: Context) -> Prose:
    """Whether the estimates reproduce the total."""
    if c.kind == "known-se":
        return None
    estimates = c.analysis.estimates
    total = estimates.total
    error = (total["upper"] - total["lower"]) / 4
    gap = c.analysis.sample.moments.imbalance(estimates.groups.estimate.to_numpy())
    fitted, actual = (
        words.number(total["fitted"], error),
        words.number(total["actual"], min(error, 10)),
    )
    size = f"{words.percent(abs(gap), 1)} {'above' if gap > 0 else 'below'}"
    against = f"is {size if abs(gap) >= 0.0005 else 'within 0.1% of'} the actual {actual}"
    said = (
        f"Applied to the data’s own volumes, the estimates give a total of {fitted} (95% interval "
        f"{words.interval(total['lower'], total['upper'])}), which "
        f"{against if fitted != actual else 'matches the actual'} ({ref('tbl-totals')})."
    )
    return f"{said} {_widest_gap(c)}".strip()


def _widest_gap(c: Context) -> str:
    """The row of the table of totals that balances least, where ratios mean something."""
    rows = balance(c)
    if c.analysis.sample.y.min() < 0 or not (rows.fitted > 0).all():
        return ""
    worst = highest(rows, (rows.actual / rows.fitted - 1).abs())
    if abs(off := worst.actual / worst.fitted - 1) < 0.005:
        return "Each row of the table balances to within 0.5%."
    label = worst.label if len(c.spec.group) > 1 else named(c, worst.label)
    if len(c.analysis.estimates.rating) > LISTED:
        label = f"the {worst.label.lower()} of the {c.nouns.groups} by size"
    if worst.actual == 0:
        return (
            f"The actual total for {label} is zero, against a fitted "
            f"{words.number(worst.fitted)}: pooling does not take that as proof of no risk."
        )
    share = worst.volume / c.analysis.estimates.groups.volume.sum()
    return (
        f"The widest gap is for {label}, which has {words.percent(share)} of the "
        f"{volume_noun(c)}: its actual total is {words.percent(abs(off))} "
        f"{'above' if off > 0 else 'below'} the fitted."
    )


@item("txt-predictions")
def predictions(c: Context) -> Prose:
    """What the requested estimates rest on."""
    asked = c.analysis.estimates.predictions
    if asked.empty:
        return None
    said = (
        f"{ref('tbl-predictions')} gives {words.count(len(asked), 'estimate')} named in the "
        "settings."
    )
    unseen = asked.group[~asked.seen.astype(bool)]
    if unseen.empty:
        return said
    return (
        f"{said} The data hold no rows for {words.listing(named(c, label) for label in unseen)}, "
        f"so {words.agree(len(unseen), 'its figure rests', 'their figures rest')} on the model "
        "alone."
    )


@item("txt-product")
def product(c: Context) -> Prose:
    """Which of frequency and severity drives the differences and the doubt."""
    if len(c.analysis.parts) < 2:
        return None
    fits = c.analysis.multiplied
    ratios = [words.number(fit.estimate.max() / fit.estimate.min()) for fit in fits]
    widths = [np.median(np.ptp(fit.interval, axis=0) / fit.estimate) / 2 for fit in fits]
    return (
        f"The {c.quantity} is frequency times severity, multiplied draw by draw so that its "
        f"interval carries the uncertainty of both ({ref('tbl-product')}). The two are taken as "
        f"independent. From lowest to highest {c.nouns.group}, frequency varies by a factor of "
        f"{ratios[0]} and severity by {ratios[1]}. The typical interval is "
        f"±{words.percent(widths[0])} for frequency and ±{words.percent(widths[1])} for severity."
    )

"""What the relativities, variance shares, slopes and tariff show."""

from shoal import words
from shoal.content import Context, Prose, item, ref
from shoal.content.headline import (
    clear_levels,
    extremes,
    highest,
    is_rated,
    printed_levels,
    slopes_of,
    widest_factor,
)
from shoal.models.fit import interval
from shoal.prose.base import level_named, named, volume_noun


@item("txt-rating", rates=True)
def rating(c: Context) -> Prose:
    """The widest factor, and where the one-way figures mislead."""
    if not is_rated(c):
        return None
    estimates, several = c.analysis.estimates, len(c.spec.group) > 1
    table, ratios = printed_levels(c, estimates.rating), estimates.contrast == "ratio"
    base = (
        "named in the settings or else the largest"
        if c.spec.base
        else f"the level with the most {volume_noun(c)}"
    )
    allows = "allows for the other factors and is pooled" if several else "is pooled"
    said = (
        f"{ref('tbl-rating')} compares each level with a base, which is {base}. The one-way figure "
        f"is the raw {'ratio' if ratios else 'difference'}; the indicated one {allows}."
    )
    others = table[~table.base]
    same = 1 if ratios else 0
    clear = clear_levels(c)
    low, high = extremes(table[table.factor == widest_factor(c)[0].factor], "relativity")
    first, last = (level_named(c, row) for row in (low, high))
    lead = f"{low.factor} separates risks most, running" if several else "Indicated figures run"
    apart = f"{words.out_of(clear, len(others))} levels {words.agree(clear or 1, 'has', 'have')}"
    if len(others) == 1:
        apart = f"the one level {'has' if clear else 'does not have'}"
    found = (
        f"{lead} from {words.number(low.relativity)} for {first} to "
        f"{words.number(high.relativity)} for {last}. Apart from "
        f"the base{'s' * several}, {apart} an interval that excludes {same} "
        f"({ref('fig-relativities')})."
    )
    gaps = (others.one_way - others.relativity).abs() / (others.upper - others.lower)
    if gaps.max() > 0.25:
        worst = highest(others, gaps)
        found += (
            f" The two figures differ most for {level_named(c, worst)}: "
            f"{words.number(worst.one_way)} one-way, {words.number(worst.relativity)} indicated."
        )
    return [said, found]


@item("txt-variance-shares", per_part=True)
def variance_shares(c: Context) -> Prose:
    """The largest source of variation."""
    fit = c.part.recommended
    shares = {name: draws.mean() for name, draws in fit.model.variance_shares(fit.draws).items()}
    if len(shares) < 2:
        return None
    first, second = sorted(shares, key=lambda name: -shares[name])[:2]
    return (
        f"The largest source of variation in {c.quantity} is “{first}”, with "
        f"{words.percent(shares[first])} of the variance; next is “{second}”, with "
        f"{words.percent(shares[second])} ({ref('tbl-variance-shares')})."
    )


@item("txt-slopes", per_part=True)
def slopes(c: Context) -> Prose:
    """Each overall slope, in the terms of its link."""
    found, law = slopes_of(c), c.part.recommended.law
    if not found:
        return None
    link = "log" if law.scale.log else law.link.name
    scale = c.quantity if link == "identity" else f"{link} of the {c.quantity}"
    overall, said = [slope for slope in found if slope.name == "unit_slope"], []
    for slope in overall[:4]:
        low, high = interval(slope.draws)
        size = words.number(slope.draws.mean(), (high - low) / 4)
        doubt = ", so its sign is in doubt" if low < 0 < high else ""
        said.append(
            f"for {slope.label} it is {size} (95% interval {words.interval(low, high)}){doubt}"
        )
    at = "in the target year" if c.spec.catastrophe else "at the covariates observed in it"
    return (
        f"A slope is the change in the {scale} per unit of a covariate, or against its first "
        f"category ({ref('tbl-slopes')}). {words.capital('; '.join(said))}. The estimate for each "
        f"{c.nouns.group} is {at}."
    )


@item("txt-tariff")
def tariff(c: Context) -> Prose:
    """The overall change, and the groups where the tariff is clearly off."""
    estimates = c.analysis.estimates
    groups, total = estimates.groups, estimates.total
    if "tariff" not in groups:
        return None
    current = float(groups.volume @ groups.tariff)
    change, low, high = (
        words.percent(total[key] / current - 1, 1, signed=True)
        for key in ("fitted", "lower", "upper")
    )
    said = (
        f"Estimates are drawn towards the tariff in {c.spec.expected}, scaled to the overall "
        f"experience. Overall the indicated change is {change} (95% interval {low} to {high})."
    )
    sides = {"too low": groups.lower > groups.tariff, "too high": groups.upper < groups.tariff}
    clear = []
    for side, chosen in sides.items():
        rows = groups[chosen].sort_values("change", key=abs, ascending=False)
        told = [
            f"{named(c, label)} ({words.percent(move, signed=True)})"
            for label, move in zip(rows.group, rows.change, strict=True)
        ]
        clear += [f"{side} for {words.listing(told, 4)}"] if told else []
    verdict = f"is clearly {', and '.join(clear)}" if clear else "lies inside every interval"
    return f"{said} The tariff {verdict}. {ref('tbl-tariff')} gives every change."

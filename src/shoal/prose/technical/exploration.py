"""What the rows show before any model is fitted."""

from dataclasses import replace

import numpy as np

from shoal import words
from shoal.content import Context, Prose, item, ref
from shoal.explore.modality import FEWEST, second_peak
from shoal.explore.noise import homogeneity
from shoal.explore.normality import LEVEL
from shoal.explore.rows import LINES, PANELS
from shoal.explore.shapes import FENCE, FEWEST_FOR_SHAPE, box, tail
from shoal.prose.base import volume_noun
from shoal.prose.technical import terms

_TAILS = {
    "right": "a long right tail",
    "left": "a long left tail",
    "heavy": "heavier tails than the normal’s",
    "light": "lighter tails than the normal’s",
}


def _ends(c: Context, labels: list[str], values: list[float]) -> str:
    """`11.2 g for Smelt to 719 g for Pike`."""
    low, high = int(np.argmin(values)), int(np.argmax(values))
    return " to ".join(
        f"{c.amount(values[j])} for {terms.strata(c, [labels[j]])}" for j in (low, high)
    )


def _sizes(c: Context) -> str:
    rows = terms.explored(c)
    sizes = [s.n if rows.amounts else s.volume for s in rows.strata]
    if c.kind == "known-se":
        low, high = (c.amount(size**-0.5) for size in (max(sizes), min(sizes)))
        return f"Standard errors run from {low} to {high}." if low != high else ""
    noun = c.nouns.rows if rows.amounts else volume_noun(c)
    if min(sizes) == max(sizes):
        return (
            f"All have the same {'number of ' * noun.endswith('s')}{noun}: {words.exact(sizes[0])}."
        )
    small, large = (rows.strata[j] for j in (np.argmin(sizes), np.argmax(sizes)))
    if rows.amounts:
        return (
            f"Sizes run from {c.rows(small.n)} for {terms.strata(c, [small.label])} to "
            f"{words.spelt(large.n)} for {terms.strata(c, [large.label])}."
        )
    times = words.number(large.volume / small.volume, digits=2)
    return (
        f"The largest, {terms.strata(c, [large.label])}, has {times} times the {noun} of the "
        f"smallest, {terms.strata(c, [small.label])}."
    )


def _spreads(c: Context) -> str:
    rows = terms.explored(c)
    varied = [s for s in rows.strata if s.variance > 0]
    tied = [s.label for s in rows.strata if s.variance == 0]
    single = sum(s.n == 1 for s in rows.strata)
    said = []
    if len(varied) > 1:
        ends = _ends(c, [s.label for s in varied], [s.variance**0.5 for s in varied])
        said.append(f"The standard deviation runs from {ends}.")
    if tied:
        said.append(
            f"Every value is the same within {'each of ' * (len(tied) > 1)}{terms.strata(c, tied)}."
        )
    if single:
        have = words.agree(single, "has", "have")
        said.append(
            f"{words.capital(terms.units(c, single))} {have} one {c.nouns.row}, and so no spread."
        )
    if rows.skips_zeros:
        said.append(
            f"Zeros make up {words.percent(rows.zeros / len(rows.sample))} of the {c.nouns.rows}. "
            "The model uses them, but the plots and tests of shape here leave them out."
        )
    return " ".join(said)


def _chance(c: Context) -> str:
    groups = c.part.sample.moments
    test = homogeneity(c.part.sample.kind, groups.mean[groups.seen], groups.weight[groups.seen])
    p = words.p_value(test.p)
    name = "Cochran’s Q" if c.kind == "known-se" else "Pearson’s χ²"
    said = (
        f"The {c.nouns.groups} differ by {'more' if test.p < LEVEL else 'no more'} than sampling "
        f"error would explain: {name} is {words.number(test.statistic)} on "
        f"{words.count(test.df, 'degree')} of freedom, with p "
        f"{'= ' * (p[0] != '<')}{p.replace('<', '< ')}."
    )
    if test.sparse:
        said += " Many expect fewer than five events, so that p-value is rough."
    if c.kind != "known-se" and groups.df.any():
        said += f" The test takes {c.nouns.events} to be independent; clustering would inflate it."
    return (
        f"{said} Of the {c.groups(test.df + 1)}, {words.spelt(test.outside, test.df + 1)} "
        f"{words.agree(max(test.outside, 1), 'lies', 'lie')} outside the range that would hold 95% "
        f"of them if all were alike ({ref('fig-funnel')})."
    )


@item("txt-exploration", per_part=True, rates=True)
def exploration(c: Context) -> Prose:
    """The range of the groups' means, sizes and spreads."""
    rows = terms.explored(c)
    labels, means = [s.label for s in rows.strata], [s.mean for s in rows.strata]
    figure = ref("fig-boxes" if rows.amounts else "fig-observed")
    span = (
        f"runs from {_ends(c, labels, means)}"
        if np.ptp(means)
        else f"is {c.amount(means[0])} in all"
    )
    what = terms.measure(c) if c.kind == "known-se" else c.quantity
    said = (
        f"Across the {terms.units(c, len(labels))} ({figure}), the observed {what} {span} "
        f"({ref('tbl-sample')}). {_sizes(c)}"
    )
    if rows.several:
        said += " These figures take one factor at a time, so each reflects the mix of the others."
    if c.spec.cap and not rows.sample.counted:
        cap = replace(c, rates=False).amount(c.spec.cap)
        said += f" From here on, claims are capped at {cap}, and the excess is not loaded back."
    if rows.sample.covariates:
        said += (
            f" {ref('fig-covariate-scatter')} sets the {c.nouns.rows} against each numeric "
            "covariate."
        )
    return [f"{said} {_spreads(c)}"] if rows.amounts else [said, _chance(c)]


def _outliers(c: Context) -> str:
    rows, found = terms.explored(c), []
    strata = rows.largest(LINES)
    for stratum in strata:
        b = box(rows.values(stratum, rows.scale))
        if len(b.outliers):
            found.append(
                (stratum.label, int((b.outliers < b.low).sum()), int((b.outliers > b.high).sum()))
            )
    where = f"more than {FENCE:g} box-lengths outside"
    lead = (
        f"On {rows.scale} ({ref('fig-boxes-transformed')})"
        if rows.scale.log
        else "In the box plots"
    )
    if len(strata) < len(rows.strata):
        lead += f", among the {terms.units(c, len(strata))} shown"
    if not found:
        return f"{lead}, no {c.nouns.row} lies {where} its box."
    low, high = sum(below for _, below, _ in found), sum(above for *_, above in found)
    found.sort(key=lambda entry: -entry[1] - entry[2])
    sides = (
        f"{words.spelt(low, high)} below and {words.spelt(high, low)} above"
        if low and high
        else "below"
        if low
        else "above"
    )
    counts = words.listing(
        (f"{words.spelt(a + b)} in {terms.strata(c, [label])}" for label, a, b in found), 4
    )
    if len(found) == 1:
        counts = f"{'all ' * (low + high > 1)}in {terms.strata(c, [found[0][0]])}"
    elif len(found) > 5:
        counts = f"most often in {terms.strata(c, [entry[0] for entry in found[:3]])}"
    lie = words.agree(low + high, f"lies {where} its box", f"lie {where} their boxes")
    # With several factors a row is in one box of each, so points are counted and not rows.
    total = words.count(low + high, "point") if rows.several else c.rows(low + high)
    return f"{lead}, {total} {lie} ({sides}){':' if 1 < len(found) <= 5 else ','} {counts}."


def _peaks(c: Context) -> str:
    rows = terms.explored(c)
    found = {s.label: second_peak(rows.values(s, rows.scale)) for s in rows.largest(PANELS)}
    judged = {label: p for label, p in found.items() if not np.isnan(p)}
    split = [label for label, p in judged.items() if p < LEVEL]
    if not judged:
        return (
            f"The histograms ({ref('fig-histograms')}) have too few values, or too few distinct "
            "ones, to test for a second peak."
        )
    if split:
        p = f", p = {words.p_value(judged[split[0]])}" if len(split) == 1 else ""
        said = (
            f"The histograms ({ref('fig-histograms')}) show more than one peak for "
            f"{terms.strata(c, split)} (excess mass test{p}), which suggests a mix of "
            "sub-populations."
        )
    else:
        said = (
            "The excess mass test finds no second peak in the histograms "
            f"({ref('fig-histograms')})."
        )
    if rest := [label for label in found if label not in judged]:
        said += (
            f" That test needs {FEWEST} values, mostly distinct, so it was not made for "
            f"{terms.strata(c, rest)}."
        )
    return said


@item("txt-shapes", per_part=True)
def shapes(c: Context) -> Prose:
    """Outliers, peaks and tails."""
    rows = terms.explored(c)
    if not rows.amounts:
        return None
    strata = rows.largest(PANELS)
    if max(len(stratum.rows) for stratum in strata) < FEWEST_FOR_SHAPE:
        return (
            f"No {terms.unit(c)} has enough {c.nouns.rows} to show the shape of a distribution "
            f"({ref('fig-histograms')}). {ref('fig-qq')} can reveal no more than a gross outlier. "
            f"{ref('fig-boxes-transformed')} shows the {c.nouns.rows} as {rows.scale}."
        )
    tails = {stratum.label: tail(rows.residuals(stratum, rows.scale)) for stratum in strata}
    found = [
        f"{shape} for {terms.strata(c, labels)}"
        for kind, shape in _TAILS.items()
        if (labels := [label for label in tails if tails[label] == kind])
    ]
    departures = (
        ", and ".join(found) or "no skewness or tail weight that is both marked and significant"
    )
    return [_outliers(c), f"{_peaks(c)} The QQ plots ({ref('fig-qq')}) show {departures}."]

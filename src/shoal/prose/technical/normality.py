"""Tests of normality, and the case for the transform."""

from shoal import words
from shoal.content import Context, Prose, item, ref
from shoal.explore.normality import LEVEL
from shoal.explore.rows import LOG, RAW
from shoal.inference.diagnostics import falls_short
from shoal.models.scales import Scale
from shoal.prose.technical import terms

_NAMED = 6


def _verdict(c: Context, scale: Scale) -> str:
    """`for four of the seven species (Perch, Pike, Smelt and Roach)`."""
    rows = terms.explored(c)
    rejected, tested = rows.rejected(scale), rows.tested(scale)
    among = f"the {terms.units(c, tested)}{' tested' * (tested < len(rows.strata))}"
    if tested == 1:
        return f"{'' if rejected else 'not '}rejected for {among}"
    if not rejected:
        return f"rejected for {'neither' if tested == 2 else 'none'} of {among}"
    if len(rejected) == tested:
        return f"rejected for {'both' if tested == 2 else 'every one'} of {among}"
    which = f": {terms.strata(c, rejected)}"
    if len(rejected) > _NAMED:
        which = f", most clearly {terms.strata(c, rejected[:3])}"
    return f"rejected for {words.spelt(len(rejected), tested)} of {among}{which}"


@item("txt-normality", per_part=True)
def normality(c: Context) -> Prose:
    """The verdicts on x and on ln x."""
    rows = terms.explored(c)
    if not rows.amounts:
        return None
    if not rows.tested(RAW):
        reasons = words.listing(dict.fromkeys(t.untested for t in rows.normality(RAW)), joiner="or")
        return f"Normality was not tested, because every {terms.unit(c)} has {reasons}."
    said = (
        f"Write x for the {terms.measure(c)} of one {c.nouns.row}. By the Shapiro–Wilk test at the "
        f"{LEVEL:.0%} level ({ref('tbl-normality')}), the normality of x is {_verdict(c, RAW)}."
    )
    if LOG in rows.scales and rows.tested(LOG):
        said += f" That of ln x ({ref('tbl-normality-log')}) is {_verdict(c, LOG)}."
    elif rows.sample.y.min() <= 0:
        said += " Some values are zero or negative, so ln x cannot be taken."
    if rows.adjusted:
        how = (
            "weighted departures from the mean"
            if rows.sample.simple
            else "departures from the fitted values"
        )
        said += f" The {c.nouns.rows} are not alike by design, so the tests are of their {how}."
    return [said, _case(c)]


def _case(c: Context) -> str:
    rows, fit = terms.explored(c), c.part.requested
    chance = LEVEL * rows.tested(RAW)
    caution = (
        f"Chance alone would give {words.number(chance, digits=2)} rejections on average. A small "
        "sample can pass for want of data, and a large one can fail on a trifle."
    )
    if LOG not in rows.scales:
        return caution
    raw, log = len(rows.rejected(RAW)), len(rows.rejected(LOG))
    if raw == log:
        case = "The count of rejections does not separate the two scales"
    else:
        case = f"The tests favour {'ln x over x' if log < raw else 'x over ln x'}"
    uses = (
        f"is fitted to {fit.law.scale}" if fit.law.distributional else "needs neither to be normal"
    )
    return f"{case}; the {fit.family.title} model {uses}. {caution}"


@item("txt-shift", per_part=True)
def shift(c: Context) -> Prose:
    """What the shift gains and costs, where one was asked for."""
    rows, asked = terms.explored(c), c.part.requested.law.scale
    if not rows.shifts:
        return None
    said = f"The settings ask for a shift of {words.exact(asked.shift)}."
    if rows.tested(asked):
        said += (
            f" The normality of {asked} ({ref('tbl-normality-shifted')}) is {_verdict(c, asked)}."
        )
        counts = {scale: len(rows.rejected(scale)) for scale in rows.shifts}
        best = min(counts, key=counts.__getitem__)
        said += f" Of the {words.count(len(counts), 'shift')} tried ({ref('tbl-shifts')}), "
        if counts[best] < counts[asked]:
            said += f"{best} does best, with {words.count(counts[best], 'rejection')}."
        else:
            said += "none has fewer rejections."
    costs = []
    if asked.shift > 0 and rows.sample.y.min() >= 0:
        costs.append(
            f"The shift lets the model put values as low as {words.exact(-asked.shift)}, "
            "although none is negative."
        )
    if any(
        fit.law.scale == LOG and not falls_short(fit.diagnostics, fit.trace)
        for fit in c.part.fits.values()
    ):
        costs.append("The sampler does not need it: a model of plain ln x converged on these data.")
    return [said, " ".join(costs)]

"""Checks of the assumptions behind the simulated years."""

from dataclasses import replace

import numpy as np

from shoal import words
from shoal.catastrophe.drift import frequency_drift, season_bias, severity_drift
from shoal.catastrophe.events import Events
from shoal.catastrophe.records import Study
from shoal.checks import tail_family as choice_of_tail
from shoal.checks.check import grade
from shoal.checks.finding import Finding
from shoal.checks.measures import chance
from shoal.spec import Spec

SIGNIFICANCE = 0.05
"""Looser than the models' 0.01, because a short list of events gives these tests little power."""
MATERIAL_DRIFT = 0.1
"""A drift is flagged only if it changes the rate, or a typical loss, by more than this share."""
MATERIAL_DISPERSION = 1.25
"""Clustering is flagged only if the yearly count has this many times the expected variance."""
MATERIAL_SEASON = 0.03
"""Part years are flagged only if they bias the rates by more than this share."""
FAMILY_RATIO = 1.5
"""The choice of tail is flagged if plausible tails differ by this factor in the key loss."""
REACH = 3.0
"""The key loss is flagged as an extrapolation past this many times the worst year observed."""


def review(spec: Spec, study: Study, events: Events) -> tuple[Finding, ...]:
    """The study's own checks. Its frequency and severity models are checked as any fit is."""
    if spec.validation == "none":
        return ()
    drifts = (event_drift(study, events.trend is not None), loss_drift(events))
    tails = (tail_family(study), tail_reach(study, events.max_loss))
    found = (*drifts, *tails, clustering(study), part_years(events))
    return tuple(replace(f, remedy="") if f.status == "pass" else f for f in found if f)


def yearly(rate: float) -> str:
    """A number of events a year: 0.042, 7.7, 14.5."""
    return words.number(rate, digits=2, places=1 if rate >= 1 else None)


def event_drift(study: Study, trended: bool) -> Finding:
    """Recent years against the whole period, or against the trend."""
    drift = frequency_drift(study.history)
    change = drift.recent / drift.fitted - 1
    flagged = drift.p < SIGNIFICANCE and abs(change) > MATERIAL_DRIFT
    recent = "year" if drift.span == 1 else words.count(drift.span, "year")
    message = (
        f"The list averages {yearly(drift.overall)} "
        f"events a year, and {yearly(drift.recent)} in its last {recent}"
    )
    if trended:
        message += f", where the fitted trend gives {yearly(drift.fitted)}"
    if flagged:
        side = "understate" if change > 0 else "overstate"
        message += (
            f". That drift is beyond chance ({chance(drift.p)}), so the figures may {side} the "
            "risk."
        )
    elif drift.p < SIGNIFICANCE:
        message += f". Counts drift ({chance(drift.p)}), but recent years are near the rate used."
    else:
        message += f". Any drift is within chance ({chance(drift.p)})."
    remedy = "Find out why the counts changed"
    if (kept := max(2 * drift.span, 3)) < study.years:
        remedy = f"Use recent years alone, such as --period {study.last - kept + 1}-{study.last}"
    trend = "" if trended else f", or fit a trend with --trend-to {study.last + 1}"
    return Finding(
        "event-drift",
        "Drift in the number of events",
        grade(flagged),
        message,
        f"{remedy}{trend}.",
        "It cannot tell a change in the hazard from one in exposure or in reporting.",
        change,
        {"significance": SIGNIFICANCE, "change": MATERIAL_DRIFT},
    )


def loss_drift(events: Events) -> Finding:
    """Growth in the size of events, as when amounts are not at one price level."""
    growth, p = severity_drift(events)
    # What matters is the change from the middle of the period to its end.
    flagged = p < SIGNIFICANCE and abs(np.log1p(growth)) * len(events.years) / 2 > MATERIAL_DRIFT
    way = "grows" if growth > 0 else "shrinks"
    remedy = "Restate every loss at one price level and exposure, or choose a later --period."
    if growth < 0:
        remedy = (
            "If small events went unrecorded in early years, set a --threshold above which the "
            "list is complete; otherwise check how the amounts were restated."
        )
    return Finding(
        "loss-drift",
        "Drift in the size of events",
        grade(flagged),
        f"Within its group, a typical loss {way} by {words.percent(abs(growth))} a year, which is "
        f"{'beyond' if p < SIGNIFICANCE else 'within'} chance ({chance(p)})"
        + ("; the models treat all years alike." if flagged else "."),
        remedy,
        "Above a fixed threshold, inflation shows as more events and hardly as larger ones.",
        growth,
        {"significance": SIGNIFICANCE},
    )


def clustering(study: Study) -> Finding:
    """Whether the groups' counts rise and fall together."""
    drift = frequency_drift(study.history)
    return Finding(
        "clustering",
        "Independence of events",
        grade(drift.p_dispersion < SIGNIFICANCE and drift.dispersion > MATERIAL_DISPERSION),
        f"Apart from any steady trend, the yearly count of all events has {drift.dispersion:.2f} "
        f"times the variance that independent groups would give ({chance(drift.p_dispersion)}).",
        "Merge groups that share a cause, or treat the aggregate losses as understated.",
        "It sees counts only, and not losses that are large together.",
        drift.dispersion,
        {"significance": SIGNIFICANCE, "dispersion": MATERIAL_DISPERSION},
    )


def part_years(events: Events) -> Finding | None:
    """Whether a part year holds its calendar share of a year's events, as the rates assume."""
    if not (found := season_bias(events)):
        return None
    bias, p = found
    flagged = p < SIGNIFICANCE and abs(bias) > MATERIAL_SEASON
    message = (
        "A part year counts as its fraction of the calendar. By the seasons of the whole years, "
    )
    if flagged:
        side = "overstates" if bias > 0 else "understates"
        message += f"that {side} every rate by about {words.percent(abs(bias))} ({chance(p)})."
    else:
        message += f"that moves the rates by {words.percent(abs(bias))} ({chance(p)})."
    whole = events.years[events.observed == 1]
    return Finding(
        "part-years",
        "Seasons and part years",
        grade(flagged),
        message,
        f"Keep to whole years, with --period {whole[0]}-{whole[-1]} or from one date to its "
        "anniversary.",
        "It takes all groups together, and they may have seasons of their own.",
        bias,
        {"significance": SIGNIFICANCE, "change": MATERIAL_SEASON},
        summary="Events have a season, so a part year is not its fraction of a whole one.",
    )


def tail_family(study: Study) -> Finding:
    """How much the loss at the key return period differs between the tails that fit the data."""
    losses = study.key_losses[study.credible].sort_values()
    low, high = map(study.title, losses.index[[0, -1]])
    ratio = float(losses.iloc[-1] / losses.iloc[0]) if losses.iloc[0] else 1.0
    plausible = bool(study.families["plausible"][study.leading])
    message = (
        f"The 1-in-{study.key_period:,} annual loss is {ratio:,.1f} times as large under a {high} "
        f"tail as under a {low} tail, and "
        f"the data rule out {'neither' if plausible else 'the one that was asked for'}."
    )
    if len(losses) == 1:
        message = f"The data rule out every family tried but the {low}."
    return Finding(
        "tail-family",
        choice_of_tail.TITLE,
        grade(ratio > FAMILY_RATIO or not plausible),
        message,
        choice_of_tail.REMEDY,
        choice_of_tail.BLIND_SPOT,
        ratio,
        {"ratio": FAMILY_RATIO},
    )


def tail_reach(study: Study, ceiling: float | None) -> Finding:
    """How far the loss at the key return period exceeds the worst year observed."""
    reach = float(study.times_worst_year[study.leading])
    limit = ", within the stated maximum for an event" if ceiling else ", with no limit on an event"
    remedy = "State the most that one event could cost with --max-loss."
    if ceiling:
        remedy = "Check the evidence for --max-loss, and rerun with a higher and a lower value."
    if binds := study.at_ceiling(ceiling):
        limit = ". It is set by the stated maximum for an event more than by the data"
    return Finding(
        "tail-reach",
        "Reach beyond the data",
        grade(reach > REACH or binds),
        f"The 1-in-{study.key_period:,} annual loss is {reach:,.1f} times the worst of the "
        f"{study.years:,} years observed{limit}.",
        remedy,
        "A short reach is no comfort if the period happened to be quiet.",
        reach,
        {"ratio": REACH},
    )

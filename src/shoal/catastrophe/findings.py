"""Checks of what the simulated years rest on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from shoal import words
from shoal.catastrophe.drift import frequency_drift, severity_drift
from shoal.catastrophe.events import Events
from shoal.catastrophe.records import Study
from shoal.catastrophe.severity import MISFIT, SeverityFit, replicates
from shoal.catastrophe.tails.families import TAILS
from shoal.checks.check import grade
from shoal.checks.convergence import BFMI, LIMITS, judge
from shoal.checks.finding import Finding
from shoal.checks.measures import chance
from shoal.checks.protocol import Chains
from shoal.spec import Spec

SIGNIFICANCE = 0.05
MATERIAL_DRIFT = 0.1
MATERIAL_DISPERSION = 1.25
FAMILY_RATIO = 1.5
REACH = 3.0


def review(
    spec: Spec, study: Study, events: Events, fits: Mapping[str, SeverityFit]
) -> tuple[Finding, ...]:
    """Convergence always, and the rest unless it fails or validation is off."""
    converged = convergence({name: fits[name] for name in study.credible}, spec.thresholds)
    if converged.status == "fail" or spec.validation == "none":
        return (converged,)
    drifts = (event_drift(study, events.trend is not None), loss_drift(events))
    ceiling = spec.catastrophe.max_loss if spec.catastrophe else None
    tails = (tail_fit(study), tail_family(study), tail_reach(study, ceiling))
    found = (*drifts, *tails, clustering(study), converged)
    return tuple(replace(f, remedy="") if f.status == "pass" else f for f in found)


def yearly(rate: float) -> str:
    """A number of events a year: 0.042, 7.7, 14.5."""
    return words.number(rate, digits=2, places=1 if rate >= 1 else None)


def convergence(fits: Mapping[str, SeverityFit], thresholds: Mapping[str, float]) -> Finding:
    """The worst diagnostics of the tails that the report relies on."""
    named = (
        fit.diagnostics.assign(name=f"the {TAILS[name].title} tail") for name, fit in fits.items()
    )
    table = (
        pd.concat(named)
        .groupby("name", as_index=False, sort=False)
        .agg({"rhat": "max", "ess_bulk": "min", "ess_tail": "min"}, skipna=False)
    )
    diverging = max((fit.trace.diverging for fit in fits.values()), key=np.mean)
    limits = {rule.name: thresholds.get(rule.name, rule.default) for rule in LIMITS}
    found = judge(Chains(table, diverging, None), lambda rule: limits[rule.name])
    return Finding(
        "tail-convergence",
        "Convergence of the tail models",
        found.status,
        found.message,
        "Raise sampler.draws and sampler.target_accept, or merge groups with few events.",
        "A sampler can converge on a wrong model.",
        found.measurement,
        {name: value for name, value in limits.items() if name != BFMI.name},
    )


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
    later = f"--period {study.last - max(2 * drift.span, 3) + 1}-{study.last}"
    trend = "" if trended else f", or fit a trend with --trend-to {study.last + 1}"
    return Finding(
        "event-drift",
        "Drift in the number of events",
        grade(flagged),
        message,
        f"Use recent years alone, such as {later}{trend}.",
        "It cannot tell a change in the hazard from one in exposure or in reporting.",
        change,
        {"significance": SIGNIFICANCE, "change": MATERIAL_DRIFT},
    )


def loss_drift(events: Events) -> Finding:
    """Growth in the size of events, as when amounts are not at one price level."""
    growth, p = severity_drift(events)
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


def tail_fit(study: Study) -> Finding:
    """The largest loss and the total against those of replicated lists."""
    largest, total = (float(study.families[c][study.leading]) for c in ("p_largest", "p_total"))
    extreme = max(largest, total, key=lambda p: abs(p - 0.5))
    flagged = not replicates(study.families)[study.leading]
    verdict = f" The tail looks too {'heavy' if extreme > 0.5 else 'light'}." if flagged else ""
    return Finding(
        "tail-fit",
        "Fit of the tail",
        grade(flagged),
        f"Of lists replicated under the {TAILS[study.leading].title} tail, "
        f"{words.percent(largest)} have a larger worst event than the real one, and "
        f"{words.percent(total)} a larger total.{verdict}",
        "Raise --threshold so that large events decide the tail, or set --max-loss.",
        "Nothing in the data tests losses beyond the largest one.",
        extreme,
        {"significance": MISFIT},
    )


def tail_family(study: Study) -> Finding:
    """How much the key figure depends on a choice that the data cannot make."""
    losses = study.key_losses[study.credible].sort_values()
    low, high = (TAILS[name].title for name in losses.index[[0, -1]])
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
        "Choice of tail",
        grade(ratio > FAMILY_RATIO or not plausible),
        message,
        "Carry the range into any decision, and narrow it with outside evidence.",
        "A family that was not tried could give a figure outside the range.",
        ratio,
        {"ratio": FAMILY_RATIO},
    )


def tail_reach(study: Study, ceiling: float | None) -> Finding:
    """How far past the data the key figure lies."""
    reach = float(study.key_losses[study.leading] / study.history["loss"].max())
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

"""From events and their fitted frequency to next year's losses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.catastrophe.events import MAX_EVENTS_A_YEAR, Events
from shoal.catastrophe.findings import review
from shoal.catastrophe.records import Study
from shoal.catastrophe.severity import SeverityFit, choose, compare, fit_severity, replicate
from shoal.catastrophe.simulation import (
    TOTAL,
    cede,
    draw_counts,
    mean_and_error,
    return_levels,
    simulate,
)
from shoal.catastrophe.tails.families import TAILS
from shoal.errors import ShoalError
from shoal.models.belief import Belief
from shoal.models.fit import Fit, interval, product
from shoal.spec import Spec
from shoal.spec.catastrophe import Catastrophe

KEY_PERIOD = 200
POOLED_EVENTS = 5
"""How many events the overall share of zero losses is worth, beside a group's own."""
LAYER_COLUMNS = [
    "family",
    "group",
    "layer",
    "expected",
    "error",
    "attaches",
    "exhausts",
    "observed",
]


def run_study(
    spec: Spec, events: Events, frequency: Fit, mean_loss: Fit, progress: Callable[[str], None]
) -> Study:
    """Fit every tail, simulate years under each, and check the result."""
    settings = spec.catastrophe
    assert settings
    fits = {}
    for name, tail in TAILS.items():
        progress(f"Fitting the {tail.title} tail")
        fits[name] = fit_severity(tail, events, settings.max_loss, spec.sampler, spec.seed)
    progress(f"Simulating {settings.simulations:,} years")
    rng = np.random.default_rng([spec.seed, 7])
    families = compare(fits, events)
    families["shape"] = [np.exp(np.median(fit.draws["log_shape"])) for fit in fits.values()]
    families[["p_largest", "p_total"]] = [replicate(fit, events, rng) for fit in fits.values()]
    leading = choose(families, settings.severity)

    target = events.target
    year = events.grid(np.array([target]))
    rate, variance = frequency.mean(year), frequency.variance(year)
    assert variance is not None
    if rate.sum(axis=1).mean() > 2 * MAX_EVENTS_A_YEAR:
        raise ShoalError(
            f"The trend gives {rate.sum(axis=1).mean():,.0f} events in {target}, too many to "
            "simulate. Choose an earlier year, or keep the large events with --threshold."
        )
    counts = draw_counts(rate, variance, settings.simulations, rng)
    zeros = int((events.severity.y == 0).sum())
    if zeros:
        _drop_free_events(counts, events, rng)
    levels, curves, layers, means = _measure(settings, events, counts, fits, leading, spec.seed)
    families[["mean", "mean_error"]] = [means[name, TOTAL] for name in fits]
    groups = _groups(events, rate, frequency.mean(events.grid(np.array([target + 1]))))
    groups[["mean", "error"]] = [means[leading, group] for group in groups.index]
    lower, upper = interval(product([frequency.expected, mean_loss.expected]).sum(axis=1))
    study = Study(
        frequency=frequency,
        expected=(float(frequency.estimate @ mean_loss.estimate), float(lower), float(upper)),
        first=events.first,
        last=events.last,
        duration=float(events.observed.sum()),
        threshold=events.threshold,
        zeros=zeros,
        history=_history(events, frequency),
        groups=groups,
        families=families,
        leading=leading,
        key_period=min(settings.return_periods, key=lambda n: abs(np.log(n / KEY_PERIOD))),
        levels=levels,
        curves=curves,
        layers=layers,
    )
    return replace(study, findings=review(spec, study, events, fits))


def _drop_free_events(counts: Array, events: Events, rng: np.random.Generator) -> None:
    """Thin each group's counts by its share of zero losses, drawn toward the overall share."""
    rows = events.severity
    free = np.bincount(rows.group, rows.y == 0, rows.n_groups)
    overall = free.sum() / len(rows)
    for count, zeros, n in zip(counts, free, rows.moments.n, strict=True):
        costly = n - zeros + POOLED_EVENTS * (1 - overall)
        count[:] = rng.binomial(
            count, rng.beta(costly, zeros + POOLED_EVENTS * overall, len(count))
        )


def _measure(
    settings: Catastrophe,
    events: Events,
    counts: Array,
    fits: dict[str, SeverityFit],
    leading: str,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, dict[tuple[str, int], tuple[float, float]]]:
    """Return levels, curves, layers and means, keeping no simulated year."""
    periods, bounded = np.unique(settings.return_periods), settings.max_loss is not None
    grid = np.geomspace(1.05, max(periods[-1], 2 * len(events.years)), 80)
    levels, curves, layers, means = [], [], [], {}
    rows = events.severity
    for family, fit in fits.items():
        for group, years in simulate(counts, fit, settings.layers, [seed, 8]):
            if group != TOTAL and family != leading:
                continue
            means[family, group] = mean_and_error(years.total) if bounded else (np.nan, np.nan)
            for basis, values in (("occurrence", years.largest), ("aggregate", years.total)):
                key: dict[str, Any] = {"family": family, "group": group, "basis": basis}
                levels.append(return_levels(values, periods, bounded).assign(**key))
                curve = {"years": grid, "loss": np.quantile(values, 1 - 1 / grid)}
                curves.append(pd.DataFrame(key | curve))
            seen = rows.y if group == TOTAL else rows.y[rows.group == group]
            for position, layer in enumerate(settings.layers):
                attaches = (years.largest > layer.attachment).mean()
                exhausts = (years.largest >= layer.attachment + layer.limit).mean()
                observed = cede(seen, layer).sum() / events.observed.sum()
                figures = (*mean_and_error(years.ceded[position]), attaches, exhausts, observed)
                layers.append((family, group, position, *figures))
    table = pd.DataFrame(layers, columns=LAYER_COLUMNS)
    return pd.concat(levels, ignore_index=True), pd.concat(curves, ignore_index=True), table, means


def _groups(events: Events, rate: Array, year_after: Array) -> pd.DataFrame:
    rate, year_after = (np.column_stack([r, r.sum(axis=1)]) for r in (rate, year_after))
    rows, (lower, upper) = events.severity, interval(rate)
    columns = {
        "events": np.append(rows.moments.n, len(rows)).astype(int),
        "largest": np.append(rows.extremes[1], rows.y.max()),
        "rate": rate.mean(axis=0),
        "lower": lower,
        "upper": upper,
        "growth": np.median(year_after / rate, axis=0) - 1,
    }
    return pd.DataFrame(columns, index=[*range(rows.n_groups), TOTAL])


def _history(events: Events, frequency: Belief) -> pd.DataFrame:
    few = frequency.thin(400)
    years = events.years if events.trend else events.years[:1]
    fitted, variance = np.empty((2, len(few), len(years)))
    for at in range(len(years)):
        rows = events.grid(years[at : at + 1])
        spread = few.variance(rows)
        assert spread is not None
        fitted[:, at], variance[:, at] = few.mean(rows).sum(axis=1), spread.sum(axis=1)
    largest = np.zeros(len(events.years))
    np.maximum.at(largest, events.year, events.severity.y)
    lower, upper = interval(fitted)
    modelled = {"fitted": fitted.mean(axis=0), "variance": variance.mean(axis=0)}
    modelled |= {"lower": lower, "upper": upper}
    observed = {"events": events.tally().sum(axis=0).astype(int), "largest": largest}
    observed |= {"year": events.years, "loss": events.tally(events.severity.y).sum(axis=0)}
    modelled = {k: np.resize(v, len(largest)) * events.observed for k, v in modelled.items()}
    return pd.DataFrame(observed | modelled | {"observed": events.observed})

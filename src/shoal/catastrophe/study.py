"""From the fitted frequency and tails to next year's losses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.catastrophe.covers import exhausted, in_layer, paid, rate_on_line
from shoal.catastrophe.events import MAX_EVENTS_A_YEAR, Events
from shoal.catastrophe.findings import review
from shoal.catastrophe.records import Study
from shoal.catastrophe.simulation import (
    Years,
    draw_counts,
    mean_and_error,
    return_levels,
    simulate,
)
from shoal.catastrophe.thresholds import mean_excess, stability
from shoal.checks.validation import Validation
from shoal.errors import ShoalError
from shoal.models.draws import ModelDraws
from shoal.models.fit import Fit, interval, product
from shoal.models.moments import ratio
from shoal.models.observations import TOTAL
from shoal.spec import Spec
from shoal.spec.catastrophe import Catastrophe

KEY_PERIOD = 200
"""The return period of Solvency II's capital requirement."""
_LAYER_COLUMNS = (
    "family", "group", "layer", "expected", "error", "attaches", "exhausts", "observed",
    "rate_on_line",
)  # fmt: skip


def run_study(
    spec: Spec,
    events: Events,
    frequency: Fit,
    severity: Validation,
    progress: Callable[[str], None],
) -> Study:
    """Simulate years under each tail, and check what the simulation assumes."""
    settings, families, leading = spec.catastrophe, severity.tails, severity.recommended
    assert settings and families is not None
    fits = {name: severity.fits[name] for name in dict.fromkeys([*families.index, leading])}
    progress(f"Simulating {settings.simulations:,} years")
    year = events.grid(np.array([events.target]))
    rate, variance = frequency.mean(year), frequency.variance(year)
    assert variance is not None
    if (expected_events := rate.sum(axis=1).mean()) > 2 * MAX_EVENTS_A_YEAR:
        raise ShoalError(
            f"The trend gives {expected_events:,.0f} events in {events.target}, too many "
            "to simulate. Choose an earlier year, or keep the large events with --threshold."
        )
    counts = draw_counts(
        rate, variance, settings.simulations, np.random.default_rng([spec.seed, 7])
    )
    found = _Summaries(settings, events)
    for name, fit in fits.items():
        found.add(name, partial(simulate, counts, fit, settings.layers, spec.seed), name == leading)

    # The leading model may be a family under other priors. It then takes that family's scores.
    families = families.reindex(
        [name if name in families.index else fits[name].family.name for name in fits]
    )
    families = families.set_axis(list(fits)).drop(columns="average")
    families["shape"] = [np.exp(np.median(np.log(fit.draws["sigma"]))) for fit in fits.values()]
    families["expected"] = [float(frequency.estimate @ fit.estimate) for fit in fits.values()]
    families[["mean", "mean_error"]] = np.array([found.means[name, TOTAL][:2] for name in fits])
    groups = group_table(events, rate, frequency.mean(events.grid(np.array([events.target + 1]))))
    means = [found.means[leading, group] for group in groups.index]
    groups[["mean", "error", "limited_mean", "limited_error"]] = np.array(means)
    bounds = events.severity.loss_bounds
    ceilings = (
        np.full(len(groups) - 1, bounds.ceiling) if bounds.ceilings is None else bounds.ceilings
    )
    groups["limited_to"] = np.append(ceilings, ceilings.max())
    lower, upper = interval(product([frequency.expected, fits[leading].expected]).sum(axis=1))
    study = Study(
        frequency=frequency,
        expected=(float(families["expected"][leading]), float(lower), float(upper)),
        first=events.first,
        last=events.last,
        duration=float(events.observed.sum()),
        threshold=events.threshold,
        ceilings=(float(ceilings.min()), float(ceilings.max())),
        zeros=int((events.severity.y == 0).sum()),
        history=_history(events, frequency),
        groups=groups,
        families=families,
        leading=leading,
        key_period=min(settings.return_periods, key=lambda n: abs(np.log(n / KEY_PERIOD))),
        levels=pd.concat(found.levels, ignore_index=True),
        curves=pd.concat(found.curves, ignore_index=True),
        layers=pd.DataFrame(found.layers, columns=_LAYER_COLUMNS),
        years_paid=tuple(
            int(np.count_nonzero(paid(past.sum(axis=0), layer)))
            for past, layer in zip(found.past, settings.layers, strict=True)
        ),
        mean_excess=mean_excess(fits),
        stability=stability(events.severity.y),
        year_table=pd.DataFrame(found.year_table),
    )
    return replace(study, findings=review(spec, study, events))


@dataclass
class _Summaries:
    """Summaries of the simulated years. A group's years are then dropped, to save memory."""

    settings: Catastrophe
    events: Events
    levels: list[pd.DataFrame] = field(default_factory=list)
    curves: list[pd.DataFrame] = field(default_factory=list)
    layers: list[tuple[Any, ...]] = field(default_factory=list)
    means: dict[tuple[str, int], tuple[float, ...]] = field(default_factory=dict)
    year_table: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def past(self) -> list[Array]:
        """For each layer, the recorded losses to it, as groups by years."""
        events = self.events
        return [events.tally(in_layer(events.severity.y, layer)) for layer in self.settings.layers]

    def add(
        self, family: str, simulated: Callable[[], Iterator[tuple[int, Years]]], leads: bool
    ) -> None:
        """Measure all groups together and, under the leading tail, each of them."""
        layers, whole = self.settings.layers, None
        if leads and not all(layer.plain for layer in layers):
            # Annual terms apply to all groups at once, so their years are needed first.
            whole = next(years for group, years in simulated() if group == TOTAL)
        for group, years in simulated():
            if group == TOTAL or leads:
                self._losses(family, group, years)
                self._covers(family, group, years, whole or years)
            if leads and self.settings.year_table:
                self._tabulate(group, years)

    def _losses(self, family: str, group: int, years: Years) -> None:
        """Add the means, return levels and exceedance curves."""
        periods, bounded = np.unique(self.settings.return_periods), bool(self.settings.max_loss)
        grid = np.geomspace(1.05, max(periods[-1], 2 * len(self.events.years)), 80)
        limited = mean_and_error(years.limited)
        self.means[family, group] = (*(limited if bounded else (np.nan, np.nan)), *limited)
        for basis, values in (("occurrence", years.largest), ("aggregate", years.total)):
            key: dict[str, Any] = {"family": family, "group": group, "basis": basis}
            self.levels.append(return_levels(values, periods, bounded).assign(**key))
            curve = {"years": grid, "loss": np.quantile(values, 1 - 1 / grid)}
            self.curves.append(pd.DataFrame(key | curve))

    def _covers(self, family: str, group: int, years: Years, whole: Years) -> None:
        """Add a row for each layer. Groups share a payment in proportion to their losses."""
        events = self.events
        for at, layer in enumerate(self.settings.layers):
            payments = paid(whole.in_layers[at], layer) * ratio(
                years.in_layers[at], whole.in_layers[at]
            )
            past = self.past[at]
            every = past.sum(axis=0)
            share = 1.0 if group == TOTAL else ratio(past[group], every)
            burning = (paid(every, layer) * share).sum() / events.observed.sum()
            chances = (payments > 0).mean(), exhausted(payments, years.largest, layer).mean()
            price = rate_on_line(payments, layer) if group == TOTAL else np.nan
            self.layers.append(
                (family, group, at, *mean_and_error(payments), *chances, burning, price)
            )

    def _tabulate(self, group: int, years: Years) -> None:
        """Add to the year loss table. The total's columns arrive last, and are put first."""
        observations = self.events.severity
        if group != TOTAL:
            if observations.n_groups > 1:
                self.year_table[f"loss: {observations.labels[group]}"] = years.total
            return
        columns = {"year": np.arange(1, len(years.total) + 1), "events": years.events}
        columns |= {"loss": years.total, "limited": years.limited, "largest": years.largest}
        layers = enumerate(zip(years.in_layers, self.settings.layers, strict=True), 1)
        covers = {f"layer {number}": paid(*each) for number, each in layers}
        self.year_table = columns | self.year_table | covers


def group_table(events: Events, rate: Array, year_after: Array) -> pd.DataFrame:
    """Each group's events, with an amount or without, its largest loss, and its fitted rate."""
    rate, year_after = (np.column_stack([r, r.sum(axis=1)]) for r in (rate, year_after))
    rows, (lower, upper) = events.severity, interval(rate)
    columns = {
        "events": np.append(events.listed.moments.n, len(events.listed)).astype(int),
        "largest": np.append(np.where(rows.moments.n, rows.extremes[1], np.nan), rows.y.max()),
        "rate": rate.mean(axis=0),
        "lower": lower,
        "upper": upper,
        "growth": np.median(year_after / rate, axis=0) - 1,
    }
    return pd.DataFrame(columns, index=[*range(rows.n_groups), TOTAL])


def _history(events: Events, frequency: ModelDraws) -> pd.DataFrame:
    """`Study.history`: each year's events and losses, and the count that the model expects."""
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

"""What the estimates, their credibility and the benchmark show."""

from functools import cached_property

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Topic, public_value
from shoal.models.buhlmann import BuhlmannStraub
from shoal.models.description import Credibility as CredibilityRecord
from shoal.topics.common.disclosure import shown_groups
from shoal.topics.common.headline import (
    LISTED,
    balance,
    credibility_per,
    extremes,
    highest,
    leading_groups,
    moves_most,
    uncertainty,
)
from shoal.topics.common.phrases import (
    above_or_below,
    figure_of,
    level_named,
    named,
    volume_noun,
    with_interval,
)


def largest_move(c: Context, model: str) -> str | None:
    """`Smelt, from 11.2 g observed to 11.5 g`, unless no move shows in the digits printed."""
    groups = c.analysis.models[model].groups.dropna(subset="observed")
    row = groups.iloc[moves_most(groups.observed, groups.estimate)[0]]
    before, after = figure_of(c, row, "observed"), figure_of(c, row)
    size = "" if c.volume else f" ({c.rows(row.n)})"
    moved = f"{named(c, row.group)}{size}, from {before} observed to {after}"
    return moved if before != after else None


class Estimates(Topic):
    """The reported figures. Under `suppress`, those of the groups shown in full."""

    rates = True

    @cached_property
    def _groups(self) -> pd.DataFrame:
        return shown_groups(self.c) if self.c.spec.suppress else self.c.analysis.estimates.groups

    def _end(self, which: int) -> str | None:
        c = self.c
        if len(self._groups) < 2:
            return None
        ends = extremes(self._groups, "estimate")
        figures = [figure_of(c, row) for row in ends]
        said = f"{figures[which]} for {named(c, ends[which].group)}"
        return said if figures[0] != figures[1] else None

    @public_value
    def lowest(self) -> str | None:
        """The lowest estimate and its group: *11.5 g for Smelt*."""
        return self._end(0)

    @public_value
    def highest(self) -> str | None:
        """The highest estimate and its group."""
        return self._end(1)

    def common(self) -> str | None:
        """The one figure that all estimates round to, if there is one."""
        return None if self._end(0) else figure_of(self.c, self._groups.iloc[0])

    def average(self) -> str:
        """The fitted total over the total volume."""
        found = self.c.analysis.estimates
        return self.c.amount(found.total["fitted"] / found.groups.volume.sum())

    def all_overlap(self) -> bool:
        """Whether the lowest group's interval meets every other."""
        low = extremes(self._groups, "estimate")[0]
        return bool((self._groups.lower <= low.upper).all())

    def all_on_page_one(self) -> bool:
        """Whether page one's table holds every group."""
        return len(leading_groups(self.c)) == len(self._groups)

    def listed(self) -> str:
        """The groups that have a line in the table: *seven species*."""
        return self.c.groups(len(self._groups)) + " listed" * bool(self.unlisted())

    def unlisted(self) -> str | None:
        """Where the combinations of factors are too many to list, how many are, of how many."""
        observations = self.c.analysis.observations
        listed, total = observations.n_groups - 1, observations.detailed.n_groups
        return f"{listed:,} largest of the {total:,}" if observations.combinations else None

    def largest_move(self) -> str | None:
        """The group that pooling moves most: *Smelt (14 fish), from 11.2 g observed to 11.5 g*."""
        return largest_move(self.c, self.c.analysis.recommended)

    def moves_in_proportion(self) -> bool:
        """Whether moves are judged as ratios, as they are where all figures are positive."""
        groups = self._groups.dropna(subset="observed")
        return moves_most(groups.observed, groups.estimate)[1]

    def overall(self) -> str:
        """The observed figure of all groups together."""
        c = self.c
        return c.amount(c.analysis.observations.moments.overall, self._groups.sd.median() or None)

    def clear_of_overall(self) -> str:
        """How many intervals miss that figure: *above it for three and below it for two*."""
        groups, overall = self._groups, self.c.analysis.observations.moments.overall
        sides = {"above": (groups.lower > overall).sum(), "below": (groups.upper < overall).sum()}
        return " and ".join(
            f"{side} it for {words.spelt(int(n), len(groups))}" for side, n in sides.items() if n
        )

    @public_value
    def are_of_medians(self) -> bool:
        """Whether the model has no mean, so that each figure is of a median."""
        return any(part.recommended.likelihood.target == "median" for part in self.c.analysis.parts)

    def are_posterior_medians(self) -> bool:
        """Whether each figure is the median of its posterior, because that has no mean."""
        return self._groups.statistic.iloc[0] == "median" and not self.are_of_medians()

    @public_value
    def new_group(self) -> str:
        """The estimate and interval of a group that is not in the data."""
        return with_interval(self.c, self.c.analysis.estimates.new_group)

    def least_certain(self) -> str:
        """The group with the widest interval; with several factors, the level with least data."""
        c, groups, rating = self.c, self._groups, self.c.analysis.estimates.rating
        if len(c.spec.group) > 1:
            return level_named(c, highest(rating, -rating.volume))
        return named(c, highest(groups, uncertainty(groups.lower, groups.upper)[0]).group)


class Credibility(Topic[CredibilityRecord]):
    """The weight on each group's own data, where the leading model gives one."""

    per_part = rates = True

    def applies(self) -> CredibilityRecord | None:
        return self.c.part.recommended.credibility

    @cached_property
    def _ends(self) -> tuple[int, int]:
        seen = self.c.part.observations.moments.seen
        factor = self.record.factor[seen]
        return seen[factor.argmin()], seen[factor.argmax()]

    def _figure(self, value: float) -> str:
        per, own = credibility_per(self.c), self.record.own[self.c.part.observations.moments.seen]
        return words.number(value * per, float(np.std(own)) * per / 10)

    def range(self) -> str:
        """Their range: *runs from 0.500 for Whitefish to 0.903 for Perch*, or *is 0.500
        throughout*, if all are alike."""
        c = self.c
        least, most = (words.number(self.record.factor[j], places=3) for j in self._ends)
        low, high = (named(c, c.part.observations.labels[j]) for j in self._ends)
        runs = f"runs from {least} for {low} to {most} for {high}"
        return runs if least != most else f"is {least} throughout"

    def other_scale(self) -> str | None:
        """The scale of the weighted average, unless it is the data's own: *ln x*."""
        return None if "own" in self.record.scale else self.record.scale

    def is_approximate(self) -> bool:
        """Whether the model is not linear in the data, so that the weights are rough."""
        return not self.record.exact

    def is_of_capped_amounts(self) -> bool:
        """Whether the amounts averaged are capped."""
        return bool(self.c.spec.cap) and self.c.kind != "frequency"

    def example(self) -> str:
        """The arithmetic for the least credible group: *Whitefish, 0.5 × 6 + 0.5 × 4 gives 5*."""
        c, found, j = self.c, self.record, self._ends[0]
        z, rest = (words.number(w, places=3) for w in (found.factor[j], 1 - found.factor[j]))
        own, other, pooled = (
            self._figure(v[j]) for v in (found.own, found.complement, found.pooled)
        )
        per = f" per {words.exact(c.per)}" * (credibility_per(c) != 1)
        label = named(c, c.part.observations.labels[j])
        return f"{label}, {z} × {own} + {rest} × {other} gives {pooled}{per}"

    def example_estimate(self) -> str | None:
        """That group's estimate, if it is on the same scale and differs."""
        c, j = self.c, self._ends[0]
        estimate = self._figure(c.part.recommended.estimate[j])
        comparable = "own" in self.record.scale and c.part.observations.tariff is None
        return estimate if comparable and estimate != self._figure(self.record.pooled[j]) else None


def _parameter(value: float) -> str:
    return words.number(value, digits=4 if abs(value) < 100 else 5)


class Benchmark(Topic[BuhlmannStraub]):
    """Bühlmann–Straub credibility, beside the leading model."""

    per_part = rates = True

    def applies(self) -> BuhlmannStraub | None:
        return self.c.part.benchmark

    def collective_mean(self) -> str:
        """The collective mean."""
        c, mean = self.c, self.record.collective
        return (
            c.amount(mean)
            if c.per != 1 and c.part.observations.tariff is None
            else _parameter(mean)
        )

    def variance_within(self) -> str:
        """The variance within groups, per unit of volume, and its basis unless that is the rows."""
        basis = self.record.within_basis
        return _parameter(self.record.within) + f" (taken as {basis})" * (basis != "rows")

    def variance_between(self) -> str:
        """The variance between groups, per unit of volume, before any floor."""
        return _parameter(self.record.between)

    def half_credibility_volume(self) -> str | None:
        """Bühlmann's k, if the variance between groups is above zero."""
        found = self.record
        return words.number(found.within / found.between) if found.between > 0 else None

    def outside_interval(self) -> str | None:
        """How many groups' premiums lie outside the model's interval."""
        premium, (lower, upper) = self.record.premium, self.c.part.recommended.interval
        n = int(((premium < lower) | (premium > upper)).sum())
        return self.c.groups(n) if n else None

    def widest_gap(self) -> str | None:
        """The premium furthest from its estimate: *Smelt: 40 g against this model's 11.5 g*."""
        c, fit, premium = self.c, self.c.part.recommended, self.record.premium
        lower, upper = fit.interval
        j = int((np.abs(premium - fit.estimate) / (upper - lower)).argmax())
        error = words.interval_error(lower[j], upper[j])
        theirs, ours = (c.amount(values[j], error) for values in (premium, fit.estimate))
        said = f"{named(c, c.part.observations.labels[j])}: {theirs} against this model’s {ours}"
        return said if theirs != ours else None

    def ignores_structure(self) -> bool:
        """Whether the model has factors or covariates that the benchmark lacks."""
        return not self.c.part.observations.simple


class Totals(Topic):
    """Volume times estimate, against what was observed."""

    def applies(self) -> object:
        disclosure = self.c.analysis.disclosure
        return self.c.kind != "known-se" and (disclosure is None or disclosure.totals)

    @cached_property
    def _total(self) -> dict[str, float]:
        total = self.c.analysis.estimates.total
        return total | {"error": (total["upper"] - total["lower"]) / 4}

    @public_value
    def fitted(self) -> str:
        """The fitted total, with its interval."""
        total = self._total
        ends = words.interval(total["lower"], total["upper"])
        return f"{words.number(total['fitted'], total['error'])} (95% interval {ends})"

    @public_value
    def actual(self) -> str:
        """The actual total."""
        return words.number(self._total["actual"], min(self._total["error"], 10))

    def gap(self) -> str:
        """The fitted total against the actual: *0.4% above*, or *within 0.1% of*."""
        analysis = self.c.analysis
        groups = analysis.estimates.groups
        fitted = groups["as_recorded" if "as_recorded" in groups else "estimate"]
        gap = analysis.observations.moments.imbalance(fitted.to_numpy())
        return above_or_below(gap, 1) if abs(gap) >= 0.0005 else "within 0.1% of"

    def widest_gap(self) -> str | None:
        """The row of the table of totals that balances least, and by how much."""
        c, rows = self.c, balance(self.c)
        if c.analysis.observations.y.min() < 0 or not (rows.fitted > 0).all():
            return None
        worst = highest(rows, (rows.actual / rows.fitted - 1).abs())
        if abs(off := worst.actual / worst.fitted - 1) < 0.005:
            return None
        label = worst.label if len(c.spec.group) > 1 else named(c, worst.label)
        if len(c.analysis.estimates.rating) > LISTED:
            label = f"the {worst.label.lower()} of the {c.nouns.groups} by size"
        share = words.percent(worst.volume / c.analysis.estimates.groups.volume.sum())
        gap = f"{above_or_below(off)} the fitted"
        if worst.actual == 0:
            gap = f"zero, against a fitted {words.number(worst.fitted)}"
        size = f", which has {share} of the {volume_noun(c)}" * (rows.volume.nunique() > 1)
        return f"{label}{size}: its actual total is {gap}"


class Predictions(Topic):
    """The estimates that `predict` asks for."""

    def applies(self) -> object:
        return len(self.c.analysis.estimates.predictions)

    @public_value
    def count(self) -> str:
        """How many there are: *two estimates*."""
        return words.count(len(self.c.analysis.estimates.predictions), "estimate")

    def unseen(self) -> str:
        """Those for which the data hold no rows."""
        asked = self.c.analysis.estimates.predictions
        return words.listing(
            named(self.c, label) for label in asked.group[~asked.seen.astype(bool)]
        )

    def outside(self) -> str:
        """Those that take a covariate beyond its range in the data."""
        asked = self.c.analysis.estimates.predictions
        return words.listing(
            named(self.c, label) for label in asked.group[asked.outside.astype(bool)]
        )


class Product(Topic):
    """Frequency and severity, where the estimate is their product."""

    def applies(self) -> object:
        return len(self.c.analysis.parts) > 1

    def _ratio(self, part: int) -> str:
        estimate = self.c.analysis.multiplied[part].estimate
        return words.number(estimate.max() / estimate.min())

    def _margin(self, part: int) -> str:
        fit = self.c.analysis.multiplied[part]
        return words.percent(np.median(np.ptp(fit.interval, axis=0) / fit.estimate) / 2)

    def frequency_ratio(self) -> str:
        """The highest frequency over the lowest."""
        return self._ratio(0)

    def severity_ratio(self) -> str:
        """The highest severity over the lowest."""
        return self._ratio(1)

    def frequency_margin(self) -> str:
        """Half the median interval for frequency, as a share of the estimate."""
        return self._margin(0)

    def severity_margin(self) -> str:
        """The same for severity."""
        return self._margin(1)

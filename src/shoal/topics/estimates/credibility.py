"""The weight on each group's own data, and Bühlmann–Straub credibility as a benchmark."""

from functools import cached_property

import numpy as np

from shoal import words
from shoal.content import Topic
from shoal.models.buhlmann import BuhlmannStraub
from shoal.models.description import Credibility as CredibilityRecord
from shoal.topics.common.phrases import named
from shoal.topics.common.units import credibility_per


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
        if c.per != 1 and c.part.observations.tariff is None:
            return c.amount(mean)
        return _parameter(mean)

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

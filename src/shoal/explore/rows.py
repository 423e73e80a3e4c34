"""The rows behind a fit, divided up for exploration."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.explore.normality import Normality, shapiro_wilk
from shoal.models.draws import ModelDraws
from shoal.models.moments import moments
from shoal.models.scales import Scale

PANELS, LINES, LISTED = 8, 20, 500
"""The most groups in a figure of panels, in a figure of one line each, and in a table."""
RAW, LOG = Scale(), Scale(log=True)
_MANY_ZEROS = 0.25
"""Zeros are left out of the plots if they are more than this share of the rows."""


@dataclass(frozen=True, eq=False)
class Stratum:
    """A group or, where there are several factors, one level of one."""

    label: str
    rows: Array
    """Positions of the rows whose shape is explored."""
    n: int
    volume: float
    mean: float
    variance: float
    """Of a row of average volume; NaN for a single row."""


class ExploredRows:
    """A fit's rows by stratum, with the scales and tests that the exploration reports."""

    def __init__(self, fit: ModelDraws) -> None:
        self.fit, self.observations = fit, fit.observations
        y = self.observations.y
        self.amounts = not self.observations.counted and self.observations.kind != "known-se"
        self.several = self.observations.levels.shape[1] > 1
        self.zeros = int((y == 0).sum())
        awkward = self.zeros > _MANY_ZEROS * len(y) or fit.likelihood.scale == LOG
        self.skips_zeros = self.amounts and bool(y.min() == 0) and awkward
        """Whether zeros are left out: they would dominate the plots, or have no logarithm."""
        self.adjusted = self.observations.weighted or not self.observations.simple
        """Whether rows differ in weight or expected value, so that residuals are tested instead."""
        self._tests: dict[Scale, list[Normality]] = {}

    @cached_property
    def strata(self) -> list[Stratum]:
        """Every stratum that has rows."""
        observations, found = self.observations.detailed, []
        kept = np.flatnonzero(observations.y) if self.skips_zeros else slice(None)
        for factor in map(str, observations.levels):
            level, labels = observations.factor(factor)
            code = level.astype(np.min_scalar_type(len(labels)))[observations.group]
            m = observations.moments
            if self.several:
                m = moments(observations.y, observations.weight, code, len(labels))
            ends = np.bincount(code[kept], minlength=len(labels)).cumsum()
            order = np.argsort(code[kept], kind="stable")
            rows = np.split(order if isinstance(kept, slice) else kept[order], ends[:-1])
            variance = np.where(m.tied, 0, m.squares) / np.where(m.df, m.df, np.nan) / m.row_weight
            for j in m.seen:
                label = words.named(factor, labels[j], always=True) if self.several else labels[j]
                figures = m.weight[j], m.mean[j], variance[j]
                found.append(Stratum(label, rows[j], int(m.n[j]), *figures))
        return found

    def largest(self, limit: int) -> list[Stratum]:
        """The `limit` strata with the most rows, or volume for counts, in their original order."""
        sizes = np.array([len(s.rows) if self.amounts else s.volume for s in self.strata])
        chosen = np.sort(np.argsort(-sizes, kind="stable")[:limit])
        return [self.strata[j] for j in chosen if sizes[j]]

    def values(self, stratum: Stratum, scale: Scale = RAW) -> Array:
        """A stratum's values on a scale."""
        return scale.forward(self.observations.y[stratum.rows])

    def residuals(self, stratum: Stratum, scale: Scale) -> Array:
        """What a normal model on this scale assumes to be identically distributed: the values
        themselves or, if `adjusted`, their weighted residuals."""
        values = self.values(stratum, scale)
        if not self.adjusted:
            return values
        weight = self.observations.weight[stratum.rows]
        if not self.observations.simple:
            values = values - scale.forward(self._fitted[stratum.rows])
        if np.ptp(values) == 0:
            return np.zeros(len(values))
        return (values - np.average(values, weights=weight)) * np.sqrt(weight / weight.mean())

    @cached_property
    def _fitted(self) -> Array:
        return self.fit.centre.mean(self.observations)[0]

    @cached_property
    def floor(self) -> float:
        """The smallest value that a transform has to take."""
        y = self.observations.y
        least = y[y != 0].min() if self.skips_zeros else y.min()
        return float(least if self.observations.simple else min(least, self._fitted.min()))

    @cached_property
    def scales(self) -> list[Scale]:
        """The data's scale, the log if it can be taken, and the model's own."""
        return list(dict.fromkeys([RAW, LOG if self.floor > 0 else RAW, self.fit.likelihood.scale]))

    @cached_property
    def scale(self) -> Scale:
        """The scale of the plots: the model's, or the log if that at least halves a marked skew."""
        if self.fit.likelihood.scale.log or LOG not in self.scales:
            return self.fit.likelihood.scale
        raw, log = (self._skewness(scale) for scale in (RAW, LOG))
        return LOG if raw > max(2 * abs(log), 0.5) else RAW

    def _skewness(self, scale: Scale) -> float:
        every = (self.values(stratum, scale) for stratum in self.largest(LINES))
        z = [(v - v.mean()) / v.std() for v in every if np.ptp(v) > 1e-12 * np.abs(v).max()]
        return sum((v * v * v).sum() for v in z) / max(sum(map(len, z)), 1)

    def normality(self, scale: Scale) -> list[Normality]:
        """A test for each of `largest(LISTED)`."""
        if scale not in self._tests:
            listed = self.largest(LISTED)
            self._tests[scale] = [shapiro_wilk(self.residuals(s, scale)) for s in listed]
        return self._tests[scale]

    def rejected(self, scale: Scale) -> list[str]:
        """The strata that fail that test, worst first."""
        pairs = zip(self.normality(scale), self.largest(LISTED), strict=True)
        failed = [(test.p, stratum.label) for test, stratum in pairs if test.rejected]
        return [label for _, label in sorted(failed)]

    def tested(self, scale: Scale) -> int:
        """How many strata the test could be made for."""
        return sum(not test.untested for test in self.normality(scale))

    @cached_property
    def shifts(self) -> list[Scale]:
        """Shifted logs to compare: the user's shift and its multiples. Empty with no shift."""
        asked = self.fit.likelihood.scale
        if not (asked.log and asked.shift):
            return []
        # Adding 0.0 turns the −0.0 of a negative shift into 0.0.
        tried = sorted(asked.shift * times + 0.0 for times in (0, 0.1, 0.2, 0.5, 1, 2, 5))
        return [Scale(True, shift) for shift in tried if self.floor + shift > 0]


@lru_cache(maxsize=2)
def rows_of(fit: ModelDraws) -> ExploredRows:
    """The rows of a fit. An analysis has at most two parts, so two are remembered."""
    return ExploredRows(fit)

"""Tests of normality, and the case for the transform."""

from functools import cached_property

from shoal import words
from shoal.content import Context, Topic
from shoal.explore.normality import LEVEL
from shoal.explore.rows import LOG, RAW, ExploredRows
from shoal.inference.diagnostics import falls_short
from shoal.models.scales import Scale
from shoal.topics.technical import helpers

_NAMED = 6
"""With more rejections than this, only the clearest three are named."""


def _verdict(c: Context, scale: Scale) -> str:
    """`for four of the seven species (Perch, Pike, Smelt and Roach)`."""
    rows = helpers.explored(c)
    rejected, tested = rows.rejected(scale), rows.tested(scale)
    among = f"the {helpers.units(c, tested)}{' tested' * (tested < len(rows.strata))}"
    if tested == 1:
        return f"{'' if rejected else 'not '}rejected for {among}"
    if not rejected:
        return f"rejected for {'neither' if tested == 2 else 'none'} of {among}"
    if len(rejected) == tested:
        return f"rejected for {'both' if tested == 2 else 'every one'} of {among}"
    which = f": {helpers.strata(c, rejected)}"
    if len(rejected) > _NAMED:
        which = f", most clearly {helpers.strata(c, rejected[:3])}"
    return f"rejected for {words.spelt(len(rejected), tested)} of {among}{which}"


class Normality(Topic):
    """The Shapiro–Wilk test of each group's amounts."""

    per_part = True

    def applies(self) -> object:
        return self._rows.amounts

    @cached_property
    def _rows(self) -> ExploredRows:
        return helpers.explored(self.c)

    def level(self) -> str:
        """The significance level: *5%*."""
        return f"{LEVEL:.0%}"

    def why_untested(self) -> str | None:
        """What every group has, if none could be tested."""
        reasons = dict.fromkeys(test.untested for test in self._rows.normality(RAW))
        return None if self._rows.tested(RAW) else words.listing(reasons, joiner="or")

    def of_raw_values(self) -> str | None:
        """The verdict on the data's own scale: *rejected for four of the seven species: Perch,
        Pike, Smelt and Roach*."""
        return _verdict(self.c, RAW) if self._rows.tested(RAW) else None

    def of_logarithms(self) -> str | None:
        """The same for ln x."""
        rows = self._rows
        return _verdict(self.c, LOG) if LOG in rows.scales and rows.tested(LOG) else None

    def has_no_logarithm(self) -> bool:
        """Whether some values are zero or negative."""
        return LOG not in self._rows.scales and self._rows.observations.y.min() <= 0

    def residuals_tested(self) -> str | None:
        """What is tested where rows differ by design: *departures from the fitted values*."""
        if not self._rows.adjusted:
            return None
        simple = self._rows.observations.simple
        return (
            "weighted departures from the mean" if simple else "departures from the fitted values"
        )

    def rejections_by_chance(self) -> str:
        """How many rejections normal data would give on average."""
        return words.number(LEVEL * self._rows.tested(RAW), digits=2)

    def favoured_scale(self) -> str | None:
        """Which scale has fewer rejections: *ln x over x*, *x over ln x*, or *neither scale*."""
        if not self.of_logarithms():
            return None
        raw, log = (len(self._rows.rejected(scale)) for scale in (RAW, LOG))
        return "neither scale" if raw == log else "ln x over x" if log < raw else "x over ln x"

    def fitted_scale(self) -> str | None:
        """The scale that the requested model is fitted on, if it assumes a distribution."""
        likelihood = self.c.part.requested.likelihood
        return str(likelihood.scale) if likelihood.distributional else None


class Shift(Topic):
    """The constant added before the logarithm, where the settings give one."""

    per_part = True

    def applies(self) -> object:
        return helpers.explored(self.c).amounts and helpers.explored(self.c).shifts

    @property
    def _asked(self) -> Scale:
        return self.c.part.requested.likelihood.scale

    def size(self) -> str:
        """The shift: *50*."""
        return words.exact(self._asked.shift)

    def scale(self) -> str:
        """The scale that it gives: *ln(x + 50)*."""
        return str(self._asked)

    def normality(self) -> str | None:
        """The verdict of the tests on that scale."""
        return (
            _verdict(self.c, self._asked) if helpers.explored(self.c).tested(self._asked) else None
        )

    def best_tried(self) -> str | None:
        """The best shift tried: *ln x does best, with one rejection*, or *none has fewer
        rejections*, if none beats it."""
        rows = helpers.explored(self.c)
        if not rows.tested(self._asked):
            return None
        counts = {scale: len(rows.rejected(scale)) for scale in rows.shifts}
        best = min(counts, key=counts.__getitem__)
        if counts[best] == counts[self._asked]:
            return "none has fewer rejections"
        return f"{best} does best, with {words.count(counts[best], 'rejection')}"

    def impossible_floor(self) -> str | None:
        """The negative value that the shift allows, where the data have none."""
        allowed = self._asked.shift > 0 and helpers.explored(self.c).observations.y.min() >= 0
        return words.exact(-self._asked.shift) if allowed else None

    def is_unneeded(self) -> bool:
        """Whether a model of plain ln x converged."""
        fits = self.c.part.fits.values()
        return any(
            f.likelihood.scale == LOG and not falls_short(f.diagnostics, f.trace) for f in fits
        )

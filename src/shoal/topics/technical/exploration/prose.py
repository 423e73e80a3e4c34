"""What the rows show before any model is fitted."""

from functools import cached_property

import numpy as np

from shoal import words
from shoal.content import Context, Topic
from shoal.explore.modality import FEWEST, second_peak
from shoal.explore.noise import Homogeneity, homogeneity
from shoal.explore.normality import LEVEL
from shoal.explore.rows import LINES, PANELS, ExploredRows
from shoal.explore.shapes import FENCE, FEWEST_FOR_SHAPE, box, tail
from shoal.topics.common.phrases import volume_noun
from shoal.topics.technical import helpers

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
        f"{c.amount(values[j])} for {helpers.strata(c, [labels[j]])}" for j in (low, high)
    )


class Exploration(Topic):
    """The rows before any pooling: by group or, with several factors, by level."""

    per_part = rates = True

    @cached_property
    def _rows(self) -> ExploredRows:
        return helpers.explored(self.c)

    def measure(self) -> str:
        """What one row holds: *weight*."""
        return helpers.measure(self.c)

    def unit(self) -> str:
        """What the rows are divided into: *species*, or *level*."""
        return helpers.unit(self.c)

    def unit_count(self) -> str:
        """How many of those there are: *seven species*."""
        return helpers.units(self.c, len(self._rows.strata))

    def of_amounts(self) -> bool:
        """Whether rows are amounts, and not counts or values with known errors."""
        return bool(self._rows.amounts)

    def mean_range(self) -> str:
        """The least and greatest mean: *runs from 11.2 g for Smelt to 719 g for Pike*."""
        labels, means = [s.label for s in self._rows.strata], [s.mean for s in self._rows.strata]
        if not np.ptp(means):
            return f"is {self.c.amount(means[0])} in all"
        return f"runs from {_ends(self.c, labels, means)}"

    def error_range(self) -> str | None:
        """The least and greatest known standard error."""
        sizes = [s.volume for s in self._rows.strata]
        if self.c.kind != "known-se" or min(sizes) == max(sizes):
            return None
        return " to ".join(self.c.amount(size**-0.5) for size in (max(sizes), min(sizes)))

    def imbalance(self) -> str | None:
        """The largest and the smallest: *Perch has 56 fish, and Whitefish six*."""
        c, rows = self.c, self._rows
        sizes = [s.n if rows.amounts else s.volume for s in rows.strata]
        if c.kind == "known-se" or min(sizes) == max(sizes):
            return None
        small, large = (
            helpers.strata(c, [rows.strata[f(sizes)].label]) for f in (np.argmin, np.argmax)
        )
        if rows.amounts:
            return f"{large} has {c.rows(int(max(sizes)))}, and {small} {words.spelt(min(sizes))}"
        times = words.number(max(sizes) / min(sizes), digits=2)
        return f"{large} has {times} times the {volume_noun(c)} of {small}"

    def sd_range(self) -> str | None:
        """The least and greatest SD: *4.13 g for Smelt to 494 g for Pike*."""
        varied = [s for s in self._rows.strata if s.variance > 0]
        if not self._rows.amounts or len(varied) < 2:
            return None
        return _ends(self.c, [s.label for s in varied], [s.variance**0.5 for s in varied])

    def tied(self) -> str | None:
        """The groups whose values are all the same."""
        tied = [s.label for s in self._rows.strata if s.variance == 0 and self._rows.amounts]
        return "each of " * (len(tied) > 1) + helpers.strata(self.c, tied)

    def single_row_units(self) -> str | None:
        """How many groups have one row."""
        n = sum(s.n == 1 for s in self._rows.strata)
        return helpers.units(self.c, n) if n and self._rows.amounts else None

    def zero_share(self) -> str | None:
        """The share of zeros, where the plots leave them out."""
        rows = self._rows
        return words.percent(rows.zeros / len(rows.observations)) if rows.skips_zeros else None

    def is_capped(self) -> bool:
        """Whether the amounts are capped."""
        return bool(self.c.spec.cap) and not self._rows.observations.counted


class ChanceTest(Topic):
    """Whether counts, or values with known errors, differ by more than chance."""

    per_part = True

    def applies(self) -> object:
        return not helpers.explored(self.c).amounts

    @cached_property
    def _test(self) -> Homogeneity:
        observations = self.c.part.observations
        groups = observations.moments
        return homogeneity(observations.kind, groups.mean[groups.seen], groups.weight[groups.seen])

    def is_significant(self) -> bool:
        """Whether the test is significant at the 5% level."""
        return bool(self._test.p < LEVEL)

    def result(self) -> str:
        """The test: *Pearson's χ² is 236 on 63 degrees of freedom, with p < 0.001*."""
        test, name = self._test, "Cochran’s Q" if self.c.kind == "known-se" else "Pearson’s χ²"
        p = words.p_value(test.p)
        return (
            f"{name} is {words.number(test.statistic)} on {words.count(test.df, 'degree')} of "
            f"freedom, with p {'= ' * (p[0] != '<')}{p.replace('<', '< ')}"
        )

    def is_rough(self) -> bool:
        """Whether many groups expect fewer than five events."""
        return bool(self._test.sparse)

    def outside_funnel(self) -> str:
        """How many groups lie outside the band that chance would fill: *20 of the 64*."""
        return words.out_of(self._test.outside, self._test.df + 1)


class Shapes(Topic):
    """Outliers, peaks and tails of amounts, on the model's scale."""

    per_part = True

    def applies(self) -> object:
        return helpers.explored(self.c).amounts

    @cached_property
    def _rows(self) -> ExploredRows:
        return helpers.explored(self.c)

    @cached_property
    def _peaks(self) -> dict[str, float]:
        rows = self._rows
        return {s.label: second_peak(rows.values(s, rows.scale)) for s in rows.largest(PANELS)}

    def scale(self) -> str:
        """The scale of the plots: *ln(x + 50)*, or what a row holds."""
        return str(self._rows.scale) if self._rows.scale.log else helpers.measure(self.c)

    def can_be_judged(self) -> bool:
        """Whether any group has enough rows to show a shape."""
        return max(len(s.rows) for s in self._rows.largest(PANELS)) >= FEWEST_FOR_SHAPE

    def fence(self) -> str:
        """How many box-lengths outside its box an outlier lies."""
        return f"{FENCE:g}"

    def outliers(self) -> str:
        """Among the boxes drawn: *two in Roach and two in Smelt*, or *none*."""
        c, rows = self.c, self._rows
        counts = {
            s.label: len(box(rows.values(s, rows.scale)).outliers) for s in rows.largest(LINES)
        }
        found = sorted((label for label in counts if counts[label]), key=lambda k: -counts[k])
        if len(found) > 5:
            return f"{sum(counts.values()):,}, most of all in {helpers.strata(c, found[:3])}"
        each = (f"{words.spelt(counts[label])} in {helpers.strata(c, [label])}" for label in found)
        return words.listing(each) or "none"

    def several_peaks(self) -> str:
        """The groups in which the excess mass test finds more than one peak."""
        return helpers.strata(self.c, [label for label, p in self._peaks.items() if p < LEVEL])

    def one_peak_throughout(self) -> bool:
        """Whether the test was made, and found no second peak."""
        return not self.several_peaks() and not np.isnan(list(self._peaks.values())).all()

    def not_tested_for_peaks(self) -> str:
        """The groups with too few values for that test."""
        return helpers.strata(self.c, [label for label, p in self._peaks.items() if np.isnan(p)])

    def values_needed(self) -> str:
        """How many it needs."""
        return str(FEWEST)

    def tails(self) -> str:
        """Each clear departure from a normal shape: *a long right tail for Smelt*."""
        rows = self._rows
        found = {s.label: tail(rows.residuals(s, rows.scale)) for s in rows.largest(PANELS)}
        return ", and ".join(
            f"{shape} for {helpers.strata(self.c, labels)}"
            for kind, shape in _TAILS.items()
            if (labels := [label for label in found if found[label] == kind])
        )

"""What the relativities, variance shares and slopes show, and the change from a tariff."""

from functools import cached_property

import pandas as pd

from shoal import words
from shoal.content import Topic, code, public_value
from shoal.models.fit import Fit, interval
from shoal.models.structure.regression import Regression
from shoal.models.terms.curve import Curve
from shoal.models.terms.pair import Pair
from shoal.models.terms.term import Term
from shoal.topics.common.headline import extremes, highest
from shoal.topics.common.phrases import level_named, named, volume_noun
from shoal.topics.common.rating import (
    clear_levels,
    is_rated,
    leading_levels,
    slopes_of,
    widest_factor,
)
from shoal.topics.common.units import printed_levels


def _terms[T: Term](fit: Fit, kind: type[T]) -> list[T]:
    return fit.model.design.of_kind(kind) if isinstance(fit.model, Regression) else []


class Rating(Topic):
    """Each factor's levels against its base."""

    rates = True

    def applies(self) -> object:
        return is_rated(self.c)

    @cached_property
    def _table(self) -> pd.DataFrame:
        return printed_levels(self.c, self.c.analysis.estimates.rating)

    @public_value
    def contrast(self) -> str:
        """*ratio* or *difference*."""
        return self.c.analysis.estimates.contrast

    @public_value
    def base(self) -> str:
        """How the base is chosen: *the level with the most exposure*."""
        if self.c.spec.base:
            return "named in the settings or else the largest"
        return f"the level with the most {volume_noun(self.c)}"

    @public_value
    def factors_without_base(self) -> str:
        """Under `suppress`, the factors whose base is too small to compare with."""
        return words.listing(self._table.factor[self._table.base & self._table.relativity.isna()])

    def interactions(self) -> str:
        """The pairs in the leading model: *Zone × Age*."""
        pairs = (_terms(part.recommended, Pair) for part in self.c.analysis.parts)
        return words.listing(dict.fromkeys(p.label for own in pairs for p in own if p.factors))

    def all_on_page_one(self) -> bool:
        """Whether page one's table holds every level."""
        return len(leading_levels(self._table)) == len(self._table)

    def strongest_factor(self) -> str | None:
        """The factor whose levels lie furthest apart, if any clearly differs from its base."""
        return widest_factor(self.c)[0].factor if clear_levels(self.c) else None

    def strongest_contrast(self) -> str:
        """Its two ends: *Age <25 is 1.67 times Age >35*."""
        c, (low, high) = self.c, widest_factor(self.c)
        gap = f"{c.amount(high.relativity - low.relativity)} above"
        if self.contrast() == "ratio":
            gap = f"{words.number(high.relativity / low.relativity)} times"
        return f"{level_named(c, high)} is {gap} {level_named(c, low)}"

    def widest_range(self) -> str:
        """The same two as indicated figures: *1.00 for Age >35 to 1.67 for Age <25*."""
        widest = self._table[self._table.factor == widest_factor(self.c)[0].factor]
        ends = extremes(widest, "relativity")
        return " to ".join(
            f"{words.number(e.relativity)} for {level_named(self.c, e)}" for e in ends
        )

    def clear_levels(self) -> str:
        """How many levels have an interval that excludes their base: *six of the nine*."""
        n, others = clear_levels(self.c), int((~self._table.base).sum())
        return words.out_of(n, others) if others > 1 else ""

    def most_misleading_one_way(self) -> str | None:
        """The level whose raw figure is furthest from the indicated one, if that is far."""
        others = self._table[~self._table.base]
        gaps = (others.one_way - others.relativity).abs() / (others.upper - others.lower)
        if not gaps.max() > 0.25:  # A quarter of an interval is about one standard deviation.
            return None
        worst = highest(others, gaps)
        return (
            f"{level_named(self.c, worst)}: {words.number(worst.one_way)} one-way, "
            f"{words.number(worst.relativity)} indicated"
        )


class VarianceShares(Topic):
    """The sources of variation, where the model has several."""

    per_part = True

    @cached_property
    def _ranked(self) -> list[str]:
        fit = self.c.part.recommended
        shares = {name: d.mean() for name, d in fit.model.variance_shares(fit.draws).items()}
        ranked = sorted(shares, key=lambda name: -shares[name])
        return [f"“{name}”, with {words.percent(shares[name])}" for name in ranked]

    def applies(self) -> object:
        return len(self._ranked) > 1

    def largest(self) -> str:
        """The largest source and its share: *“Age”, with 44%*."""
        return self._ranked[0]

    def second(self) -> str:
        """The second largest."""
        return self._ranked[1]


class Covariates(Topic):
    """The leading model's slopes."""

    per_part = True

    def applies(self) -> object:
        return slopes_of(self.c)

    def scale(self) -> str:
        """What a slope changes: *log of the claim frequency*."""
        likelihood, quantity = self.c.part.recommended.likelihood, self.c.quantity
        link = "log" if likelihood.scale.log else likelihood.link.name
        return quantity if link == "identity" else f"{link} of the {quantity}"

    def may_curve(self) -> bool:
        """Whether any covariate may depart from a straight line."""
        return bool(_terms(self.c.part.recommended, Curve))

    def slopes(self) -> str:
        """The first few: *for Age it is 0.02 (95% interval 0.01 to 0.03)*."""
        said = []
        for slope in [slope for slope in slopes_of(self.c) if slope.name == "unit_slope"][:4]:
            low, high = interval(slope.draws)
            size = words.number(slope.draws.mean(), (high - low) / 4)
            doubt = ", so its sign is in doubt" if low < 0 < high else ""
            said.append(
                f"for {slope.label} it is {size} (95% interval {words.interval(low, high)}){doubt}"
            )
        return "; ".join(said)


class Tariff(Topic):
    """The change from the tariff in `expected`."""

    def applies(self) -> object:
        return "tariff" in self.c.analysis.estimates.groups

    def column(self) -> str:
        """The tariff's column."""
        return code(str(self.c.spec.expected))

    def overall_change(self) -> str:
        """The indicated change in the total: *+4.1% (95% interval +1.0% to +7.3%)*."""
        found = self.c.analysis.estimates
        current = float(found.groups.volume @ found.groups.tariff)
        change, low, high = (
            words.percent(found.total[key] / current - 1, 1, signed=True)
            for key in ("fitted", "lower", "upper")
        )
        return f"{change} (95% interval {low} to {high})"

    def _listed(self, query: str) -> str:
        rows = self.c.analysis.estimates.groups.query(query)
        rows = rows.sort_values("change", key=abs, ascending=False)
        moves = zip(rows.group, rows.change, strict=True)
        return words.listing(
            (f"{named(self.c, k)} ({words.percent(move, signed=True)})" for k, move in moves), 4
        )

    def too_low_for(self) -> str:
        """The groups whose whole interval lies above the tariff, with their changes."""
        return self._listed("lower > tariff")

    def too_high_for(self) -> str:
        """Those whose whole interval lies below it."""
        return self._listed("upper < tariff")

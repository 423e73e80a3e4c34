"""What the estimates show."""

from functools import cached_property

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Topic, public_value
from shoal.topics.common.disclosure import shown_groups
from shoal.topics.common.headline import extremes, highest, leading_groups, moves_most, uncertainty
from shoal.topics.common.phrases import figure_of, level_named, named, with_interval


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

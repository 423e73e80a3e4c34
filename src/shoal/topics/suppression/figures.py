"""The figures of a report under `suppress`. No row, year or withheld group is drawn."""

import plotnine as p9

from shoal.content import Context, Figure, public_item
from shoal.topics.catastrophe import figures as catastrophe
from shoal.topics.common.axes import subset
from shoal.topics.common.disclosure import shown_groups
from shoal.topics.common.marks import ranked_marks
from shoal.topics.common.units import printed
from shoal.topics.estimates import figures as estimates


@public_item("fig-caterpillar")
def caterpillar(c: Context) -> Figure | None:
    """The estimates and intervals of the groups shown in full, in order."""
    groups = printed(c, shown_groups(c))
    if groups.empty:
        return None
    chosen, said = subset(c, groups.estimate.to_numpy(), 60, "estimate")
    ordered = groups.iloc[chosen].sort_values("estimate")
    return Figure(
        estimates.ranked(c, ordered),
        f"Estimates of the {c.nouns.groups} shown in full, with 95% intervals.{said}",
        f"Intervals for the {c.quantity}, in order of estimate.",
        height=min(1.4 + 0.17 * len(chosen), 8.3),
        marks=ranked_marks(ordered, groups),
    )


@public_item("fig-relativities")
def relativities(c: Context) -> Figure | None:
    """Each level that is large enough, against its base."""
    rating = c.analysis.estimates.rating.dropna(subset="relativity")
    if len(c.spec.group) == 1 or not 0 < len(rating) <= estimates.MOST_LEVELS:
        return None
    caption = "The levels that are not withheld, against their bases, with 95% intervals."
    plot = estimates.level_plot(c, rating)
    return Figure(
        plot,
        caption,
        caption,
        height=min(1.3 + 0.17 * len(rating), 7.6),
        marks=estimates.level_marks(c, rating),
    )


@public_item("fig-exceedance")
def exceedance(c: Context) -> Figure | None:
    """The simulated curves, without the years observed."""
    if (study := c.analysis.catastrophe) is None:
        return None
    plot = catastrophe.curves(c, study) + p9.facet_wrap("panel") + p9.theme(legend_position="top")
    return Figure(
        plot,
        "Occurrence (left) and aggregate (right) exceedance curves under each tail. To the right "
        f"of the vertical line, at {study.years:,} years, they are extrapolation.",
        "Loss against return period, under each tail.",
        height=3.5,
    )

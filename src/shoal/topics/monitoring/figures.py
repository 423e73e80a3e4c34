"""Later experience against the model's predictive intervals."""

import math
from typing import Any

import pandas as pd
import plotnine as p9

from shoal import words
from shoal.analysis.experience import Experience
from shoal.content import Context, Figure, item
from shoal.topics.common import panels

_PANELS, _CLASSES = 12, 12
"""The most variables in one figure, and the most classes of each."""
_PERIOD_LABELS = 8
"""The most labels that fit along the axis of periods."""


def _gaps(own: Experience, table: pd.DataFrame) -> pd.DataFrame:
    """The actual figure and its interval against the expected: ratios, or else differences."""
    ends = table[["actual", "lower", "upper"]]
    if own.signed:
        ends = ends.sub(table.expected, axis=0).div(table.volume, axis=0)
    else:
        ends = ends.div(table.expected, axis=0)
    return table.assign(**ends, side=table.outside.map({True: "Outside", False: "Inside"}))


def _marks(c: Context) -> list[Any]:
    shared: dict[str, Any] = {
        "name": "Actual, against its interval",
        "limits": ["Inside", "Outside"],
    }
    return [
        p9.geom_point(p9.aes(color="side", shape="side"), size=2.2, stroke=0.2),
        p9.scale_color_manual([c.style.primary, c.style.accent], **shared),
        p9.scale_shape_manual(["o", "D"], **shared),
        p9.theme(legend_position="bottom"),
    ]


def _axis(own: Experience) -> str:
    if not own.signed:
        return "Actual ÷ expected"
    return "Actual − expected, in logs" if own.logged else "Actual − expected"


@item("fig-monitor-segments")
def segments(c: Context) -> Figure | None:
    """A panel for each variable."""
    if not c.analysis.monitoring:
        return None
    own = c.analysis.monitoring.experience[0]
    table = _gaps(own, own.segments)
    names = list(table.variable.unique())[:_PANELS]
    largest = table.groupby("variable").volume.rank("first", ascending=False) <= _CLASSES
    shown = table[largest & table.variable.isin(names)].reset_index(drop=True)
    codes = [names.index(name) for name in shown.variable]
    shown["panel"] = pd.Categorical.from_codes(codes, pd.Index(panels.unique_labels(names, 30)))
    shown["place"] = pd.Categorical(shown.index.astype(str), shown.index[::-1].astype(str))
    across = 1 if len(names) == 1 else 2 if len(names) <= 6 else 3
    plot = (
        p9.ggplot(shown, p9.aes("actual", "place"))
        + p9.geom_vline(xintercept=int(not own.signed), color=c.style.muted, size=0.4)
        + p9.geom_segment(
            p9.aes(x="lower", xend="upper", yend="place"), color=c.style.primary, alpha=0.22, size=3
        )
        + p9.scale_y_discrete(
            labels=lambda at: [words.shorten(shown.level[int(i)], 18) for i in at]
        )
        + [*_marks(c), panels.axis("x", most=4)]
        + p9.facet_wrap("panel", ncol=across, scales="free")
        + p9.theme(axis_text=p9.element_text(size=8))
        + p9.labs(x=_axis(own), y="")
    )
    caption = "Actual against expected in each segment. The bands are 95% predictive intervals."
    if len(shown) < len(table):
        caption += f" Shown: {len(shown)} of {len(table):,}, the largest of each variable."
    row = 0.55 + 0.125 * shown.variable.value_counts().max()
    height = min(0.9 + row * math.ceil(len(names) / across), 8)
    return Figure(plot, caption, f"Points and bands by {words.listing(names, _PANELS)}.", height)


@item("fig-monitor-periods")
def periods(c: Context) -> Figure | None:
    """The periods in order."""
    if not c.analysis.monitoring or (own := c.analysis.monitoring.experience[0]).periods.empty:
        return None
    table = _gaps(own, own.periods).assign(place=range(len(own.periods)))
    named = table[:: math.ceil(len(table) / _PERIOD_LABELS)]
    plot = (
        p9.ggplot(table, p9.aes("place", "actual"))
        + p9.geom_hline(yintercept=int(not own.signed), color=c.style.muted, size=0.4)
        + p9.geom_linerange(
            p9.aes(ymin="lower", ymax="upper"), color=c.style.primary, alpha=0.22, size=4
        )
        + p9.scale_x_continuous(breaks=list(named.place), labels=list(named.level), minor_breaks=[])
        + [*_marks(c), panels.axis("y", most=5)]
        + p9.labs(x=table.variable.iloc[0], y=_axis(own))
    )
    caption = "Actual against expected in each period. The bands are 95% predictive intervals."
    return Figure(plot, caption, f"Points and bands for {len(table)} periods in order.", 2.7)

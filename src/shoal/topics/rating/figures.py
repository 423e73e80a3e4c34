"""For each rating variable, its volume, actual and fitted figures and relativity on one chart."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.explore.variables import by_variable
from shoal.topics.common import panels
from shoal.topics.common.phrases import volume_noun
from shoal.topics.common.rating import shown_tariff

_LEVELS = 24
"""The most levels on one chart."""
_BARS = 0.3
"""The height given to the volume bars, as a share of the range of the points above them."""
_LETTERS = 46
"""The most letters that fit along a chart's axis. Past that, the labels stand upright."""
_SERIES = {"actual": "Actual", "fitted": "Fitted", "relativity": "Relativity"}


def _chart(c: Context, name: str, table: pd.DataFrame, ratios: bool) -> p9.ggplot:
    table = table.loc[table.volume.nlargest(_LEVELS).index].sort_index()
    table = table.assign(x=np.arange(len(table)))
    numeric = "value" in table
    labels = _averages(table.value) if numeric else panels.unique_labels(list(table.level), 12)
    # Set the axis by the model's figures: a small level's actual one could be far off.
    modelled = table[["fitted", "relativity", "lower", "upper"]].to_numpy()
    low, high = np.nanmin(modelled), np.nanmax(modelled)
    reach = max(high - low, 0.25 * ratios * high) or 1.0
    actual = table.actual.clip(low - reach, high + reach)
    low, high = min(low, actual.min()), max(high, actual.max())
    floor = low - _BARS * (high - low)
    table["top"] = floor + 0.9 * (low - floor) * table.volume / table.volume.max()
    points = table.assign(actual=table.actual.where(actual == table.actual))
    points = points.melt("x", list(_SERIES), "series", "y").dropna()
    # Shift the relativity sideways, so that it does not hide the actual and fitted marks.
    aside = 0 if numeric else 0.12
    points["x"] += np.where(points.series == "relativity", aside, -aside)
    points["series"] = points.series.map(_SERIES)
    shared: dict[str, Any] = {"name": " ", "limits": list(_SERIES.values())}
    lines = points[points.series != "Actual"]
    upright = sum(map(len, labels)) + len(labels) > _LETTERS
    return (
        p9.ggplot(table, p9.aes("x"))
        + p9.geom_rect(
            p9.aes(xmin="x - 0.4", xmax="x + 0.4", ymax="top"), ymin=floor, fill="#cfd6dd"
        )
        + p9.geom_hline(yintercept=int(ratios), color=c.style.muted, linetype="dashed", size=0.3)
        + p9.geom_linerange(
            p9.aes(x=f"x + {aside}", ymin="lower", ymax="upper"), color=c.style.primary, size=0.5
        )
        + [p9.geom_line(p9.aes(y="y", color="series"), lines, size=0.4, show_legend=False)]
        * (numeric and len(table) > 1)
        + p9.geom_point(
            p9.aes(y="y", color="series", shape="series", fill="series"),
            points,
            size=1.9,
            stroke=0.6,
        )
        + p9.scale_color_manual([c.style.accent, c.style.series[2], c.style.primary], **shared)
        + p9.scale_fill_manual(["#ffffff00", c.style.series[2], c.style.primary], **shared)
        + p9.scale_shape_manual(["o", "+", "s"], **shared)
        + p9.scale_x_continuous(breaks=list(table.x), labels=labels, minor_breaks=[])
        + _vertical(floor, low, high)
        + p9.labs(x=words.shorten(name, 40), y="Ratio to the base" if ratios else "Less the base")
        + p9.theme(
            legend_position="top",
            legend_text=p9.element_text(size=8),
            axis_text_x=p9.element_text(size=7.5, angle=90 * upright),
            panel_grid_major_x=p9.element_blank(),
        )
    )


def _averages(values: pd.Series) -> list[str]:
    """Labels for the deciles' averages, in the fewest digits that tell them apart."""
    for digits in range(2, 13):
        labels = [words.exact(float(f"{value:.{digits}g}")) for value in values]
        if len(set(labels)) == len(labels):
            break
    return labels


def _vertical(floor: float, low: float, high: float) -> Any:
    """The y scale, with no ticks beside the volume bars, which are not drawn on it."""
    scale = panels.axis("y", most=5, limits=(floor, high), expand=(0, 0, 0.04, 0))
    scale.breaks = scale.breaks((low - 0.05 * (high - low), high + 0.04 * (high - low)))
    return scale


@item("fig-variables")
def variables(c: Context) -> Figure | None:
    """One chart for each rating variable."""
    if not (tariff := shown_tariff(c)):
        return None
    additive = all(formula.link.name == "identity" for formula in tariff.formulas)
    ratios = c.analysis.estimates.contrast == "ratio" and not additive
    found = by_variable(c.analysis.observations, tariff, ratios)
    caption = (
        f"The actual and fitted {c.quantity} by each variable, and its relativity with a 95% "
        f"interval, all against the base. The bars show the {volume_noun(c)}. An actual figure "
        "far off the scale is left out."
    )
    if any("value" in table for table in found.values()):
        caption += " A number is cut into deciles, each marked with its average."
    if cut := [name for name, table in found.items() if len(table) > _LEVELS]:
        caption += f" Shown for {words.listing(cut)}: the {_LEVELS} largest levels."
    height = 2.6 if len(found) <= 6 else 2.2
    charts = {name: _chart(c, name, table, ratios) for name, table in found.items()}
    return Figure(charts, caption, f"Points and bars by {words.listing(found, 20)}.", height, 3.25)

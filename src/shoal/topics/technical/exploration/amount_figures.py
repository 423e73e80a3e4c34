"""The rows themselves: boxes, histograms and QQ plots."""

from typing import Any

import numpy as np
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.explore.draws import on_axis
from shoal.explore.rows import LINES, PANELS, RAW, ExploredRows, Stratum
from shoal.explore.shapes import box, normal_quantiles, spaced
from shoal.models.scales import Scale
from shoal.topics.common import panels
from shoal.topics.technical import helpers

_DOTS, _QUANTILES = 200, 80
"""The most dots in one box, and the most points in one QQ plot."""


def _boxes(c: Context, scale: Scale) -> Figure:
    rows, rng = helpers.explored(c), np.random.default_rng(0)
    strata = rows.largest(LINES)
    labels = [stratum.label for stratum in strata]
    values = [np.sort(rows.values(stratum, scale)) for stratum in strata]
    boxes = [box(v) for v in values]
    # Cut the axis short of far outliers, which would squeeze the boxes into a corner.
    low, high = min(b.low for b in boxes), max(b.high for b in boxes)
    reach = high - low or np.inf
    kept = [v[(v >= low - reach) & (v <= high + reach)] for v in values]
    dots: list[dict[str, Any]] = []
    shapes: list[dict[str, Any]] = []
    for v, b, colour in zip(kept, boxes, panels.colours(c, labels), strict=True):
        x = v[spaced(len(v), _DOTS)]
        dots.append({"x": x, "jitter": rng.uniform(-0.2, 0.2, len(x)), "colour": colour})
        shapes.append(
            {k: [end] for k, end in vars(b).items() if k != "outliers"} | {"colour": colour}
        )
    summary, ink = panels.stacked(shapes), c.style.ink
    edges = {"ymin": "-place - 0.33", "ymax": "-place + 0.33"}
    size = 1.7 if sum(map(len, kept)) < 500 else 1.0
    plot = (
        p9.ggplot(summary)
        + p9.geom_segment(p9.aes("low", "-place", xend="high", yend="-place"), color=ink, size=0.3)
        + p9.geom_rect(
            p9.aes(xmin="first", xmax="third", **edges), fill="#f1f3f5", color=ink, size=0.3
        )
        + p9.geom_point(
            p9.aes("x", "jitter - place", fill="colour"),
            panels.stacked(dots),
            size=size,
            stroke=0,
            alpha=0.7,
        )
        + p9.geom_linerange(p9.aes("median", **edges), color=ink, size=0.8)
        + [p9.scale_fill_identity(), panels.axis("x"), panels.lines(labels)]
        + p9.labs(x=helpers.measure_axis(c, scale), y="")
        + p9.theme(panel_grid_major_y=p9.element_blank())
    )
    what = words.capital(helpers.measure(c))
    caption = f"{what} by {helpers.unit(c)}{f', as {scale}' if scale.log else ''}: "
    caption += f"quartiles, median and whiskers, with a dot for each {c.nouns.row}"
    caption += (
        f". A box has at most {_DOTS} dots, evenly spaced by rank."
        if max(map(len, kept)) > _DOTS
        else "."
    )
    if off := sum(map(len, values)) - sum(map(len, kept)):
        caption += f" {words.capital(c.rows(off))} {words.agree(off, 'lies', 'lie')} off the axis."
    medians = [b.median for b in boxes]
    ends = f"{labels[np.argmin(medians)]} has the lowest median and {labels[np.argmax(medians)]}"
    caption += helpers.rows_shown(c, len(strata))
    return Figure(
        plot, caption, f"Box plots. {ends} the highest.", 0.7 + 0.27 * max(len(strata), 4)
    )


@item("fig-boxes", per_part=True)
def boxes(c: Context) -> Figure | None:
    """Box and jitter plots on the data's scale."""
    return _boxes(c, RAW) if helpers.explored(c).amounts else None


@item("fig-boxes-transformed", per_part=True)
def boxes_transformed(c: Context) -> Figure | None:
    """Box and jitter plots after the transform."""
    rows = helpers.explored(c)
    return _boxes(c, rows.scale) if rows.amounts and rows.scale.log else None


def _panelled(rows: ExploredRows) -> list[Stratum]:
    """The groups that get a panel: the largest, of those with three amounts or more."""
    return [s for s in rows.largest(PANELS) if len(s.rows) > 2] if rows.amounts else []


@item("fig-histograms", per_part=True)
def histograms(c: Context) -> Figure | None:
    """A histogram of each of the largest groups."""
    rows = helpers.explored(c)
    if not (strata := _panelled(rows)):
        return None
    plotted = [on_axis(rows.values(stratum, rows.scale)) for stratum in strata]
    bins = [f.bins(int(np.clip(2 * len(f.values) ** 0.5, 5, panels.BINS))) for f in plotted]
    labels = [stratum.label for stratum in strata]
    plot = (
        panels.bars(c, labels, bins)
        + panels.axis("x", most=4)
        + panels.axis("y", most=3, whole=True, expand=(0, 0, 0.04, 0))
        + p9.labs(x=helpers.measure_axis(c, rows.scale), y=words.capital(c.nouns.rows))
    )
    caption = f"Histograms of {rows.scale if rows.scale.log else helpers.measure(c)}."
    if off := sum(f.off for f in plotted):
        caption += f" {words.capital(c.rows(off))} {words.agree(off, 'lies', 'lie')} off the axes."
    alt = f"Histograms of the {c.nouns.rows} of {words.listing(labels, PANELS)}."
    return Figure(
        plot, caption + helpers.rows_shown(c, len(strata)), alt, panels.facet_height(len(strata))
    )


@item("fig-qq", per_part=True)
def qq(c: Context) -> Figure | None:
    """The same groups' quantiles against the normal's."""
    rows = helpers.explored(c)
    if not (strata := _panelled(rows)):
        return None
    labels, tables = [stratum.label for stratum in strata], []
    for stratum, colour in zip(strata, panels.colours(c, labels), strict=True):
        normal, value, line = normal_quantiles(rows.residuals(stratum, rows.scale), _QUANTILES)
        tables.append({"normal": normal, "value": value, "line": line, "colour": colour})
    what = str(rows.scale) if rows.scale.log else helpers.measure(c)
    title = f"Residual of {what}" if rows.adjusted else what if rows.scale.log else c.axis(what)
    plot = (
        p9.ggplot(panels.stacked(tables, panels.panel_names(labels)), p9.aes("normal"))
        + p9.geom_path(p9.aes(y="line"), color=c.style.muted, size=0.4)
        + p9.geom_point(p9.aes(y="value", fill="colour"), size=1.5, stroke=0)
        + [p9.scale_fill_identity(), panels.axis("x", most=4), panels.axis("y", most=4)]
        + panels.facets(len(labels))
        + p9.labs(x="Normal quantile", y=words.shorten(title, 34))
    )
    caption = f"Normal QQ plots of {'the residuals of ' * rows.adjusted}{what}. "
    caption += "Normal values would follow the line, which passes through the quartiles."
    if max(len(stratum.rows) for stratum in strata) > _QUANTILES:
        caption += f" A panel has at most {_QUANTILES} points, the extremes among them."
    alt = f"Quantiles of {words.listing(labels, PANELS)} against normal quantiles."
    return Figure(
        plot,
        caption + helpers.rows_shown(c, len(strata)),
        alt,
        panels.facet_height(len(strata), 1.5),
    )

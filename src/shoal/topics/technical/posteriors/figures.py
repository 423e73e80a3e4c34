"""The groups' posterior means and precisions, side by side and overlaid."""

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Figure, item
from shoal.explore.distributions import precisions
from shoal.explore.draws import on_axes, quantiles
from shoal.topics.common import panels
from shoal.topics.common.axes import wants_log
from shoal.topics.technical import helpers

_LOWEST = 0.15
"""The least height of a density, as a share of the tallest, at which its shape can be read."""
_LETTER = 0.0115
"""The width of a letter, as a share of the axis."""


def _outlines(curves: list[tuple[Array, Array]], floors: Array, colours: list[str]) -> p9.ggplot:
    tables = [
        {"x": np.r_[x[0], x, x[-1]], "y": floor + np.r_[0, height, 0], "colour": colour}
        for (x, height), floor, colour in zip(curves, floors, colours, strict=True)
    ]
    shape = p9.aes(group="place", color="colour", fill="colour")
    return (
        p9.ggplot(panels.stacked(tables), p9.aes("x", "y"))
        + p9.geom_polygon(shape, alpha=0.2, size=0.5)
        + [p9.scale_color_identity(), p9.scale_fill_identity()]
    )


def _overlaid(c: Context, draws: Array, title: str, caption: str) -> Figure:
    """Densities on one axis, each named above its peak.

    If the groups lack distinct colours, or their names do not fit on a line, each gets its own row.
    """
    groups, said = helpers.shown(c)
    labels = helpers.labels(c, groups)
    plotted = on_axes(list(draws.T), wants_log(quantiles(draws, [0.025, 0.975]), 40))
    log, low, high = plotted[0].log, min(f.low for f in plotted), max(f.high for f in plotted)
    curves, colours = [f.curve() for f in plotted], panels.colours(c, labels)
    peaks = np.array([x[height.argmax()] for x, height in curves])
    tops = np.array([height.max() for _, height in curves])
    widths = _LETTER * (np.array([len(label) for label in labels]) + 2)
    in_rows = len(set(colours)) < len(colours) or widths.sum() > 1
    levelled = bool(in_rows or tops.min() < _LOWEST * tops.max())
    tops = np.ones(len(tops)) if levelled else tops / tops.max()
    curves = [(x, y * top / y.max()) for (x, y), top in zip(curves, tops, strict=True)]
    if in_rows:
        order = np.argsort(-peaks, kind="stable")
        plot = _outlines(curves, -np.argsort(order), colours) + p9.labs(y="")
        plot += panels.lines([labels[j] for j in order], 0.1)
    else:
        places = np.log10(peaks) if log else peaks
        places = panels.spread_out(places, widths * (high - low), low, high)
        tags = {"x": plotted[0].back(places), "y": 1.1, "peak": peaks, "top": tops, "text": labels}
        named = pd.DataFrame(tags)
        plot = (
            _outlines(curves, np.zeros(len(curves)), colours)
            + p9.geom_segment(p9.aes(xend="peak", yend="top"), named, color=c.style.muted, size=0.2)
            + p9.geom_text(p9.aes(label="text"), named, color=c.style.ink, size=8.5, va="bottom")
            + [panels.heights(0.08), p9.labs(y="Density")]
        )
    plot += [panels.axis("x", log), p9.labs(x=panels.logged(title, log))]
    caption += " Each curve is drawn to the same height." * levelled
    caption += helpers.off_axis(plotted).replace("off the axis", "beyond the curve’s ends")
    left, right = labels[peaks.argmin()], labels[peaks.argmax()]
    alt = f"Density curves, from {left} on the left to {right} on the right."
    return Figure(plot, caption + said, alt, 0.7 + 0.3 * max(len(labels), 4) if in_rows else 2.9)


@item("fig-mean-histograms", per_part=True, rates=True)
def mean_histograms(c: Context) -> Figure:
    """The posterior of each group's expected value."""
    groups, said = helpers.shown(c)
    plotted = on_axes(list(c.part.requested.expected[:, groups].T * c.per))
    caption = f"Posterior of the {helpers.target(c)}, by {c.nouns.group}."
    caption += helpers.off_axis(plotted) + said
    return panels.histograms(
        c, helpers.labels(c, groups), plotted, c.axis(helpers.target(c)), caption
    )


@item("fig-mean-densities", per_part=True, rates=True)
def mean_densities(c: Context) -> Figure:
    """The same posteriors on one axis."""
    draws = c.part.requested.expected[:, helpers.shown(c)[0]] * c.per
    caption = f"Posterior densities of the {helpers.target(c)}, on one axis."
    return _overlaid(c, draws, c.axis(helpers.target(c)), caption)


@item("fig-precision-histograms", per_part=True)
def precision_histograms(c: Context) -> Figure | None:
    """The posterior of each group's precision, on the data's scale."""
    groups, said = helpers.shown(c)
    if (draws := precisions(c.part.requested, groups)) is None:
        return None
    plotted = on_axes(list(draws.T))
    caption = f"Posterior of the precision, by {c.nouns.group}.{helpers.off_axis(plotted)}{said}"
    return panels.histograms(
        c, helpers.labels(c, groups), plotted, helpers.precision_axis(c), caption
    )


@item("fig-precision-densities", per_part=True)
def precision_densities(c: Context) -> Figure | None:
    """The same posteriors on one axis."""
    if (draws := precisions(c.part.requested, helpers.shown(c)[0])) is None:
        return None
    caption = (
        f"Posterior densities of the precision of {words.shorten(helpers.measure(c), 60)}, on one "
        "axis."
    )
    return _overlaid(c, draws, helpers.precision_axis(c), caption)

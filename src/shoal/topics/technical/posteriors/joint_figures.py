"""The joint posterior of each group's mean and precision."""

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.content.items import WIDTH
from shoal.explore.contours import regions
from shoal.explore.distributions import precisions
from shoal.explore.draws import AxisDraws, on_axes
from shoal.explore.shapes import spaced
from shoal.topics.common import panels
from shoal.topics.technical import helpers

_SHARES = (0.95, 0.8, 0.5, 0.2)
"""The shares of the draws that the contours hold."""
_DOTS = 1200
"""The most draws plotted for one group."""


def _contours(c: Context, label: str, x: AxisDraws, y: AxisDraws) -> p9.ggplot:
    inside = x.inside & y.inside
    u, v = x.values[inside], y.values[inside]
    some = spaced(len(u), _DOTS)
    outlines = [{"x": x.back(p[:, 0]), "y": y.back(p[:, 1])} for _, p in regions(u, v, _SHARES)]
    colour = panels.colours(c, [label])[0]
    return (
        p9.ggplot(pd.DataFrame({"x": x.back(u[some]), "y": y.back(v[some])}), p9.aes("x", "y"))
        + p9.geom_point(fill=c.style.ink, size=0.55, stroke=0, alpha=0.4)
        + p9.geom_polygon(
            p9.aes(group="place"),
            panels.stacked(outlines),
            fill=colour,
            color=colour,
            alpha=0.27,
            size=0.3,
        )
        + [panels.axis("x", x.log, 4), panels.axis("y", y.log, 5)]
        + p9.labs(
            title=words.shorten(label, 26),
            x=panels.logged(words.shorten(c.axis(helpers.target(c)), 28), x.log),
            y=panels.logged(helpers.precision_axis(c), y.log),
        )
        + p9.theme(text=p9.element_text(size=8), axis_text=p9.element_text(size=7.5))
        + p9.theme(plot_title=p9.element_text(size=9, weight="bold"))
    )


@item("fig-joint", per_part=True)
def joint(c: Context) -> Figure | None:
    """Filled highest-density contours over the draws, one plot for each group."""
    fit, (groups, said) = c.part.requested, helpers.shown(c)
    if (draws := precisions(fit, groups)) is None:
        return None
    labels = helpers.labels(c, groups)
    xs, ys = on_axes(list(fit.expected[:, groups].T)), on_axes(list(draws.T))
    plots = {label: _contours(c, label, x, y) for label, x, y in zip(labels, xs, ys, strict=True)}
    off = [int(np.sum(~(x.inside & y.inside))) for x, y in zip(xs, ys, strict=True)]
    caption = (
        f"Joint posterior of the {helpers.target(c)} and the precision. From the outside in, the "
        f"contours hold {words.listing(map(words.percent, _SHARES))} of the draws on the axes, of "
        f"which the dots are {'a sample' if len(fit) > _DOTS else 'all'}."
        f"{helpers.draws_off(off, len(fit)).replace('axis', 'axes')}{said}"
    )
    alt = f"Contours of mean against precision for {words.listing(labels, len(labels))}."
    width = WIDTH / (2 if len(groups) in (2, 4) else 3)
    return Figure(plots, caption, alt, height=min(width * 0.92, 2.5), width=width)

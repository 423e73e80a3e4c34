"""Slope charts: each group's observed figure joined to its pooled one."""

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Figure, item
from shoal.explore.draws import mode
from shoal.explore.rows import LINES
from shoal.topics.common import panels
from shoal.topics.common.axes import upright, wants_log
from shoal.topics.technical import helpers


def _slopes(c: Context, pooled: Array, name: str) -> Figure:
    groups, said = helpers.shown(c, LINES)
    labels, observed = helpers.labels(c, groups), helpers.observed(c)[groups] * c.per
    pooled = pooled * c.per
    height = max(3.0, 0.7 + 0.18 * len(groups))
    log = wants_log([observed, pooled], 200)
    both = np.log10([observed, pooled]) if log else np.array([observed, pooled])
    gap = np.ptp(both) * 0.15 / (height - 0.5)
    places = panels.spread_out(both[1], gap, both.min() - gap / 2, both.max() + gap / 2)
    table = pd.DataFrame(
        {"observed": observed, "pooled": pooled, "tag": 10**places if log else places}
    )
    table = table.assign(text=panels.unique_labels(labels, 36), colour=panels.colours(c, labels))
    room = 1.2 + 0.025 * max(map(len, table["text"]))
    plot = (
        p9.ggplot(table, p9.aes(color="colour"))
        + p9.geom_segment(
            p9.aes(0, "observed", xend=1, yend="pooled"), size=0.7 if len(groups) < 10 else 0.4
        )
        + p9.geom_segment(p9.aes(1, "pooled", xend=1.09, yend="tag"), color=c.style.muted, size=0.2)
        + p9.geom_point(p9.aes(0, "observed"), fill="white", size=2.2, stroke=0.6)
        + p9.geom_point(p9.aes(1, "pooled", fill="colour"), size=1.8)
        + p9.geom_text(p9.aes(1.1, "tag", label="text"), color=c.style.ink, size=8.5, ha="left")
        + p9.scale_x_continuous(
            breaks=[0, 1], labels=["Observed", words.capital(name)], limits=(-0.05, room)
        )
        + [p9.scale_color_identity(), p9.scale_fill_identity(), panels.axis("y", log)]
        + p9.labs(x="", y=upright(panels.logged(c.axis(helpers.target(c)), log), height))
        + p9.theme(
            panel_grid_major_y=p9.element_blank(), axis_line_y=p9.element_line(color=c.style.rule)
        )
    )
    caption = (
        f"Observed {helpers.target(c)} against the {name}. Lines cross where ranks swap.{said}"
    )
    alt = (
        f"Lines from observed figures between {words.number(observed.min())} and "
        f"{words.number(observed.max())} to pooled ones between {words.number(pooled.min())} and "
        f"{words.number(pooled.max())}."
    )
    return Figure(plot, caption, alt, height, width=5.4)


@item("fig-slopes-centre", per_part=True, rates=True)
def against_centre(c: Context) -> Figure:
    """Observed against the posterior mean, or the median where no mean exists."""
    fit = c.part.requested
    return _slopes(
        c, fit.estimate[helpers.shown(c, LINES)[0]], f"posterior {fit.likelihood.statistic}"
    )


@item("fig-slopes-map", per_part=True, rates=True)
def against_map(c: Context) -> Figure:
    """Observed against the peak of the posterior."""
    draws = c.part.requested.expected[:, helpers.shown(c, LINES)[0]]
    return _slopes(c, np.array([mode(column) for column in draws.T]), "MAP")

"""The funnel plot."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.analysis.funnel import COVERAGES
from shoal.content import Context, Figure, item, public_item
from shoal.topics.common import panels
from shoal.topics.common.axes import upright, wants_log
from shoal.topics.common.marks import marks
from shoal.topics.league.helpers import (
    compared,
    league_axis,
    league_of,
    league_per,
    printed_league,
    reference_name,
)

_HEIGHT = 3.2
_MARGIN = 1.25
"""The limits are drawn this factor beyond the smallest and the largest size."""
_RANKS = ("rank", "rank_lower", "rank_upper")
_STANDINGS = {"above": "^", "unclear": "o", "below": "v"}


@public_item("fig-league-funnel")
@item("fig-league-funnel", rates=True)
def funnel(c: Context) -> Figure | None:
    """Observed figures against size, with the limits within which chance would keep them."""
    if (league := league_of(c)) is None:
        return None
    rows, per = printed_league(c, league), league_per(c, league)
    rows = rows.dropna(subset=["adjusted", "effective_size"])
    if rows.empty:
        return None
    size, centre = rows.effective_size, league.reference * per
    grid = np.geomspace(size.min() / _MARGIN, size.max() * _MARGIN, 80)
    names = [f"{100 * coverage:g}% limits" for coverage in COVERAGES]
    limits = pd.concat(
        pd.DataFrame({"effective_size": grid, "adjusted": limit * per, "limits": name}).assign(
            line=f"{name} {side}"
        )
        for name, coverage in zip(names, COVERAGES, strict=True)
        for side, limit in enumerate(league.funnel.limits(grid, coverage))
    )
    # Set the axis by the points and the limits at the median size: small groups' are far wider.
    middle = league.funnel.limits(np.array([size.median() / _MARGIN]), COVERAGES[-1]) * per
    seen = np.append(rows.adjusted, middle)
    log, colours = wants_log(size, 10), [c.style.accent, c.style.muted, c.style.primary]
    legend: dict[str, Any] = {
        "name": " ",
        "limits": list(_STANDINGS),
        "labels": list(map(str.title, _STANDINGS)),
    }
    observed = "at the common mix" if league.standardised else "observed"
    observed = "adjusted" if league.long_run else observed
    volume = (c.spec.expected if league.to_expected else c.volume) or c.nouns.rows
    plot = (
        p9.ggplot(rows, p9.aes("effective_size", "adjusted"))
        + p9.geom_hline(yintercept=centre, color=c.style.ink, size=0.4)
        + p9.geom_line(
            p9.aes(group="line", linetype="limits"), limits, color=c.style.muted, size=0.45
        )
        + p9.geom_point(
            p9.aes(fill="standing", shape="standing"),
            size=2.6 if len(rows) < 150 else 1.4,
            stroke=0,
        )
        + p9.scale_fill_manual(colours, **legend)
        + p9.scale_shape_manual(list(_STANDINGS.values()), **legend)
        + p9.scale_linetype_manual(["dashed", "solid"], name="  ", limits=names)
        + [panels.axis("x", log), panels.axis("y", most=6)]
        + p9.coord_cartesian(ylim=(seen.min(), seen.max()))
        + p9.labs(
            x=panels.logged(f"Effective size ({volume})", log),
            y=upright(league_axis(c, league), _HEIGHT),
        )
        + p9.theme(legend_position="right")
    )
    texts = (
        f"{observed} {words.number(value)}; rank {rank:,} ({low:,} to {high:,})"
        for value, rank, low, high in rows[["adjusted", *_RANKS]].to_numpy(object)
    )
    group, reference = compared(c, league)[0], reference_name(c)
    moves = ["to the common mix"] * league.standardised
    moves += ["for good and bad periods"] * league.long_run
    adjusted = f", adjusted {' and '.join(moves)}," if moves else ""
    return Figure(
        plot,
        f"Each {group}’s observed figure{adjusted} against its size. The level line is the "
        f"{reference}, and the marks show the standings.",
        f"A funnel plot of each {group} about the {reference}, with limits that narrow with size.",
        height=_HEIGHT,
        marks=marks(rows.group, size, rows.adjusted, texts),
    )

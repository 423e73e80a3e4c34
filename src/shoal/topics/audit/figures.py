"""An audit's own figures."""

from typing import Any

import pandas as pd
import plotnine as p9

from shoal import words
from shoal.checks.holdout import PARETO_K
from shoal.content import Context, Figure, item
from shoal.topics.common.axes import interval_band, percent_ticks, upright
from shoal.topics.common.panels import axis
from shoal.topics.validation.shown import evidence

_POINTS = 3_000
"""About the most points in one plot. More would overlap, and slow the drawing."""


@item("fig-audit-funnel")
def funnel(c: Context) -> Figure | None:
    """The draws of a scale against one of the effects that it governs."""
    found = c.analysis.audit and c.analysis.audit.parameters.funnel
    if not found:
        return None
    draws = found.draws
    plot = (
        p9.ggplot(draws[:: 1 + len(draws) // _POINTS], p9.aes("effect", "scale"))
        + p9.geom_point(color=c.style.primary, alpha=0.3, size=0.9, stroke=0)
        + [axis("x"), axis("y", log=True, most=5)]
        + p9.labs(
            x=f"The first of {words.shorten(found.effects)}, less their average",
            y=f"{words.shorten(found.scale)} (log scale)",
        )
    )
    caption = f"The funnel in {found.scale}."
    if len(diverged := draws[draws["diverging"]]):
        plot += p9.geom_point(data=diverged, color=c.style.accent, shape="x", size=2.5)
        caption += " Crosses mark the draws that diverged."
    return Figure(plot, caption, f"Effects narrow as {found.scale} falls.", height=2.8)


@item("fig-audit-predictive")
def predictive(c: Context) -> Figure | None:
    """The observations' quantiles, against their 95% range over replicated data sets."""
    audit = c.analysis.audit
    if not audit or audit.quantiles.empty:
        return None
    labels: Any = percent_ticks
    plot = (
        p9.ggplot(audit.quantiles, p9.aes("share"))
        + interval_band(c)
        + p9.geom_line(p9.aes(y="middle"), color=c.style.primary)
        + p9.geom_point(p9.aes(y="observed"), color=c.style.accent, size=1.3)
        + [p9.scale_x_continuous(labels=labels), axis("y", most=5)]
        + p9.labs(x="Share of observations below", y=upright(str(audit.outcome), 2.8))
    )
    caption = (
        "Quantiles of the observations (points), and their median and 95% range over data sets "
        "simulated from the fit."
    )
    return Figure(plot, caption, "Observed and replicated quantiles.", height=2.8)


@item("fig-audit-pareto")
def pareto(c: Context) -> Figure | None:
    """Each row's Pareto k."""
    if not c.analysis.audit or (rows := evidence(c, "pareto-k", "rows")).empty:
        return None
    limit = PARETO_K.value(c.spec)
    shown = pd.concat([rows[:: 1 + len(rows) // _POINTS], rows[rows["pareto_k"] > limit]])
    plot = (
        p9.ggplot(shown.drop_duplicates("row"), p9.aes("row", "pareto_k.clip(upper=5)"))
        + p9.geom_hline(yintercept=limit, linetype="dashed", color=c.style.muted)
        + p9.geom_point(color=c.style.primary, size=1.3, alpha=0.7)
        + [axis("x", whole=True), axis("y", most=5)]
        + p9.labs(x="Row", y="Pareto k")
    )
    caption = "Pareto k of each row. Above the dashed line, its score is unreliable."
    caption += " Values stop at 5." * bool(rows["pareto_k"].max() > 5)
    return Figure(plot, caption, "Pareto k by row.", height=2.2)

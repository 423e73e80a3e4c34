"""Fitted survival curves against the Kaplan–Meier estimate, and increased limit factors."""

from typing import Any

import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.models.observations import TOTAL
from shoal.topics.common.axes import (
    interval_band,
    log_breaks,
    percent_ticks,
    reference_style,
    ticks,
)
from shoal.topics.common.phrases import in_units

_LOG: dict[str, Any] = {"breaks": log_breaks, "minor_breaks": []}


@item("fig-survival")
def survival(c: Context) -> Figure | None:
    """The fitted and observed survival curves, on log scales so that the tail can be seen."""
    if (found := c.analysis.limits) is None:
        return None
    labels = dict(enumerate(c.analysis.observations.labels)) | {TOTAL: f"All {c.nouns.groups}"}
    shown = list(dict.fromkeys(found.curves.group))
    steps = found.steps[found.steps.survival > 0]
    least = steps.survival.min() / 3 if len(steps) else 0.01

    def panelled(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(panel=pd.Categorical(frame.group, shown))

    across: dict[str, Any] = _LOG | ({"breaks": _few_breaks} if len(shown) > 1 else {})
    titles: Any = {str(at): words.shorten(labels[at]) for at in shown}.get
    curves = found.curves[found.curves.estimate >= least]
    curves = curves.assign(lower=curves.lower.clip(lower=least))
    plot = (
        p9.ggplot(panelled(curves), p9.aes("loss"))
        + interval_band(c)
        + p9.geom_line(p9.aes(y="estimate"), color=c.style.primary, size=0.7, linetype="dashed")
        + p9.geom_step(p9.aes(y="survival"), panelled(steps), color=c.style.ink, size=0.45)
        + p9.scale_x_log10(labels=ticks, **across)
        + p9.scale_y_log10(labels=percent_ticks, **_LOG)
        + p9.labs(
            x=f"{in_units(c, 'Ground-up loss')}, log scale", y="Share that is larger, log scale"
        )
    )
    which = ""
    if len(shown) > 1:
        plot += p9.facet_wrap("panel", ncol=3, labeller=titles)
        if len(shown) <= c.analysis.observations.n_groups:
            which = f" Shown: the {c.groups(len(shown) - 1)} with most {c.nouns.rows}."
    caption = (
        "The chance of a larger loss: the Kaplan–Meier estimate (steps), and the fitted curve with "
        f"its 95% interval (dashed line and band).{which}"
    )
    alt = "Survival curves on log scales, fitted against Kaplan–Meier."
    return Figure(plot, caption, alt, height=4.2 if len(shown) > 3 else 2.9)


def _few_breaks(limits: Any) -> list[float]:
    breaks = log_breaks(limits)
    return breaks[:: 1 + (len(breaks) - 1) // 3]


@item("fig-limit-factors")
def limit_factors(c: Context) -> Figure | None:
    """The increased limit factors of all groups together, for page one."""
    if (found := c.analysis.limits) is None:
        return None
    every = found.factors[found.factors.group == TOTAL]
    plot = (
        p9.ggplot(every, p9.aes("limit", "estimate"))
        + p9.geom_hline(yintercept=1, **reference_style(c))
        + interval_band(c)
        + p9.geom_line(color=c.style.primary, size=0.7)
        + p9.geom_point(color=c.style.primary, size=1.8)
        + p9.scale_x_log10(labels=ticks, **_LOG)
        + p9.labs(x=f"{in_units(c, 'Limit')}, log scale", y="Factor")
    )
    caption = (
        f"Increased limit factors over {words.exact(found.basic_limit)}, with their 95% interval."
    )
    alt = f"The factor rises from {every.estimate.min():.2f} to {every.estimate.max():.2f}."
    return Figure(plot, caption, alt, height=1.7)

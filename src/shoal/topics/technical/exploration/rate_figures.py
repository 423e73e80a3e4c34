"""Counts, proportions and values with known errors, before any pooling; and covariates."""

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.explore.noise import funnel, own_interval
from shoal.explore.rows import LINES, PANELS
from shoal.explore.shapes import spaced
from shoal.topics.common import panels
from shoal.topics.common.axes import group_markers, reference_style, subset, upright, wants_log
from shoal.topics.common.marks import marks
from shoal.topics.common.phrases import volume_noun
from shoal.topics.technical import helpers

_DOTS = 1500
"""The most points in one plot. More would overlap, and slow the drawing."""


@item("fig-observed", per_part=True, rates=True)
def observed(c: Context) -> Figure | None:
    """Each group's own figure, with the interval that its own data give."""
    rows, observations = helpers.explored(c), c.part.observations
    if rows.amounts:
        return None
    strata = rows.largest(2 * LINES)
    labels = [stratum.label for stratum in strata]
    mean, volume = np.array([(stratum.mean, stratum.volume) for stratum in strata]).T
    mean, lower, upper = c.per * np.array([mean, *own_interval(observations.kind, mean, volume)])
    log = wants_log([lower, upper])
    table = pd.DataFrame({"mean": mean, "lower": lower, "upper": upper, "y": -np.arange(len(mean))})
    plot = (
        p9.ggplot(table.assign(colour=panels.colours(c, labels)), p9.aes(y="y", color="colour"))
        + p9.geom_vline(xintercept=observations.moments.overall * c.per, **reference_style(c))
        + p9.geom_segment(p9.aes("lower", xend="upper", yend="y"), size=0.7)
        + p9.geom_point(p9.aes("mean"), fill="white", size=2.2, stroke=0.6)
        + [p9.scale_color_identity(), panels.axis("x", log), panels.lines(labels)]
        + p9.labs(x=panels.logged(c.axis(helpers.measure(c)), log), y="")
    )
    caption = (
        f"Observed {helpers.measure(c)} by {helpers.unit(c)}, with 95% confidence intervals from "
        "each one’s own data. The dashed line is the overall figure."
        f"{helpers.largest_only(c, len(strata))}"
    )
    alt = f"Intervals, lowest for {labels[mean.argmin()]} and highest for {labels[mean.argmax()]}."
    return Figure(plot, caption, alt, 0.9 + 0.17 * max(len(strata), 5))


@item("fig-funnel", per_part=True, rates=True)
def funnel_plot(c: Context) -> Figure | None:
    """Each group's figure against its volume, and the band that chance alone would fill."""
    observations = c.part.observations
    groups = observations.moments
    if helpers.explored(c).amounts or np.ptp(groups.weight[groups.seen]) == 0:
        return None
    chosen, said = subset(c, groups.weight[groups.seen], _DOTS, "size")
    chosen = groups.seen[chosen]
    volume, mean = groups.weight[chosen], groups.mean[chosen] * c.per
    log = wants_log(volume, 10)
    grid = np.geomspace(volume.min() / 1.1, volume.max() * 1.05, 100)
    lower, upper = c.per * np.array(funnel(observations.kind, groups.overall, grid))
    # The band grows without limit at small volumes, so clip it just beyond the points.
    margin = np.ptp(mean) / 4 or np.inf
    band = pd.DataFrame({"volume": grid, "lower": lower, "upper": upper})
    band[["lower", "upper"]] = band[["lower", "upper"]].clip(
        mean.min() - margin, mean.max() + margin
    )
    points = pd.DataFrame({"volume": volume, "mean": mean, "label": helpers.labels(c, chosen)})
    ribbon = p9.aes("volume", ymin="lower", ymax="upper")
    plain = p9.geom_point(fill=c.style.primary, size=2.4 if len(mean) < 100 else 1.2, stroke=0)
    size = (
        "Precision, 1 / SE²" if observations.kind == "known-se" else words.capital(volume_noun(c))
    )
    plot = (
        p9.ggplot(points, p9.aes("volume", "mean"))
        + p9.geom_ribbon(ribbon, band, inherit_aes=False, fill=c.style.muted, alpha=0.18)
        + p9.geom_hline(yintercept=groups.overall * c.per, **reference_style(c))
        + (group_markers(c, points) or plain)
        + [panels.axis("x", log), panels.axis("y", most=5)]
        + p9.labs(x=panels.logged(size, log), y=upright(c.axis(helpers.measure(c)), 2.8))
    )
    caption = (
        f"Observed {helpers.measure(c)} of each {c.nouns.group} against its size. If all were "
        f"alike, about 95% would lie in the band.{said}"
    )
    found = marks(points.label, volume, mean, (f"observed {words.number(m)}" for m in mean))
    return Figure(plot, caption, f"A funnel plot of {c.groups(len(chosen))}.", 2.8, marks=found)


@item("fig-covariate-scatter", per_part=True, rates=True)
def covariate_scatter(c: Context) -> Figure | None:
    """The rows against each numeric covariate."""
    rows, observations = helpers.explored(c), c.part.observations
    numeric = [(k, v) for k, v in observations.covariates.items() if isinstance(v, np.ndarray)]
    if not (numeric := numeric[:PANELS]):
        return None
    kept = np.flatnonzero(observations.y) if rows.skips_zeros else np.arange(len(observations))
    some = kept[spaced(len(kept), _DOTS)]
    scale = rows.scale if rows.amounts else c.part.requested.likelihood.scale
    colour = np.array(panels.colours(c, observations.labels))[observations.group[some]]
    y = scale.forward(observations.y[some]) * (1 if scale.log else c.per)
    tables = [
        {"x": np.log(v[some]) if k.log else v[some], "y": y, "colour": colour} for k, v in numeric
    ]
    names = [f"ln {key.column}" if key.log else key.column for key, _ in numeric]
    plot = (
        p9.ggplot(
            panels.stacked(tables, panels.panel_names(names)), p9.aes("x", "y", fill="colour")
        )
        + p9.geom_point(size=1.7 if len(some) < 500 else 1, stroke=0, alpha=0.7)
        + [p9.scale_fill_identity(), panels.axis("x", most=5), panels.axis("y", most=5)]
        + panels.facets(len(names))
        + p9.labs(x="Covariate", y=str(scale) if scale.log else c.axis(helpers.measure(c)))
    )
    caption = f"{words.capital(helpers.measure(c))} against {words.listing(names, PANELS)}."
    if len(some) < len(observations):
        caption += (
            f" Shown: {len(some):,} of the "
            f"{c.rows(len(observations))}{', none of them zero' * rows.skips_zeros}."
        )
    return Figure(plot, caption, f"A scatter plot. {caption}", panels.facet_height(len(names), 2))

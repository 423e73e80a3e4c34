"""Histograms of the priors and hyperpriors."""

import textwrap

import numpy as np
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.explore.distributions import group_priors, hyperprior
from shoal.explore.draws import on_axes, on_axis, quantiles
from shoal.models.priors import Prior
from shoal.topics.common import panels
from shoal.topics.technical import helpers

_CENTRES = ("mean", "slope")


@item("fig-prior-means", per_part=True)
def prior_means(c: Context) -> Figure:
    """Each group's prior mean, on the model's scale."""
    groups, said = helpers.shown(c)
    draws = group_priors(c.part.requested, tuple(groups)).location
    plotted, scale = [on_axis(column) for column in draws.T], helpers.model_scale(c)
    caption = f"Prior of the mean on {scale}, by {c.nouns.group}.{helpers.off_axis(plotted)}{said}"
    return panels.histograms(c, helpers.labels(c, groups), plotted, f"Mean, on {scale}", caption)


@item("fig-prior-precisions", per_part=True)
def prior_precisions(c: Context) -> Figure | None:
    """Each group's prior precision, on the model's scale."""
    groups, said = helpers.shown(c)
    if (draws := group_priors(c.part.requested, tuple(groups)).precision) is None:
        return None
    plotted = on_axes(list(draws.T))
    caption = (
        f"Prior of the precision, 1 / σ², by {c.nouns.group}.{helpers.off_axis(plotted)}{said}"
    )
    return panels.histograms(c, helpers.labels(c, groups), plotted, "Precision, 1 / σ²", caption)


def _hyperpriors(c: Context, priors: list[Prior]) -> Figure | None:
    """Histograms of the priors, with a bar beneath each for where its posterior lies."""
    if not priors:
        return None
    fit = c.part.requested
    plotted = [on_axis(hyperprior(fit, prior)) for prior in priors]
    bins = [f.bins(2 * panels.BINS // panels.across(len(priors))) for f in plotted]
    names = [
        textwrap.fill(words.capital(p.meaning), panels.LETTERS_ACROSS // panels.across(len(priors)))
        for p in priors
    ]
    bars = [{"left": e[:-1], "right": e[1:], "height": n / n.max()} for e, n in bins]
    found = [
        quantiles(fit.draws[p.name].reshape(len(fit), -1), [0.025, 0.5, 0.975]) for p in priors
    ]
    depths = [-0.07 - np.linspace(0, min(0.07 * (q.shape[1] - 1), 0.3), q.shape[1]) for q in found]
    marks = panels.stacked(
        [
            {"lower": q[0], "median": q[1], "upper": q[2], "y": y}
            for q, y in zip(found, depths, strict=True)
        ],
        names,
    )
    plot = (
        p9.ggplot(panels.stacked(bars, names))
        + p9.geom_rect(
            p9.aes(xmin="left", xmax="right", ymin=0, ymax="height"),
            fill=c.style.primary,
            color="white",
            size=0.15,
        )
        + p9.geom_segment(
            p9.aes("lower", "y", xend="upper", yend="y"), marks, color=c.style.accent, size=0.8
        )
        + p9.geom_point(p9.aes("median", "y"), marks, fill=c.style.accent, size=2.2, stroke=0)
        + panels.axis("x", most=9 // panels.across(len(priors)) + 1)
        + p9.scale_y_continuous(breaks=[], minor_breaks=[])
        + panels.facets(len(priors))
        + p9.labs(x="Value on the model’s scale", y="Density")
    )
    meanings = words.listing(prior.meaning for prior in priors)
    caption = (
        f"{words.agree(len(priors), 'Prior', 'Priors')} of {meanings}. Marked beneath: the "
        "posterior median and 95% "
        f"interval{' of each' * (len(marks) > 1)}.{helpers.off_axis(plotted)}"
    )
    return Figure(
        plot, caption, f"Histograms of draws of {meanings}.", panels.facet_height(len(priors), 1.6)
    )


@item("fig-hyperprior-centre", per_part=True)
def hyperprior_centre(c: Context) -> Figure | None:
    """The hyperpriors of the population's mean and slopes."""
    priors = c.part.requested.model.priors.values()
    return _hyperpriors(c, [prior for prior in priors if prior.name in _CENTRES])


@item("fig-hyperprior-spread", per_part=True)
def hyperprior_spread(c: Context) -> Figure | None:
    """The hyperpriors of the population's spread and shape."""
    priors = c.part.requested.model.priors.values()
    return _hyperpriors(c, [prior for prior in priors if prior.name not in _CENTRES])

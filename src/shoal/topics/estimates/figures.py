"""Observed against estimated, the caterpillar, and credibility against size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.topics.common.axes import (
    group_markers,
    log_breaks,
    reference_style,
    short_labels,
    subset,
    ticks,
    wants_log,
)
from shoal.topics.common.headline import ON_PAGE_ONE, extremes
from shoal.topics.common.marks import figures_of, marks, ranked_marks
from shoal.topics.common.rating import is_rated, leading_levels, level_names
from shoal.topics.common.units import printed, printed_levels

_NAMED, MOST_LEVELS = 65, 48
"""The most groups, and the most levels, whose labels fit down one page."""
_DRAWN = 400
"""The most groups in page one's scatter plot."""
_KINDS = {"observed": "Observed", "estimate": "Estimate"}


def _scale(axis: str, values: Any, ratio: float = 30, floor: float = 0) -> tuple[Any, str]:
    """An axis scale that suits the values, and `, log scale` for its title if it is one.

    Values below `floor` do not count toward a log scale: a few tiny ones would squeeze the rest.
    """
    if wants_log(values, 1) and wants_log(np.maximum(values, floor), ratio):
        return getattr(p9, f"scale_{axis}_log10")(breaks=log_breaks, labels=ticks), ", log scale"
    return getattr(p9, f"scale_{axis}_continuous")(labels=ticks), ""


def _points(c: Context, kinds: Sequence[str], size: float = 1.0) -> list[Any]:
    """Open circles for what was observed, filled ones for estimates, crosses for any set aside."""
    shared: dict[str, Any] = {"name": " ", "limits": list(kinds)}
    n = len(kinds)
    return [
        p9.geom_point(
            p9.aes(color="kind", fill="kind", size="kind", shape="kind"), stroke=0.6 * size
        ),
        p9.scale_color_manual([c.style.accent, c.style.primary, c.style.muted][:n], **shared),
        p9.scale_fill_manual(["white", c.style.primary, c.style.muted][:n], **shared),
        p9.scale_size_manual([3 * size, 1.5 * size, 2.2 * size][:n], **shared),
        p9.scale_shape_manual(["o", "o", "x"][:n], **shared),
        p9.theme(legend_position="top", legend_title=p9.element_blank()),
    ]


def ranked(c: Context, groups: pd.DataFrame, kinds: dict[str, str] = _KINDS) -> p9.ggplot:
    """Intervals from the bottom row up, with a mark for each of the `kinds` of figure."""
    groups = groups.assign(rank=np.arange(1, len(groups) + 1))
    points = groups.rename(columns=kinds).melt("rank", list(kinds.values()), "kind").dropna()
    scale, log = _scale("x", groups[[*kinds, "lower", "upper"]], floor=groups.lower.min())
    few = len(groups) <= _NAMED
    rows = p9.scale_y_continuous(
        breaks=list(groups["rank"]) if few else [],
        labels=short_labels(groups.group) if few else [],
        expand=(0.01, 0.6),
    )
    interval = p9.aes(x="lower", xend="upper", y="rank", yend="rank")
    across = "" if few else f"{words.capital(c.nouns.groups)}, in order of estimate"
    return (
        p9.ggplot(points, p9.aes("value", "rank"))
        + p9.geom_segment(
            interval, groups, color=c.style.primary, size=1.4 if few else 0.5, alpha=0.4
        )
        + _points(c, list(kinds.values()), 1 if few else 0.45)
        + [scale, rows, p9.labs(x=c.axis() + log, y=across)]
    )


def _placed(c: Context, rating: pd.DataFrame) -> pd.DataFrame:
    """The levels with a vertical `place` each, and a gap between factors."""
    gaps = (rating.factor != rating.factor.shift()).cumsum() * 0.7
    return printed_levels(c, rating).assign(place=-np.arange(len(rating)) - gaps)


def level_marks(c: Context, rating: pd.DataFrame) -> pd.DataFrame:
    """The marks of `level_plot`."""
    rating = _placed(c, rating)
    names, texts = level_names(rating), figures_of(rating, "relativity", "one_way")
    return pd.concat(
        marks(names, rating[x], rating.place, texts) for x in ("relativity", "one_way")
    )


def level_plot(c: Context, rating: pd.DataFrame) -> p9.ggplot:
    """One-way and indicated figures, with a gap between factors."""
    rating = _placed(c, rating)
    names = {"one_way": "One-way", "relativity": "Indicated"}
    points = rating.rename(columns=names).melt("place", list(names.values()), "kind").dropna()
    ratios = c.analysis.estimates.contrast == "ratio"
    scale, log = _scale("x", rating[["one_way", "lower", "upper"]], 8)
    log = f", per {c.base}" * (not ratios and c.per != 1) + log
    labels = short_labels(level_names(rating))
    interval = p9.aes(x="lower", xend="upper", yend="place")
    return (
        p9.ggplot(points, p9.aes("value", "place"))
        + p9.geom_vline(xintercept=int(ratios), **reference_style(c))
        + p9.geom_segment(interval, rating, color=c.style.primary, size=1.4, alpha=0.4)
        + _points(c, ("One-way", "Indicated"))
        + [scale, p9.scale_y_continuous(breaks=list(rating.place), labels=labels, expand=(0, 0.7))]
        + p9.labs(x=f"{'Ratio to' if ratios else 'Difference from'} the base level{log}", y="")
    )


@item("fig-summary", rates=True)
def summary(c: Context) -> Figure | None:
    """Raw against pooled: by name for a few groups, and against size for many."""
    if c.spec.catastrophe or c.spec.bounded:
        return None
    if len(c.spec.group) > 1:
        return _summary_of_levels(c)
    groups = printed(c, c.analysis.estimates.groups)
    alt = f"Observed and estimated {c.quantity} for {c.groups(len(groups))}."
    if len(groups) <= ON_PAGE_ONE:
        return _summary_by_name(c, groups, alt)
    return _summary_by_size(c, groups, alt)


def _summary_of_levels(c: Context) -> Figure:
    levels = leading_levels(c.analysis.estimates.rating)
    caption = "The same levels: one-way and indicated figures, with 95% intervals."
    plot = level_plot(c, levels) + p9.theme(legend_position="right")
    return Figure(
        plot,
        caption,
        caption,
        height=min(0.8 + 0.15 * len(levels), 5),
        marks=level_marks(c, levels),
    )


def _summary_by_name(c: Context, groups: pd.DataFrame, alt: str) -> Figure:
    aside = c.analysis.models[c.analysis.requested].groups.estimate
    groups = groups.assign(aside=aside * c.per)
    kinds = _KINDS | ({"aside": "Model set aside"} if c.replaced else {})
    ordered = groups.sort_values("estimate")
    plot = ranked(c, ordered, kinds) + p9.theme(legend_position="right")
    caption = f"Observed and estimated {c.quantity}, with 95% intervals."
    return Figure(
        plot,
        caption,
        alt,
        height=0.85 + 0.18 * len(groups),
        marks=ranked_marks(ordered, groups),
    )


def _summary_by_size(c: Context, groups: pd.DataFrame, alt: str) -> Figure:
    shown, said = subset(c, groups.volume.to_numpy(), _DRAWN, "size")
    title = c.volume_heading
    if np.ptp(groups.dropna(subset="observed").volume) == 0:  # All are of one size.
        groups, title = groups.assign(volume=groups.observed), "Observed"
    rest, groups = groups.drop(groups.index[shown]), groups.iloc[shown].dropna(subset="observed")
    texts = figures_of(groups)
    found = [marks(groups.group, groups.volume, groups[y], texts) for y in ("estimate", "observed")]
    if not rest.empty:
        found.append(marks(rest.group, rest.volume, rest.estimate))
    points = groups.melt("volume", ["observed", "estimate"], "kind")
    points["kind"] = points.kind.str.capitalize()
    x, x_log = _scale("x", groups.volume, 10)
    y, y_log = _scale("y", points.value, floor=groups.estimate.min())
    move = p9.aes(y="observed", xend="volume", yend="estimate")
    plot = (
        p9.ggplot(points, p9.aes("volume", "value"))
        + p9.geom_segment(move, groups, color=c.style.muted, size=0.25, alpha=0.6)
        + _points(c, list(_KINDS.values()), 0.5 if len(groups) > 30 else 0.8)
        + [x, y, p9.theme(legend_position="right")]
        + p9.labs(
            x=title + x_log,
            y=words.shorten(words.capital(c.quantity), 26)
            + f"\nper {words.exact(c.per)}" * (c.per != 1)
            + y_log.replace(", ", ",\n"),
        )
    )
    caption = f"How far pooling moves each {c.nouns.group} from its observed figure.{said}"
    return Figure(plot, caption, alt, height=2.3, marks=pd.concat(found))


@item("fig-caterpillar", rates=True)
def caterpillar(c: Context) -> Figure:
    """Every estimate and interval, in order."""
    groups = printed(c, c.analysis.estimates.groups)
    shown, said = subset(c, groups.estimate.to_numpy(), 150, "estimate")
    low, high = (row.group for row in extremes(groups, "estimate"))
    ordered = groups.iloc[shown].sort_values("estimate")
    new = {key: value * c.per for key, value in c.analysis.estimates.new_group.items()}
    # Show a new group's interval only if it is not so wide that it would squeeze the others.
    span = groups.upper.max() - groups.lower.min()
    fits = new["upper"] - new["lower"] < 2 * span or wants_log(
        groups[["observed", "lower", "upper"]]
    )
    if fits and len(ordered) < _NAMED and len(c.spec.group) == 1:
        ordered = pd.concat([pd.DataFrame([new]).assign(group=f"New {c.nouns.group}"), ordered])
    overall = c.analysis.observations.moments.overall * c.per
    line = p9.geom_vline(xintercept=overall, **reference_style(c))
    return Figure(
        ranked(c, ordered) + line,
        f"Estimates in order, with 95% intervals. The dashed line is the overall figure.{said}",
        f"Intervals for the {c.quantity}, rising from {low} to {high}.",
        height=min(1.4 + 0.17 * len(shown), 8.3) if len(shown) <= _NAMED else 5,
        marks=ranked_marks(ordered, groups),
    )


@item("fig-credibility", per_part=True)
def credibility(c: Context) -> Figure | None:
    """The weight on a group's own data, against how much of it there is."""
    weights, observations = c.part.recommended.credibility, c.part.observations
    if weights is None or np.ptp(observations.moments.weight) == 0:
        return None
    groups = pd.DataFrame({"size": observations.moments.weight, "factor": weights.factor})
    groups = groups.assign(label=observations.labels).iloc[observations.moments.seen]
    scale, log = _scale("x", groups["size"], 15)
    many = len(groups) > 200
    plot = (
        p9.ggplot(groups, p9.aes("size", "factor"))
        + p9.geom_point(
            color=c.style.primary, size=0.8 if many else 2, stroke=0, alpha=0.5 if many else 1
        )
        + [scale, p9.labs(x=c.volume_heading + log, y="Credibility")]
    )
    plot += group_markers(c, groups)
    texts = (f"credibility {words.number(z, places=3)}" for z in groups.factor)
    low, high = (words.number(end, places=2) for end in (groups.factor.min(), groups.factor.max()))
    return Figure(
        plot,
        f"Credibility against the size of each {c.nouns.group}.",
        f"Credibility from {low} to {high}, plotted against size.",
        height=2.6,
        marks=marks(groups.label, groups["size"], groups.factor, texts),
    )


@item("fig-relativities", rates=True)
def relativities(c: Context) -> Figure | None:
    """One-way and indicated figures by level. With one factor, `fig-caterpillar` shows them."""
    estimates = c.analysis.estimates
    if not is_rated(c) or len(c.spec.group) == 1:
        return None
    each = max(4, MOST_LEVELS // len(c.spec.group))
    rating = estimates.rating
    cut = len(rating) > MOST_LEVELS
    if cut:
        rating = rating[rating.groupby("factor").volume.rank("first", ascending=False) <= each]
    said = f" Shown: up to {each} levels of each factor, the largest." if cut else ""
    return Figure(
        level_plot(c, rating),
        f"One-way and indicated figures by level, with 95% intervals.{said}",
        f"Each level of {words.listing(c.spec.group)} against its base.",
        height=min(1.3 + 0.17 * len(rating), 7.6),
        marks=level_marks(c, rating),
    )

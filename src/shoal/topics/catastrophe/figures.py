"""Events over time, and exceedance curves."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.catastrophe.records import Study
from shoal.content import Context, Figure
from shoal.models.observations import TOTAL
from shoal.topics.catastrophe.helpers import key_loss_by_group, one_in, simulated, study_item
from shoal.topics.common.axes import interval_band, log_breaks, reference_style, short_labels, ticks
from shoal.topics.common.headline import leading_groups
from shoal.topics.common.phrases import in_units

_PANELS = {"occurrence": "Largest event of the year", "aggregate": "Total of the year"}
_PERIODS = (2, 5, 10, 25, 100, 500, 2500, 10_000)
"""The ticks of the return-period axis."""
_LINES = ("solid", "dashed", "dotted", "dashdot")
_GROUPS = 6
"""The most groups whose curves can be told apart on one plot."""
_PAGE_ONE_LINES = 15
"""The most lines of table and verdict that leave room for a figure on page one."""


def _axes(c: Context) -> list[Any]:
    plain: dict[str, Any] = {"labels": ticks, "minor_breaks": []}
    losses: dict[str, Any] = plain | {"breaks": log_breaks}
    return [
        p9.scale_x_log10(breaks=_PERIODS, **plain),
        p9.scale_y_log10(**losses),
        p9.labs(x="Return period (years), log scale", y=f"{in_units(c, 'Loss')}, log scale"),
    ]


def _panels(frame: pd.DataFrame) -> pd.DataFrame:
    """The points that a log scale can show, from a return period of two years."""
    shown = frame[(frame.loss > 0) & (frame.years >= 1.5)]
    return shown.assign(panel=pd.Categorical(shown.basis.map(_PANELS), list(_PANELS.values())))


@study_item("fig-events")
def events(c: Context, study: Study) -> Figure:
    """Each year's count, against the fitted rate."""
    history = study.history
    whole = p9.scale_y_continuous(
        breaks=lambda ends: _count_breaks(ends[1]), expand=(0, 0, 0.05, 0)
    )
    plot = (
        p9.ggplot(history, p9.aes("year"))
        + p9.geom_col(p9.aes(y="events"), fill=c.style.accent, alpha=0.55, width=0.8)
        + interval_band(c)
        + p9.geom_line(p9.aes(y="fitted"), color=c.style.primary, size=0.8)
        + p9.scale_x_continuous(
            breaks=[y for y in history.year if y % _tick_step(study.years) == 0]
        )
        + [whole, p9.labs(x="Year", y=f"{words.capital(c.nouns.events)} in the year")]
    )
    busiest = history.iloc[int(history.events.argmax())]
    return Figure(
        plot,
        f"{words.capital(c.nouns.events)} in each year (bars), and the fitted rate with its 95% "
        "interval (line and band).",
        f"Yearly counts from {study.first} to {study.last}, highest in {busiest.year:.0f} with "
        f"{busiest.events:.0f}.",
        height=2.4,
    )


def _tick_step(span: float) -> int:
    """The smallest round step that divides an axis into at most six."""
    return next(s for s in (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**9) if span / s <= 6)


def _count_breaks(top: float) -> list[int]:
    return list(range(0, int(top) + 1, _tick_step(top)))


def _tail_names(study: Study) -> dict[str, str]:
    """Each family's name in a legend, the leading one first."""
    return {
        name: words.capital(study.title(name)) + ("" if name in study.credible else " (ruled out)")
        for name in sorted(study.families.index, key=lambda name: name != study.leading)
    }


def _by_tail(c: Context) -> list[Any]:
    """A colour and a line type for each family."""
    return [
        p9.scale_color_manual([c.style.primary, c.style.ink, c.style.muted, c.style.accent]),
        p9.scale_linetype_manual(_LINES),
        p9.theme(legend_title=p9.element_blank()),
    ]


def curves(c: Context, study: Study, bases: Collection[str] = tuple(_PANELS)) -> p9.ggplot:
    """Each family's curves for all groups together."""
    names = _tail_names(study)
    lines = _panels(study.curves[(study.curves.group == TOTAL) & study.curves.basis.isin(bases)])
    lines["family"] = pd.Categorical(lines.family.map(names), list(names.values()))
    return (
        p9.ggplot(lines, p9.aes("years", "loss"))
        + p9.geom_vline(xintercept=study.years, color=c.style.muted, size=0.4)
        + p9.geom_line(p9.aes(color="family", linetype="family"), size=0.8)
        + _by_tail(c)
        + _axes(c)
    )


def _with_years(c: Context, study: Study, bases: list[str]) -> p9.ggplot:
    """The exceedance curves, with a point for each year observed."""
    years = (study.years + 1) / np.arange(study.years, 0, -1)
    observed = pd.concat(
        pd.DataFrame({"basis": basis, "years": years, "loss": np.sort(study.history[column])})
        for basis, column in (("occurrence", "largest"), ("aggregate", "loss"))
        if basis in bases
    )
    points = p9.geom_point(data=_panels(observed), color=c.style.accent, fill="white", size=1.5)
    return curves(c, study, bases) + points


def _alt_text(study: Study) -> str:
    """The alt text of an exceedance curve."""
    return (
        f"Loss against return period. The {one_in(study.key_period)} annual loss runs from "
        f"{simulated(study.key_losses.min())} to {simulated(study.key_losses.max())} by family."
    )


@study_item("fig-catastrophe-summary")
def summary(c: Context, study: Study) -> Figure | None:
    """Page one's curve, where the table and the verdict leave room for it."""
    # Each point in the verdict's box takes about two lines, and it gives at most four findings.
    points = min(4, len(c.doubts)) + bool(c.analysis.account.lost)
    if len(leading_groups(c)) + 2 * points > _PAGE_ONE_LINES:
        return None
    plot = _with_years(c, study, ["aggregate"]) + p9.labs(y="Annual loss,\nlog scale")
    caption = in_units(c, "The annual loss under each tail, and in the years observed")
    return Figure(plot + p9.theme(legend_position="right"), f"{caption}.", _alt_text(study), 1.7)


@study_item("fig-exceedance")
def exceedance(c: Context, study: Study) -> Figure:
    """Occurrence and aggregate curves."""
    return Figure(
        _with_years(c, study, list(_PANELS))
        + p9.facet_wrap("panel")
        + p9.theme(legend_position="top"),
        "Occurrence (left) and aggregate (right) exceedance curves under each tail. Circles are "
        f"the years observed; to the right of the vertical line, at {study.years:,} years, the "
        "curves are extrapolation.",
        _alt_text(study),
        height=3.5,
    )


@study_item("fig-group-exceedance")
def group_exceedance(c: Context, study: Study) -> Figure | None:
    """The curves of the groups with the largest losses at the key return period."""
    if c.spec.ungrouped:
        return None
    labels = c.analysis.observations.labels
    shown = np.argsort(key_loss_by_group(study), kind="stable")[::-1][:_GROUPS]
    curves = study.curves[(study.curves.family == study.leading) & study.curves.group.isin(shown)]
    curves = _panels(curves)
    order = [labels[group] for group in shown]
    curves["label"] = pd.Categorical([labels[group] for group in curves.group], order)
    distinct = len(set(c.colours.values())) > 1
    colours = [c.colours[label] for label in order] if distinct else list(c.style.series)
    legend: dict[str, Any] = {
        "limits": order,
        "labels": short_labels,
        "name": words.capital(c.nouns.group),
    }
    plot = (
        p9.ggplot(curves, p9.aes("years", "loss", color="label", linetype="label"))
        + p9.geom_line(size=0.7)
        + p9.scale_color_manual(colours, **legend)
        + p9.scale_linetype_manual(_LINES * 2, **legend)
        + p9.facet_wrap("panel")
        + _axes(c)
        + p9.theme(legend_position="right")
    )
    which = f"each {c.nouns.group}"
    if len(shown) < len(labels):
        which = f"the {c.groups(len(shown))} with the largest {one_in(study.key_period)} losses"
    return Figure(
        plot,
        f"Exceedance curves of {which}, under the {study.title()} tail.",
        f"Loss against return period by {c.nouns.group}; {order[0]} is the largest.",
        height=3.0,
    )


def _threshold_axis(c: Context) -> list[Any]:
    scale: dict[str, Any] = {"labels": ticks, "breaks": log_breaks, "minor_breaks": []}
    return [p9.scale_x_log10(**scale), p9.labs(x=f"{in_units(c, 'Threshold')}, log scale")]


@study_item("fig-mean-excess")
def mean_excess(c: Context, study: Study) -> Figure:
    """The mean excess over each threshold. On these linear axes a Pareto tail is straight."""
    names, table = _tail_names(study), study.mean_excess
    lines = table.melt("threshold", list(names), "family")
    lines["family"] = pd.Categorical(lines.family.map(names), list(names.values()))
    bars = p9.aes(ymin="np.maximum(observed - 1.96 * error, 0)", ymax="observed + 1.96 * error")
    top = 1.1 * (table.observed + 1.96 * table.error).max()
    plot = (
        p9.ggplot(table, p9.aes("threshold"))
        + p9.geom_linerange(bars, color=c.style.accent, alpha=0.4)
        + p9.geom_point(p9.aes(y="observed"), color=c.style.accent, fill="white", size=1.5)
        + p9.geom_line(p9.aes(y="value", color="family", linetype="family"), lines, size=0.8)
        + [*_by_tail(c), p9.coord_cartesian(ylim=(0, top)), p9.theme(legend_position="right")]
        + [p9.scale_x_continuous(labels=ticks), p9.scale_y_continuous(labels=ticks)]
        + p9.labs(x=in_units(c, "Threshold"), y="Mean excess")
    )
    caption = (
        "The mean excess over each threshold: observed, with rough 95% intervals (circles and "
        f"bars), and under each tail with losses limited to {words.exact(study.ceilings[1])}."
    )
    alt = (
        f"The observed mean excess goes from {words.number(table.observed.iloc[0])} to "
        f"{words.number(table.observed.iloc[-1])} as the threshold rises."
    )
    return Figure(plot, caption, alt, height=2.6)


@study_item("fig-stability")
def stability(c: Context, study: Study) -> Figure | None:
    """The shape of a generalised Pareto fitted above each threshold."""
    if len(table := study.stability) < 2:
        return None
    bars = p9.aes(ymin="shape - 1.96 * error", ymax="shape + 1.96 * error")
    plot = (
        p9.ggplot(table, p9.aes("threshold", "shape"))
        + p9.geom_hline(yintercept=[0, 1], **reference_style(c))
        + p9.geom_pointrange(bars, color=c.style.primary, size=0.5)
        + [*_threshold_axis(c), p9.labs(y="Shape")]
    )
    caption = (
        "The shape of a generalised Pareto fitted by maximum likelihood above each threshold, with "
        "95% intervals. Above 0 the tail is longer than an exponential’s; from 1 it has no mean."
    )
    alt = f"The shape lies between {table['shape'].min():.2f} and {table['shape'].max():.2f}."
    return Figure(plot, caption, alt, height=2.3)

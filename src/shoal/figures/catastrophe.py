"""Events over time, and exceedance curves."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.catastrophe.records import Study
from shoal.catastrophe.simulation import TOTAL
from shoal.catastrophe.tails.families import TAILS
from shoal.content import Context, Figure
from shoal.content.catastrophe import in_units, one_in, simulated, study_item
from shoal.content.headline import leading_groups
from shoal.figures.base import log_breaks, short_labels, ticks

_PANELS = {"occurrence": "Largest event of the year", "aggregate": "Total of the year"}
_PERIODS = (2, 5, 10, 25, 100, 500, 2500, 10_000)
_LINES = ("solid", "dashed", "dotted", "dashdot")
_GROUPS = 6
_PAGE_ONE_LINES = 15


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
    whole = p9.scale_y_continuous(breaks=lambda ends: _whole(ends[1]), expand=(0, 0, 0.05, 0))
    plot = (
        p9.ggplot(history, p9.aes("year"))
        + p9.geom_col(p9.aes(y="events"), fill=c.style.accent, alpha=0.55, width=0.8)
        + p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), fill=c.style.primary, alpha=0.2)
        + p9.geom_line(p9.aes(y="fitted"), color=c.style.primary, size=0.8)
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


def _whole(top: float) -> list[int]:
    step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**9) if top / s <= 6)
    return list(range(0, int(top) + 1, step))


def curves(c: Context, study: Study, bases: Collection[str] = tuple(_PANELS)) -> p9.ggplot:
    """Each family's curves for all groups together."""
    order = sorted(TAILS, key=lambda name: name != study.leading)
    names = {
        name: words.capital(TAILS[name].title) + ("" if name in study.credible else " (ruled out)")
        for name in order
    }
    lines = _panels(study.curves[(study.curves.group == TOTAL) & study.curves.basis.isin(bases)])
    lines["family"] = pd.Categorical(lines.family.map(names), list(names.values()))
    return (
        p9.ggplot(lines, p9.aes("years", "loss"))
        + p9.geom_vline(xintercept=study.years, color=c.style.muted, size=0.4)
        + p9.geom_line(p9.aes(color="family", linetype="family"), size=0.8)
        + p9.scale_color_manual([c.style.primary, c.style.ink, c.style.muted])
        + p9.scale_linetype_manual(_LINES)
        + _axes(c)
        + p9.theme(legend_title=p9.element_blank())
    )


def _with_years(c: Context, study: Study, bases: list[str]) -> p9.ggplot:
    """The curves, with the years observed."""
    years = (study.years + 1) / np.arange(study.years, 0, -1)
    observed = pd.concat(
        pd.DataFrame({"basis": basis, "years": years, "loss": np.sort(study.history[column])})
        for basis, column in (("occurrence", "largest"), ("aggregate", "loss"))
        if basis in bases
    )
    points = p9.geom_point(data=_panels(observed), color=c.style.accent, fill="white", size=1.5)
    return curves(c, study, bases) + points


def _range(study: Study) -> str:
    return (
        f"Loss against return period. The {one_in(study.key_period)} annual loss runs from "
        f"{simulated(study.key_losses.min())} to {simulated(study.key_losses.max())} by family."
    )


@study_item("fig-catastrophe-summary")
def summary(c: Context, study: Study) -> Figure | None:
    """Page one's curve, where the table and the verdict leave room for it."""
    analysis = c.analysis
    points = min(4, sum(f.status != "pass" for f in analysis.findings)) + bool(
        analysis.account.lost
    )
    if len(leading_groups(c)) + 2 * points > _PAGE_ONE_LINES:
        return None
    plot = _with_years(c, study, ["aggregate"]) + p9.labs(y="Annual loss,\nlog scale")
    caption = in_units(c, "The annual loss under each tail, and in the years observed")
    return Figure(plot + p9.theme(legend_position="right"), f"{caption}.", _range(study), 1.7)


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
        _range(study),
        height=3.5,
    )


@study_item("fig-group-exceedance")
def group_exceedance(c: Context, study: Study) -> Figure:
    """The curves of the groups with the largest losses at the key return period."""
    labels = c.analysis.sample.labels
    key = [study.at("aggregate", group=g).loss[study.key_period] for g in range(len(labels))]
    shown = np.argsort(key, kind="stable")[::-1][:_GROUPS]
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
        f"Exceedance curves of {which}, under the {TAILS[study.leading].title} tail.",
        f"Loss against return period by {c.nouns.group}; {order[0]} is the largest.",
        height=3.0,
    )

"""Chains, discrepancies, held-out ranks, drift, reliance and calibration."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.fitted import quantity_name
from shoal.content import Context, Figure, item
from shoal.models.fit import Fit
from shoal.topics.common.axes import percent_ticks, short_labels, upright
from shoal.topics.common.panels import axis
from shoal.topics.validation.shown import MODEL, evidence, findings, under

_QUANTITIES, _TRACED, _BINS = 2, 250, 20
"""For `fig-chains`: the quantities shown, about how many draws of each chain are traced, and the
bins of a rank plot."""
_GROUPS, _SCORE = 12, 8
"""For `fig-fit`: the most groups shown, and the normal score at which its axis stops."""
_POINTS = 2_000
"""For `fig-reliance`: about the most marks drawn."""


def _by_model(c: Context, stacked: pd.DataFrame) -> list[Any]:
    """The leading model in the primary colour, and one set aside in the accent, dashed."""
    names = list(dict.fromkeys(stacked[MODEL]))[::-1]
    shared: dict[str, Any] = {"name": " ", "limits": names}
    return [
        p9.scale_color_manual([c.style.primary, c.style.accent][: len(names)], **shared),
        p9.scale_linetype_manual(["solid", "dashed"][: len(names)], **shared),
        p9.scale_shape_manual(["o", "x"][: len(names)], **shared),
        p9.theme(legend_position="right" if len(names) > 1 else "none"),
    ]


def _in_percent() -> list[Any]:
    labels: Any = percent_ticks
    return [p9.scale_x_continuous(labels=labels), p9.scale_y_continuous(labels=labels)]


def _draws_of(fit: Fit, quantity: str, label: str) -> Array:
    for parameter in fit.parameters:
        if (parameter.name, parameter.label) == (quantity, label):
            return parameter.draws
    by_group = fit.expected if quantity == "expected" else fit.draws[quantity]
    return by_group[:, fit.observations.labels.index(label)]


def _traces(c: Context) -> dict[str, Array]:
    """The draws of the quantities that mixed least well, by name, each as (chains, draws)."""
    if c.analysis.audit:
        return c.analysis.audit.parameters.traces
    fit = c.part.requested
    worst = fit.diagnostics.fillna(0).nsmallest(_QUANTITIES, "ess_bulk")
    return {
        quantity_name(*named): fit.trace.by_chain(_draws_of(fit, *named))
        for named in zip(worst["quantity"], worst["label"], strict=True)
    }


@item("fig-chains", per_part=True)
def chains(c: Context) -> Figure | None:
    """Traces and rank plots of the quantities with the fewest effective draws."""
    from arviz_stats.base import array_stats

    frames = []
    for name, values in _traces(c).items():
        ranks = array_stats.compute_ranks(values.ravel()).reshape(values.shape) / values.size
        name = words.shorten(name, 36)
        for number, (chain, rank) in enumerate(zip(values, ranks, strict=True)):
            steps = np.arange(0, len(chain), max(len(chain) // _TRACED, 1))
            counts, edges = np.histogram(rank, _BINS, (0, 1))
            middle, share = 50 * (edges[1:] + edges[:-1]), counts * _BINS / len(rank)
            for panel, x, y in (
                ("by draw", steps + 1, chain[steps]),
                ("by rank, %", middle, share),
            ):
                columns = {"x": x, "y": y, "panel": f"{name}, {panel}", "chain": str(number + 1)}
                frames.append(pd.DataFrame(columns))
    if not frames:
        return None
    data = pd.concat(frames)
    data["panel"] = pd.Categorical(data["panel"], data["panel"].unique())
    # Invisible points at 0 and 2 centre each rank plot on 1.
    ranked = pd.DataFrame({"panel": data["panel"].unique()[1::2].repeat(2), "x": 50.0})
    ranked["y"] = [0, 2] * (len(ranked) // 2)
    palette = np.resize(c.style.series, data["chain"].nunique()).tolist()
    plot = (
        p9.ggplot(data, p9.aes("x", "y"))
        + p9.geom_line(p9.aes(color="chain"), size=0.35, alpha=0.8, show_legend=False)
        + p9.geom_blank(data=ranked)
        + p9.facet_wrap("panel", ncol=2, scales="free")
        + [axis("x", most=5), axis("y", most=4), p9.scale_color_manual(palette)]
        + p9.labs(x="Draw, or rank among all draws", y="Value, or share against an even one")
    )
    caption = (
        "Traces (left) and rank plots (right), one line per chain. Chains that agree overlap on "
        "the left and lie level at 1 on the right."
    )
    return Figure(plot, caption, f"Traces and ranks of {len(palette)} chains.", height=3.2)


@item("fig-fit", per_part=True)
def fit(c: Context) -> Figure | None:
    """Each group's discrepancies, against the limits that allow for their number."""
    found = evidence(c, "fit", "discrepancies")
    if found.empty:
        return None
    # With several factors, show the levels (`group` < 0) and not the many small cells.
    found = found[(found["label"] != "") & ((found["group"] < 0) == (len(c.spec.group) > 1))]
    if found.empty:
        return None
    furthest = found["score"].abs().groupby(found["label"]).max().sort_values(kind="stable")
    labels = list(furthest.index[-_GROUPS:])
    limits = found.groupby(MODEL)["limit"].max()
    limits = pd.concat([limits, -limits]).rename("limit").reset_index()
    data = found[found["label"].isin(labels)].assign(
        score=lambda rows: rows["score"].clip(-_SCORE, _SCORE),
        label=lambda rows: pd.Categorical(rows["label"], labels),
        statistic=lambda rows: rows["statistic"].str.capitalize(),
    )
    kinds = sorted(data["statistic"].unique())
    plot = (
        p9.ggplot(data, p9.aes("score", "label", color="statistic", shape="statistic"))
        + p9.geom_vline(p9.aes(xintercept="limit"), limits, linetype="dashed", color=c.style.muted)
        + p9.geom_point(size=2.2, alpha=0.85)
        + p9.scale_color_manual(list(c.style.series[: len(kinds)]), name=" ")
        + p9.scale_shape_manual(["o", "s", "^", "D"][: len(kinds)], name=" ")
        + [axis("x", most=5), p9.scale_y_discrete(labels=short_labels)]
        + p9.labs(x="Normal score: below or above what the model expects", y="")
        + p9.theme(legend_position="right")
    )
    if two := found[MODEL].nunique() > 1:
        plot += p9.facet_wrap(MODEL)
    caption = (
        f"How each {'level' if len(c.spec.group) > 1 else c.nouns.group} departs from the "
        f"model{'s' * two}. A mark beyond a dashed line is beyond chance."
    )
    if len(furthest) > _GROUPS:
        caption += f" Shown: the {_GROUPS} furthest of {len(furthest):,}."
    if found["score"].abs().max() > _SCORE - 0.1:
        caption += f" Scores stop at {_SCORE}."
    shown = words.count(len(labels), "level") if len(c.spec.group) > 1 else c.groups(len(labels))
    alt = f"Discrepancy scores of {shown}."
    return Figure(plot, caption, alt, height=1.0 + 0.2 * max(len(labels), 4))


@item("fig-loo-pit", per_part=True)
def loo_pit(c: Context) -> Figure | None:
    """The held-out rows' predictive probabilities, against an even spread."""
    rows = evidence(c, "loo", "rows")
    if "pit" not in rows:
        return None
    rows, grid = rows.dropna(subset="pit"), np.linspace(0, 1, 101)
    data = pd.concat(
        pd.DataFrame({MODEL: name, "p": grid, "gap": stats.ecdf(own).cdf.evaluate(grid) - grid})
        for name, own in rows.groupby(MODEL, sort=False)["pit"]
    )
    level = next(iter(findings(c, "loo").values())).thresholds["significance"]
    # The critical value of the Kolmogorov–Smirnov test.
    limit = stats.kstwo.isf(level, len(rows) // rows[MODEL].nunique())
    plot = (
        p9.ggplot(data, p9.aes("p", "gap", color=MODEL, linetype=MODEL))
        + p9.geom_hline(yintercept=[-limit, limit], linetype="dotted", color=c.style.muted)
        + p9.geom_line(size=0.7)
        + _in_percent()
        + _by_model(c, data)
        + p9.labs(x="Predicted chance of a smaller value", y="Actual share less predicted")
    )
    caption = (
        f"Calibration of held-out {c.nouns.rows} (LOO-PIT){under(c, rows)}. A sound model stays "
        "between the dotted lines."
    )
    return Figure(plot, caption, "Actual less predicted share of smaller values.", height=2.3)


@item("fig-drift", per_part=True)
def drift(c: Context) -> Figure | None:
    """Actual and expected, period by period."""
    found = evidence(c, "drift", "periods")
    if found.empty:
        return None
    found = found[found[MODEL] == found[MODEL].iloc[-1]]
    plot = (
        p9.ggplot(found, p9.aes("time"))
        + p9.geom_line(p9.aes(y="expected"), color=c.style.primary, size=0.8)
        + p9.geom_line(p9.aes(y="trend"), color=c.style.accent, linetype="dashed")
        + p9.geom_point(p9.aes(y="actual"), color=c.style.accent, fill="white", size=2)
        + [p9.scale_x_continuous(labels=lambda times: [f"{t:g}" for t in times]), axis("y", most=5)]
        + p9.labs(x=c.spec.time, y=upright(c.axis(), 2.5))
    )
    caption = (
        "Each period’s actual average (circles), what the model expects of it (solid), and that "
        "plus the drift (dashed)."
    )
    return Figure(plot, caption, f"Actual and expected {c.quantity} over time.", height=2.5)


@item("fig-reliance", per_part=True)
def reliance(c: Context) -> Figure | None:
    """Each estimate's weight on its own data, from complete pooling to none."""
    found = evidence(c, "reliance", "weights")
    if found.empty:
        return None
    found = found.sort_values("weight").iloc[:: 1 + len(found) // _POINTS].sort_index()
    several = len(c.spec.group) > 1
    by = ["factor"] if several else []
    if not several or found[MODEL].nunique() > 1:
        by.append(MODEL)
    found = found.assign(line=[", ".join(names) for names in found[by].itertuples(index=False)])
    found["line"] = pd.Categorical(found["line"], found["line"].unique()[::-1])
    labels = ["0%\nComplete pooling", "25%", "50%", "75%", "100%\nNo pooling"]
    plot = (
        p9.ggplot(found, p9.aes("weight", "line"))
        + p9.geom_point(shape="|", size=5, stroke=0.8, alpha=0.6, color=c.style.primary)
        + p9.scale_x_continuous(breaks=[0, 0.25, 0.5, 0.75, 1], labels=labels, expand=(0.06, 0))
        + [p9.expand_limits(x=(0, 1)), p9.scale_y_discrete(labels=short_labels)]
        + p9.labs(x="Weight on own data", y="")
    )
    caption = (
        f"The continuum of pooling, with one mark per {'level' if several else c.nouns.group}."
    )
    alt = f"Weights on own data, from {words.percent(found['weight'].min())} upward."
    return Figure(plot, caption, alt, height=0.9 + 0.3 * found["line"].nunique())


@item("fig-calibration", per_part=True)
def calibration(c: Context) -> Figure | None:
    """Where the true values rank among the posterior draws."""
    ranks = evidence(c, "calibration", "ranks")
    if ranks.empty:
        return None
    plot = (
        p9.ggplot(ranks, p9.aes("rank", "share", color=MODEL, linetype=MODEL))
        + p9.geom_hline(yintercept=ranks["share"].mean(), linetype="dotted", color=c.style.muted)
        + p9.geom_step(direction="mid", size=0.7)
        + _in_percent()
        + [*_by_model(c, ranks), p9.expand_limits(y=0)]
        + p9.labs(x="Rank of the true value among the draws", y="Share of estimates")
    )
    caption = f"Simulation-based calibration{under(c, ranks)}. The dotted line is an even spread."
    return Figure(plot, caption, "Histogram of the ranks of true values.", height=2.3)

"""The held-out rows against what the model expected of them."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.topics.common import panels
from shoal.topics.common.axes import percent_ticks, upright
from shoal.topics.common.phrases import volume_noun
from shoal.topics.holdout.prose import detail

_NAMES = {"model": "This model", "glm": "Plain GLM", "tariff": "Current tariff"}
_LINES = ("solid", "dashed", "dotted")
_VARIABLES, _CLASSES = 12, 12
"""The most variables in one figure, and the most classes of each."""


@item("fig-lorenz")
def lorenz(c: Context) -> Figure | None:
    """Lorenz curves. The further one lies below the diagonal, the better it orders the rows."""
    if not (found := detail(c)) or found.lorenz.empty or len(found.lift) < 2:
        return None
    assert c.analysis.holdout
    gini = c.analysis.holdout.scores[0].table["gini"]
    names = {
        name: f"{_NAMES[name]} (Gini {words.number(gini[name], places=3)})"
        for name in found.lorenz.columns[1:]
    }
    curves = found.lorenz.rename(columns=names).melt("volume")
    shared: dict[str, Any] = {"name": " ", "limits": list(names.values())}
    shares: dict[str, Any] = {"labels": percent_ticks, "minor_breaks": []}
    colours = [c.style.primary, c.style.accent, c.style.ink]
    plot = (
        p9.ggplot(curves, p9.aes("volume", "value", color="variable", linetype="variable"))
        + p9.geom_abline(color=c.style.muted, size=0.3)
        + p9.geom_line(size=0.8)
        + p9.scale_color_manual(colours[: len(names)], **shared)
        + p9.scale_linetype_manual(_LINES[: len(names)], **shared)
        + [p9.scale_x_continuous(**shares), p9.scale_y_continuous(**shares)]
        + p9.labs(
            x=f"Share of {volume_noun(c)}, from the lowest prediction up",
            y="Share of the actual total",
        )
        + p9.theme(legend_position="right")
    )
    caption = f"Lorenz curves of the held-out {c.nouns.rows}. The diagonal is the null model’s."
    return Figure(plot, caption, f"Curves for {words.listing(names.values())}.", 3.2)


def _rates(c: Context, bands: pd.DataFrame, per: Any) -> pd.DataFrame:
    """The totals divided by `per`, with the `lower` and `upper` ends of their chance range."""
    rates = bands.assign(**{k: bands[k] / per for k in ("actual", "expected", "margin")})
    floor = 0 if c.analysis.estimates.contrast == "ratio" else None
    lower = (rates["expected"] - rates["margin"]).clip(lower=floor)
    return rates.assign(lower=lower, upper=rates["expected"] + rates["margin"])


def _chart(c: Context, rates: pd.DataFrame, x: str, size: float = 2.2) -> p9.ggplot:
    """The actual figures as rings, over the model's figures and their chance ranges."""
    shared: dict[str, Any] = {"name": " ", "limits": ["This model", "Actual"]}
    points = pd.concat(
        [
            rates.assign(y=rates["expected"], what="This model"),
            rates.assign(y=rates["actual"], what="Actual"),
        ]
    )
    return (
        p9.ggplot(rates, p9.aes(x))
        + p9.geom_linerange(
            p9.aes(ymin="lower", ymax="upper"), color=c.style.primary, alpha=0.25, size=size
        )
        + p9.geom_point(p9.aes(y="y", color="what", fill="what", size="what"), points, stroke=0.7)
        + p9.scale_color_manual([c.style.primary, c.style.accent], **shared)
        + p9.scale_fill_manual([c.style.primary, "#ffffff00"], **shared)
        + p9.scale_size_manual([0.7 * size, 1.5 * size], **shared)
    )


_BARS = "A bar is the range in which chance would leave the actual figure about 19 times in 20."


@item("fig-lift", rates=True)
def lift(c: Context) -> Figure | None:
    """Actual and expected, by tenths of the volume in order of the model's estimate."""
    if not (found := detail(c)) or len(bands := found.lift) < 2:
        return None
    plot = (
        _chart(c, _rates(c, bands, bands["volume"] / c.per), "band")
        + p9.scale_x_continuous(breaks=list(bands["band"]), minor_breaks=[])
        + panels.axis("y")
        + p9.labs(x="Band, from the lowest estimates to the highest", y=upright(c.axis(), 3))
    )
    caption = f"Lift on the held-out {c.nouns.rows}."
    return Figure(plot, f"{caption} {_BARS}", f"{caption} Actual and expected, by band.", 3)


@item("fig-double-lift")
def double_lift(c: Context) -> Figure | None:
    """Actual against the model and the tariff, in bands ordered by how far those two disagree."""
    if not (found := detail(c)) or len(bands := found.double_lift) < 2:
        return None
    plot = (
        _chart(c, _rates(c, bands, bands["tariff"]), "band")
        + p9.geom_hline(yintercept=1, color=c.style.ink, linetype="dashed", size=0.4)
        + p9.scale_x_continuous(breaks=list(bands["band"]), minor_breaks=[])
        + panels.axis("y")
        + p9.labs(x="Band, in order of the estimate over the tariff", y="Ratio to the tariff")
    )
    caption = f"Double lift on the held-out {c.nouns.rows}. The dashed line is the current tariff."
    return Figure(plot, f"{caption} {_BARS}", f"{caption} Actual and expected, by band.", 3)


@item("fig-holdout-variables", rates=True)
def by_variable(c: Context) -> Figure | None:
    """A panel for each variable, with its largest classes."""
    if not (found := detail(c)) or len(every := found.by_variable) < 2:
        return None
    names = list(every["variable"].unique()[:_VARIABLES])
    rank = every.groupby("variable")["volume"].rank(method="first", ascending=False)
    shown = every[(rank <= _CLASSES) & every["variable"].isin(names)]
    rates = _rates(c, shown, shown["volume"] / c.per)
    titles = dict(zip(names, panels.unique_labels(names, 24), strict=True))
    rates["panel"] = pd.Categorical(rates["variable"].map(titles), list(titles.values()))
    # Two variables may share a label, so each class has a key of its own.
    rates["key"] = pd.Categorical(keys := rates.index.astype(str), keys[::-1])
    labels = dict(zip(keys, (words.shorten(label, 16) for label in rates["level"]), strict=True))
    across = 2 if len(names) == 4 else min(len(names), 3)
    plot = (
        _chart(c, rates, "key", 1.6)
        + p9.scale_x_discrete(labels=lambda keys: [labels[key] for key in keys])
        + panels.axis("y", most=4)
        + p9.coord_flip()
        + p9.facet_wrap("panel", ncol=across, scales="free")
        + p9.labs(x="", y=c.axis())
        + p9.theme(panel_spacing_x=0.02, panel_spacing_y=0.02, axis_text=p9.element_text(size=8))
    )
    caption = f"Actual against expected on the held-out {c.nouns.rows}, by variable. {_BARS}"
    if (rank > _CLASSES).any():
        caption += f" Shown: each variable’s largest {_CLASSES} classes."
    if (total := every["variable"].nunique()) > len(names):
        caption += f" Shown: the first {len(names)} of {total} variables."
    row = 0.5 + 0.115 * shown["variable"].value_counts().max()
    alt = f"Actual and expected {c.quantity} in the classes of {words.listing(names, _VARIABLES)}."
    return Figure(plot, caption, alt, 0.9 + row * int(np.ceil(len(names) / across)))

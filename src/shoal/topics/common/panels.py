"""Axes, panels and labels for plots whose data were binned beforehand.

A panel's cost in plotnine is mostly its ticks, so each has few, and no minor ones.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.ticker import MaxNLocator
from scipy.optimize import isotonic_regression

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Figure
from shoal.explore.draws import AxisDraws
from shoal.topics.common.axes import ticks

BINS = 30
"""The bins of a histogram."""
LETTERS_ACROSS = 92
"""How many letters of panel titles fit across the page."""
_EDGE = 0.03
"""No tick lies this near the end of an axis, where its label would meet the next panel's."""


def _breaks(low: float, high: float, log: bool, most: int, whole: bool) -> list[float]:
    """About `most` round ticks between `low` and `high`; whole numbers, if `whole`."""
    if log and high > 6 * low:
        margin = (high / low) ** _EDGE
        powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
        for steps in ((1, 2, 5), (1, 3), (1,)):
            every = (step * 10.0**power for power in powers for step in steps)
            found = [value for value in every if low * margin <= value <= high / margin]
            if len(found) <= most:
                return found
        stride = math.ceil(len(found) / most)
        return [value for value in found if round(np.log10(value)) % stride == 0]
    margin = 0 if whole else _EDGE * (high - low)
    for n in range(most, 4 * most):
        values = MaxNLocator(n, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
        found = [value for value in values if low + margin <= value <= high - margin]
        if len(found) > 1:
            break
    crowded = most < 6 and len(found) > 2 and sum(map(len, _ticks(found))) > 5 * most
    return found[::2] if crowded else found


def _ticks(breaks: Sequence[float], least: float = 0.001) -> list[str]:
    """As `ticks`, but all in powers of ten if any is too small or large to write out."""
    plain = ticks(breaks)
    if all(t == "0" or least <= abs(b) < 1e15 for t, b in zip(plain, breaks, strict=True)):
        return plain
    parts = (f"{value:.5e}".split("e") for value in breaks)
    short = (f"{float(digits):g}e{int(power)}".replace("-", "−") for digits, power in parts)
    return [t if t in ("0", "1") else other for t, other in zip(plain, short, strict=True)]


def axis(which: str, log: bool = False, most: int = 7, whole: bool = False, **options: Any) -> Any:
    """A scale for `x` or `y` with about `most` ticks, at whole numbers if `whole`."""
    scale = getattr(p9, f"scale_{which}_{'log10' if log else 'continuous'}")
    return scale(
        breaks=lambda ends: _breaks(ends[0], ends[1], log, most, whole),
        labels=lambda breaks: _ticks(breaks, 0.001 if most < 6 else 0.0001),
        minor_breaks=[],
        **options,
    )


def heights(top: float = 0.04) -> Any:
    """A vertical scale from zero with no ticks, for densities, where only the shape matters."""
    return p9.scale_y_continuous(breaks=[], minor_breaks=[], expand=(0, 0, top, 0))


def lines(labels: Sequence[str], margin: float = 0.4) -> Any:
    """A vertical scale with the first label at 0, the second at −1, and so on."""
    places = [-place for place in range(len(labels))]
    return p9.scale_y_continuous(
        breaks=places, labels=unique_labels(labels, 28), minor_breaks=[], expand=(0, margin)
    )


def logged(title: str, log: bool) -> str:
    """An axis title that says if the axis is logarithmic."""
    return f"{title}, log scale" if log else title


def unique_labels(labels: Sequence[str], width: int) -> list[str]:
    """Shortened labels, numbered if shortening makes two alike."""
    short = [words.shorten(label, width) for label in labels]
    return [
        text if short.count(text) == 1 else f"{text} ({short[: place + 1].count(text)})"
        for place, text in enumerate(short)
    ]


def colours(c: Context, labels: Sequence[str]) -> list[str]:
    """Each group's colour; the primary one for anything that is not a group."""
    return [c.colours.get(label, c.style.primary) for label in labels]


def stacked(tables: Sequence[dict[str, Any]], names: Sequence[str] = ()) -> pd.DataFrame:
    """One frame from a set of columns per group; `panel` holds the names, in order."""
    frames = [pd.DataFrame(columns).assign(place=place) for place, columns in enumerate(tables)]
    frame = pd.concat(frames, ignore_index=True)
    if names:
        frame["panel"] = pd.Categorical.from_codes(frame["place"], pd.Index(names))
    return frame


def across(n: int) -> int:
    """How many of `n` panels stand in a row."""
    return n if n <= 3 else 2 if n == 4 else 3 if n <= 6 else 4


def panel_names(labels: Sequence[str]) -> list[str]:
    """Labels that fit their panels."""
    return unique_labels(labels, LETTERS_ACROSS // across(len(labels)))


def facets(n: int) -> list[Any]:
    """Panels with axes of their own."""
    wrap = p9.facet_wrap("panel", ncol=across(n), scales="free")
    return [
        wrap,
        p9.theme(panel_spacing_x=0.025, panel_spacing_y=0.02, axis_text=p9.element_text(size=8)),
    ]


def facet_height(n: int, row: float = 1.4) -> float:
    """The height, in inches, of a figure of `n` panels."""
    return 0.5 + row * math.ceil(n / across(n))


def bars(c: Context, labels: Sequence[str], bins: Sequence[tuple[Array, Array]]) -> p9.ggplot:
    """A histogram per label, from its edges and counts."""
    tables = [
        {"left": edges[:-1], "right": edges[1:], "count": counts, "colour": colour}
        for (edges, counts), colour in zip(bins, colours(c, labels), strict=True)
    ]
    shape = p9.aes(xmin="left", xmax="right", ymin=0, ymax="count", fill="colour")
    return (
        p9.ggplot(stacked(tables, panel_names(labels)))
        + p9.geom_rect(shape, color="white", size=0.15)
        + p9.scale_fill_identity()
        + facets(len(labels))
    )


def histograms(
    c: Context, labels: Sequence[str], plotted: Sequence[AxisDraws], title: str, caption: str
) -> Figure:
    """A histogram of each set of draws."""
    log = plotted[0].log
    plot = (
        bars(c, labels, [f.bins(BINS) for f in plotted])
        + axis("x", log, 4)
        + heights()
        + p9.labs(x=logged(title, log), y="Density")
    )
    alt = f"Histograms for {words.listing(labels, len(labels))}. The horizontal axis is: {title}."
    return Figure(plot, caption, alt, facet_height(len(labels), 1.25))


def spread_out(places: Array, sizes: Array | float, low: float, high: float) -> Array:
    """Positions for labels of these sizes, so that none overlaps and all lie in `low` to `high`.

    Isotonic regression moves them the least, in squared distance, and keeps their order.
    """
    order = np.argsort(places, kind="stable")
    sizes = np.broadcast_to(sizes, len(places))[order]
    steps, moved = sizes.cumsum() - sizes / 2, np.empty(len(places))
    moved[order] = (
        isotonic_regression(places[order] - steps).x.clip(low, high - sizes.sum()) + steps
    )
    return moved

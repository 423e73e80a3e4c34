"""Axis labels and breaks, shared plot layers, and the choice of groups to draw."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from numpy.typing import ArrayLike

from shoal import words
from shoal.arrays import Array
from shoal.content import Context
from shoal.explore.shapes import spaced

_SUFFIXES = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"))
_LETTERS_AN_INCH = 13
"""About how many letters of an axis title fit in an inch."""


def ticks(breaks: Iterable[Any]) -> list[str]:
    """Axis labels with separators and no padding: `labels=ticks`."""

    def tick(value: float) -> str:
        for size, suffix in _SUFFIXES:
            if size <= abs(value) < 1e15:
                return words.exact(value / size) + suffix
        return words.exact(value)

    values = list(breaks)
    # A break that should be zero can come out as a tiny rounding error.
    noise = 1e-12 * max(map(abs, values), default=0) if min(values, default=0) <= 0 else 0
    return [tick(value if abs(value) > noise else 0) for value in values]


def log_breaks(limits: Sequence[float]) -> list[float]:
    """Round numbers for a log axis, as many as fit: `breaks=log_breaks`."""
    low, high = np.log10(limits)
    span = high - low
    steps = (1, 1.5, 2, 3, 5, 7) if span < 1 else (1, 2, 5) if span < 2.4 else (1,)
    powers = range(int(np.floor(low)), int(np.ceil(high)) + 1, int(span // 7) + 1)
    every = (step * 10.0**power for power in powers for step in steps)
    return [value for value in every if limits[0] <= value <= limits[1]]


def percent_ticks(breaks: Iterable[Any]) -> list[str]:
    """Axis labels for shares."""
    return [f"{words.exact(round(100 * value, 8))}%" for value in breaks]


def short_labels(labels: Iterable[object]) -> list[str]:
    """Labels that fit an axis or a legend: `labels=short_labels`."""
    return [words.shorten(str(label)) for label in labels]


def wants_log(values: ArrayLike, ratio: float = 30) -> bool:
    """Whether these values are all positive and too far apart for a linear axis."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    return bool(finite.size and finite.min() > 0 and finite.max() > ratio * finite.min())


def group_markers(c: Context, groups: pd.DataFrame) -> list[Any]:
    """Layers that give each `label` its own colour and shape; none if the palette is too small."""
    if len(c.colours) > len(c.style.series):
        return []
    shared: dict[str, Any] = {"name": " ", "limits": list(c.colours), "labels": short_labels}
    return [
        p9.geom_point(p9.aes(color="label", shape="label"), groups, size=3.2, stroke=0.4),
        p9.scale_color_manual(list(c.colours.values()), **shared),
        p9.scale_shape_discrete(**shared),
        p9.theme(legend_position="right"),
    ]


def reference_style(c: Context) -> dict[str, Any]:
    """The look of a line to compare with: `p9.geom_hline(yintercept=1, **reference_style(c))`."""
    return {"color": c.style.muted, "linetype": "dashed", "size": 0.4}


def interval_band(c: Context) -> p9.geom_ribbon:
    """A pale band between the columns `lower` and `upper`."""
    return p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), fill=c.style.primary, alpha=0.2)


def upright(title: str, height: float) -> str:
    """A vertical axis's title, wrapped to fit a figure of this height."""
    width = int(_LETTERS_AN_INCH * height)
    parts = [title] if len(title) <= width else title.replace(" (", "\n(", 1).split("\n")
    return "\n".join(textwrap.fill(part, width) for part in parts)


def subset(c: Context, order: Sequence[float] | Array, limit: int, by: str) -> tuple[Array, str]:
    """Positions of at most `limit` groups, evenly spaced in `order`, and a caption's sentence.

    The positions keep the groups' own order, and the sentence is empty when all are shown.
    """
    total = len(order)
    if total <= limit:
        return np.arange(total), ""
    said = f" Shown: {limit} of the {total:,} {c.nouns.groups}, evenly spaced by {by}."
    return np.sort(np.argsort(order, kind="stable")[spaced(total, limit)]), said

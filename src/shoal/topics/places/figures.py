"""Maps of the observed figure, the pooled one, and the chance of being above the average."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.palettes import gradient_n_pal

from shoal import words
from shoal.analysis.atlas import Atlas
from shoal.arrays import Array
from shoal.content import Context, Figure, item, public_item
from shoal.content.items import WIDTH
from shoal.topics.common.axes import ticks
from shoal.topics.common.marks import figures_of, marks
from shoal.topics.league.helpers import league_axis, reference_name
from shoal.topics.places.helpers import place_nouns, printed_places

_CLASSES = 7
_CHANCES = (0.025, 0.2, 0.8, 0.975)
_CHANCE_NAMES = ("under 2.5%", "2.5% to 20%", "20% to 80%", "80% to 97.5%", "over 97.5%")
_BLANK = {"withheld": "#a0a0a0", "no data": "#c4c4c4"}
"""The colours of places that have no figure to show."""
_PALE_BLUE, _PALE_ORANGE = "#8fc1d4", "#f5bd8a"
_TALLEST, _LEGEND_HEIGHT, _LEGEND_WIDTH = 4.4, 0.85, 1.7
"""In inches."""
_WIDE = 0.62
"""A map whose height is less than this share of its width has its legend below."""
_MARKED = 150
"""With more places than this, marks on them would hide the map."""


@public_item("fig-map-observed")
@item("fig-map-observed", rates=True)
def observed(c: Context) -> Figure | None:
    """Each place's own figure."""
    if (atlas := _drawn(c, "crude")) is None:
        return None
    rows = printed_places(c)
    caption = f"The observed {c.quantity} in each {place_nouns(c)[0]}."
    if (bounds := c.analysis.observations.bounds) and not bounds.uniform:
        caption += " Unlike the estimate, it is under each loss’s own limit and deductible."
    return _map(c, atlas, _classes(rows, "crude"), _shades(c, rows), _title(c, atlas), caption)


@public_item("fig-map-pooled")
@item("fig-map-pooled", rates=True)
def pooled(c: Context) -> Figure | None:
    """Each place's estimate, in the colours of the observed figures."""
    if (atlas := _drawn(c, "estimate")) is None or not atlas.league:
        return None
    rows, mix = printed_places(c), ", at a common mix" * atlas.league.standardised
    caption = f"The estimated {c.quantity} in each {place_nouns(c)[0]}{mix}."
    return _map(c, atlas, _classes(rows, "estimate"), _shades(c, rows), _title(c, atlas), caption)


@public_item("fig-map-chance")
@item("fig-map-chance", rates=True)
def chance(c: Context) -> Figure | None:
    """How sure it is that each place lies above the average."""
    if (atlas := _drawn(c, "chance_above")) is None:
        return None
    rows, reference = atlas.table, reference_name(c)
    classes = pd.cut(rows.chance_above, [-1, *_CHANCES, 2], labels=_CHANCE_NAMES)
    colours = [c.style.primary, _PALE_BLUE, "#f7f5f0", _PALE_ORANGE, c.style.accent]
    caption = f"The chance that each {place_nouns(c)[0]} is above the {reference}."
    named = rows.assign(**_centres(atlas))[rows.standing.isin(["above", "below"])]
    layers: list[Any] = []
    if len(named) and len(rows) <= _MARKED:
        caption += " A triangle marks each that the league table names as above or below."
        look = {"color": c.style.ink, "fill": "white", "size": 1.8, "stroke": 0.3}
        layers = [
            p9.geom_point(p9.aes(shape="standing"), named, show_legend=False, **look),
            p9.scale_shape_manual({"above": "^", "below": "v"}),
        ]
    return _map(c, atlas, classes, colours, f"Chance above {reference}", caption, layers)


def _drawn(c: Context, column: str) -> Atlas | None:
    """The atlas, if its places have positions and some have a value in `column`."""
    atlas = c.analysis.atlas
    if atlas is None or not (atlas.places.outlines or atlas.places.points is not None):
        return None
    return atlas if atlas.table[column].notna().any() else None


def _title(c: Context, atlas: Atlas) -> str:
    assert atlas.league
    return league_axis(c, atlas.league).replace(" (", "\n(", 1)


def _edges(rows: pd.DataFrame) -> Array:
    """Round breaks between the map's classes, at quantiles of the observed and pooled figures.

    Places with no data have much the same figure as each other, and would crowd the breaks there.
    """
    values = rows.loc[rows.has_data, ["crude", "estimate"]].to_numpy().ravel()
    edges = np.nanquantile(values, np.arange(1, _CLASSES) / _CLASSES)
    gaps = np.diff(distinct := np.unique(edges))
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps)).clip(
        max=np.nanstd(values)
    )
    steps = 10 ** np.floor(np.log10(nearest.clip(min=1e-300) / 1.5))
    rounded = np.unique([float(f"{x:.12g}") for x in np.round(distinct / steps) * steps])
    return rounded[rounded > np.nanmin(values)] if np.nanstd(values) else rounded


def _classes(rows: pd.DataFrame, column: str) -> pd.Series:
    edges = _edges(rows)
    ends = ticks(edges)
    between = (f"{low} to {high}" for low, high in pairwise(ends))
    names = [f"under {ends[0]}", *between, f"{ends[-1]} or more"] if ends else ["all"]
    return pd.cut(rows[column], [-np.inf, *edges, np.inf], right=False, labels=names)


def _shades(c: Context, rows: pd.DataFrame) -> Sequence[Any]:
    shades = gradient_n_pal(["#fdf6e3", _PALE_BLUE, c.style.primary])
    return shades(np.linspace(0, 1, len(_edges(rows)) + 1))


def _centres(atlas: Atlas) -> dict[str, Array]:
    """Each place's position: the middle of its largest part, where it has an outline."""
    places = atlas.places
    centres = np.full((len(places.labels), 2), np.nan)
    for place, rings in places.outlines.items():
        ring = max(rings, key=_extent)
        centres[place] = (ring.min(axis=0) + ring.max(axis=0)) / 2
    x, y = (centres if places.outlines or places.points is None else places.points).T
    return {"x": x, "y": y}


def _extent(ring: Array) -> float:
    return float(np.ptp(ring, axis=0).prod())


def _map(
    c: Context,
    atlas: Atlas,
    classes: pd.Series,
    colours: Sequence[Any],
    title: str,
    caption: str,
    layers: Sequence[Any] = (),
) -> Figure:
    rows = printed_places(c).assign(**_centres(atlas))
    blank = np.where(rows.has_data & bool(c.spec.suppress), "withheld", "no data")
    rows["shade"] = classes.astype(object).where(classes.notna(), blank)
    rows = rows.dropna(subset=["x", "y"])
    fills = dict(zip(classes.cat.categories, colours, strict=True))
    fills |= {name: colour for name, colour in _BLANK.items() if (rows.shade == name).any()}
    fineness = min(10 / np.sqrt(len(rows)), 1)
    drawn: Any
    if atlas.places.outlines:
        shapes = _corners(atlas).join(rows.shade, on="place")
        drawn = p9.geom_polygon(p9.aes(group="ring"), color=c.style.muted, size=0.15 * fineness)
    else:
        shapes = rows
        drawn = p9.geom_point(color=c.style.muted, size=5.5 * fineness**0.8, stroke=0.15)
    spans = np.ptp(shapes[["x", "y"]].to_numpy(), axis=0) * [1, atlas.places.aspect]
    ratio = float(np.clip(spans[1] / (spans[0] or spans[1]), 0.15, 3))
    wide = ratio < _WIDE
    room = WIDTH - _LEGEND_WIDTH * (not wide)
    legend = p9.guide_legend(nrow=2 if wide else None, byrow=wide, reverse=not wide)
    plot = (
        p9.ggplot(shapes, p9.aes("x", "y", fill="shade"))
        + drawn
        + list(layers)
        + p9.scale_fill_manual(fills, name=title, limits=list(fills))
        + p9.scale_x_continuous(expand=(0.02, 0))
        + p9.scale_y_continuous(expand=(0.02, 0))
        + p9.guides(fill=legend)
        + p9.theme(
            aspect_ratio=ratio,
            axis_text=p9.element_blank(),
            axis_text_y=p9.element_blank(),
            axis_title=p9.element_blank(),
            panel_grid_major=p9.element_blank(),
            legend_position="bottom" if wide else "right",
            legend_key_size=11,
        )
    )
    height = min(room * ratio, _TALLEST) + (_LEGEND_HEIGHT if wide else 0.15)
    told = rows.dropna(subset=["lower", "upper"])
    texts = [
        f"{said}; {words.percent(above)} likely to be above the {reference_name(c)}"
        for said, above in zip(
            figures_of(told.rename(columns={"crude": "observed"})), told.chance_above, strict=True
        )
    ]
    pointed = marks(told.place, told.x, told.y, texts) if len(told) else None
    return Figure(plot, caption, f"A map. {caption}", height, marks=pointed)


def _corners(atlas: Atlas) -> pd.DataFrame:
    """Every ring's corners. Larger rings come first, so that an enclave is drawn on top."""
    rings = [(place, ring) for place, own in atlas.places.outlines.items() for ring in own]
    rings.sort(key=lambda pair: -_extent(pair[1]))
    lengths = [len(ring) for _, ring in rings]
    return pd.DataFrame(np.vstack([ring for _, ring in rings]), columns=["x", "y"]).assign(
        ring=np.repeat(np.arange(len(rings)), lengths),
        place=np.repeat([place for place, _ in rings], lengths),
    )

"""A figure's marks: the tooltips on the web page, and the points that its search box finds."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from shoal.topics.common.columns import following_intervals

_MOST_MARKS = 10_000
"""The most groups that a figure locates, since each adds to the page's size."""


def marks(labels: Iterable[str], x: Any, y: Any, texts: Iterable[str] | str = "") -> pd.DataFrame:
    """A figure's `marks`. One without text has no tooltip, and is only circled by a search."""
    text = texts if isinstance(texts, str) else list(texts)
    frame = {"label": list(labels), "text": text, "x": np.asarray(x), "y": np.asarray(y)}
    return pd.DataFrame(frame).head(_MOST_MARKS)


def figures_of(
    rows: pd.DataFrame, estimate: str = "estimate", observed: str = "observed"
) -> list[str]:
    """`11.5 (95% interval 9.5 to 14.9); observed 11.2`, in the digits of the tables."""
    write = following_intervals(rows.lower, rows.upper)
    texts = []
    for centre, lower, upper, raw in rows[[estimate, "lower", "upper", observed]].to_numpy(float):
        interval = f" (95% interval {write(lower)} to {write(upper)})" if lower < upper else ""
        own = f"; {observed.replace('_', '-')} {write(raw)}" if np.isfinite(raw) else ""
        texts.append(write(centre) + interval + own)
    return texts


def ranked_marks(ordered: pd.DataFrame, every: pd.DataFrame) -> pd.DataFrame:
    """Marks for the groups drawn, `ordered` from the bottom up, and for the rest of `every`."""
    rank, texts = np.arange(1, len(ordered) + 1), figures_of(ordered)
    drawn = [marks(ordered.group, ordered[x], rank, texts) for x in ("estimate", "observed")]
    rest = every[~every.group.isin(ordered.group)]
    if rest.empty:
        return pd.concat(drawn)
    places = np.interp(rest.estimate, ordered.estimate, rank)
    return pd.concat([*drawn, marks(rest.group, rest.estimate, places)])

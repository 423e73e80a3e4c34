"""The spread of the rows' changes from the current tariff."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.topics.common.axes import percent_ticks
from shoal.topics.impact.prose import band_names, varied


@item("fig-impact")
def spread(c: Context) -> Figure | None:
    """The share of the rows in each band of change."""
    if not (found := varied(c)):
        return None
    bands, style = found.bands, c.style
    names = ["\n".join(name.rsplit(" ", 1)) for name in band_names(bands)]
    frame = pd.DataFrame({"band": pd.Categorical(names, names), "y": bands["n"] / bands["n"].sum()})
    frame["text"] = [words.percent(share) if share else "" for share in frame["y"]]
    sides = [bands["to"] < 0, bands["from"] > 0]
    frame["colour"] = np.select(sides, [style.primary, style.accent], style.muted)
    shares: dict[str, Any] = {"labels": percent_ticks, "minor_breaks": []}
    plot = (
        p9.ggplot(frame, p9.aes("band", "y"))
        + p9.geom_col(p9.aes(fill="colour"), width=0.85)
        + p9.geom_text(p9.aes(label="text"), va="bottom", size=8.5, color=style.ink)
        + p9.scale_fill_identity()
        + p9.scale_y_continuous(expand=(0, 0, 0.12, 0), **shares)
        + p9.labs(x="Change from the current tariff", y=f"Share of {c.nouns.rows}")
    )
    caption = f"The spread of changes over the {c.nouns.rows}, at an unchanged total."
    return Figure(plot, caption, f"A bar for each band of change. {caption}", 2.7)

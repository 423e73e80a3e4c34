"""The fitted effect of each numeric covariate."""

import numpy as np
import plotnine as p9

from shoal import words
from shoal.content import Context, Figure, item
from shoal.explore.curves import effects
from shoal.explore.rows import PANELS
from shoal.topics.common import panels
from shoal.topics.common.axes import interval_band, reference_style


@item("fig-effects", per_part=True)
def fitted_effects(c: Context) -> Figure | None:
    """Each covariate's line or curve against its median, with the other columns as they are."""
    likelihood, every = c.part.recommended.likelihood, effects(c.part.recommended)
    if not (found := every[:PANELS]):
        return None
    link = "log" if likelihood.scale.log else likelihood.link.name
    back = np.asarray if link == "identity" else np.exp
    tables = []
    for effect in found:
        lower, middle, upper = back(np.quantile(effect.draws, [0.025, 0.5, 0.975], axis=0))
        tables.append({"x": effect.values, "y": middle, "lower": lower, "upper": upper})
    names = [effect.covariate.column for effect in found]
    contrast = {"identity": "Difference from", "logit": "Odds ratio to"}.get(link, "Ratio to")
    plot = (
        p9.ggplot(panels.stacked(tables, panels.panel_names(names)), p9.aes("x", "y"))
        + p9.geom_hline(yintercept=float(back(0)), **reference_style(c))
        + interval_band(c)
        + p9.geom_line(color=c.style.primary, size=0.8)
        + [panels.axis("x", most=5), panels.axis("y", most=5), *panels.facets(len(names))]
        + p9.labs(x="Value of the covariate", y=f"{contrast} the median")
    )
    caption = (
        f"The fitted effect of {words.listing(names, PANELS)} on the {c.quantity}, with 95% bands. "
        "Each covers the central 99% of the covariate’s values."
    )
    caption += f" Shown: the first {PANELS} of {len(every)}." * (len(every) > PANELS)
    return Figure(plot, caption, f"Curves. {caption}", panels.facet_height(len(names), 2))

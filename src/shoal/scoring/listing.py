"""A tariff's tables as a reader sees them: multipliers, or amounts to add, with intervals."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.scales import exp
from shoal.scoring.axes import Levels
from shoal.scoring.table import EffectTable
from shoal.scoring.tariff import Formula

OTHER = "(any other)"


def in_multipliers(formula: Formula) -> bool:
    """Whether its entries multiply: the figure under a log, and its odds under a logit."""
    return formula.link.name in ("log", "logit")


def heading(formula: Formula) -> str:
    """What an entry is called."""
    named = {"log": "Multiplier", "logit": "Odds multiplier", "probit": "Probit add-on"}
    return named.get(formula.link.name, "Add-on")


def shown(formula: Formula, effect: Array) -> Array:
    """An effect on the link's scale, as the multiplier or add-on that a reader sees."""
    return exp(effect) if in_multipliers(formula) else effect


def figures(formula: Formula, table: EffectTable) -> pd.DataFrame:
    """`value`, `lower` and `upper` of each entry that a row can use. A base has no interval."""
    ends = table.values + np.quantile(table.deviations, [0.025, 0.975], axis=1)
    ends = np.where(np.ptp(table.deviations, axis=1) > 0, ends, np.nan)
    columns = shown(formula, np.column_stack([table.values, *ends]))
    frame = pd.DataFrame(columns, columns=["value", "lower", "upper"])
    return frame if table.grid.levels else frame[:-1]


def places(table: EffectTable) -> list[list[str | float | None]]:
    """For each axis, the label or the knot of each entry that `figures` lists."""
    grid, found = table.grid, []
    for axis, at in zip(grid.axes, grid.positions.T, strict=True):
        own: tuple[str | float, ...] = axis.labels if isinstance(axis, Levels) else axis.values
        last = [OTHER if isinstance(axis, Levels) else None] * bool(grid.levels)
        found.append([*(own[position] for position in at), *last])
    return found

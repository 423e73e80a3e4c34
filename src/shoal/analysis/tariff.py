"""The tariff of some fits, and of the load for claims above a cap."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from shoal.analysis.excess import Excess
from shoal.analysis.rating import base_levels
from shoal.catastrophe.projection import Projected
from shoal.models.fit import Fit, evenly
from shoal.models.observations import Observations
from shoal.models.scales import LOG
from shoal.scoring.axes import Knots, Levels, RiskRows
from shoal.scoring.formulas import balanced, formula_of
from shoal.scoring.table import EffectTable, Grid
from shoal.scoring.tabulation import Axes, by_level, rebased
from shoal.scoring.tariff import LOAD, Formula, Tariff

_OWN_LOADS = 300
"""Up to this many combinations of factors, the tariff has a table for each combination's load. With
more, a load is the product of its levels' loads."""


def tariff_of(
    observations: Observations,
    fits: Sequence[Fit],
    excess: Excess | None = None,
    base: Mapping[str, str] | None = None,
) -> Tariff:
    """The product of the fits and any load. `base` names base levels, as in the spec."""
    axes = axes_of(observations, base or {})
    n = min(len(fit) for fit in [*fits, *([excess.fit] if excess else [])])
    parts = []
    for fit in fits:
        formula = formula_of(fit, axes, fit.year if isinstance(fit, Projected) else None)
        parts.append(formula if len(fit) == n else formula.thinned(n))
    return Tariff((*parts, *([_load(excess, axes, n)] if excess else [])))


def axes_of(observations: Observations, chosen: Mapping[str, str]) -> Axes:
    """Each column's levels or range. Its base is the level that the user chose, or else the one
    with most volume; or its median by volume."""
    rows, bases = RiskRows.of(observations), base_levels(observations, chosen)
    axes: dict[str, Levels | Knots] = {}
    for name, (codes, labels) in rows.labels.items():
        base = bases.get(name, int(np.bincount(codes, observations.weight).argmax()))
        own = (
            places.labels if (places := observations.smoothed) and places.factor == name else labels
        )
        # A place with no data still has a figure, from its neighbours.
        axes[name] = Levels(name, tuple(own), base)
    for key in (key for key in observations.covariates if key.column in rows.numbers):
        values = rows.numbers[key.column]
        median = float(np.quantile(values, 0.5, weights=observations.weight, method="inverted_cdf"))
        knots = tuple(sorted({float(values.min()), median, float(values.max())}))
        axes[key.column] = Knots(key.column, knots, median, key.log)
    return axes


def _load(excess: Excess, axes: Axes, n: int) -> Formula:
    """An unseen level carries the average load."""
    observations, tables = excess.fit.observations, []
    for name, loads in excess.by_level.items():
        share = (
            np.bincount(observations.factor(name)[0], excess.cost, loads.shape[1])
            / excess.cost.sum()
        )
        loads = np.vstack([loads.T, loads @ share])
        values = np.log(loads.mean(axis=1))
        draws = np.log(evenly(loads.T, n).T)
        tables.append(by_level(axes[name], values, draws))
    formula = Formula(LOAD, LOG, rebased(tuple(tables)))
    if len(tables) > 1 and not observations.nested and observations.n_groups <= _OWN_LOADS:
        formula = replace(formula, tables=(*formula.tables, _left_over(excess, formula, n)))
    if excess.by_covariate:
        own = (replace(t, deviations=evenly(t.deviations.T, n).T) for t in excess.by_covariate)
        formula = replace(formula, tables=rebased((*formula.tables, *own)))
    cost = excess.row_scale * observations.weight
    return balanced(formula, RiskRows.of(observations), cost, excess.overall.mean() * cost.sum())


def _left_over(excess: Excess, loads: Formula, n: int) -> EffectTable:
    """What each combination's load has beyond those of its levels."""
    observations = excess.fit.observations
    axes = [axis for table in loads.tables for axis in table.grid.levels]
    levels = np.column_stack([observations.factor(axis.column)[0] for axis in axes])
    grid = Grid(tuple(axes), (), levels)
    values = np.log(excess.standardised.mean(axis=0)) - loads.predictor(grid.rows)
    draws = np.log(evenly(excess.standardised, n).T) - loads.draws(grid.rows)
    return EffectTable(
        grid, np.append(values, 0), np.vstack([draws - values[:, None], np.zeros(n)])
    )

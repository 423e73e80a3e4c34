"""The tariff of some fits, and of the load for claims above a cap."""

from collections.abc import Mapping, Sequence

import numpy as np

from shoal.analysis.excess import Excess
from shoal.models.fit import Fit
from shoal.models.sample import Sample, find_label
from shoal.models.scales import LOG
from shoal.scoring.axes import Knots, Levels, Rows
from shoal.scoring.formulas import balanced, formula_of
from shoal.scoring.table import Grid, Table
from shoal.scoring.tabulation import Axes, rebased
from shoal.scoring.tariff import LOAD, Formula, Tariff


def tariff_of(
    sample: Sample,
    fits: Sequence[Fit],
    excess: Excess | None = None,
    base: Mapping[str, str] | None = None,
) -> Tariff:
    """The product of the fits and any load. `base` names base levels, as in the spec."""
    axes = axes_of(sample, base or {})
    n = min(len(fit) for fit in [*fits, *([excess.fit] if excess else [])])
    parts = [formula_of(fit, axes, n) for fit in fits]
    return Tariff((*parts, *([_load(excess, axes, n)] if excess else [])))


def axes_of(sample: Sample, chosen: Mapping[str, str]) -> Axes:
    """Each column's levels or range. Its base is the level that the user chose, or else the one
    with most volume; or its median by volume."""
    factors, rows = [str(name) for name in sample.levels], Rows.of(sample)
    given = {factors[find_label(key, factors, "base")]: label for key, label in chosen.items()}
    axes: dict[str, Levels | Knots] = {}
    for name, (codes, labels) in rows.labels.items():
        largest = int(np.bincount(codes, sample.weight).argmax())
        base = find_label(given[name], list(labels), "base") if name in given else largest
        axes[name] = Levels(name, tuple(labels), base)
    for key in (key for key in sample.covariates if key.column in rows.numbers):
        values = rows.numbers[key.column]
        median = float(np.quantile(values, 0.5, weights=sample.weight, method="inverted_cdf"))
        knots = tuple(sorted({float(values.min()), median, float(values.max())}))
        axes[key.column] = Knots(key.column, knots, median, key.log)
    return axes


def _load(excess: Excess, axes: Axes, n: int) -> Formula:
    """An unseen level carries the average load."""
    sample, tables = excess.fit.sample, []
    for name, loads in excess.by_level.items():
        share = np.bincount(sample.factor(name)[0], excess.cost, loads.shape[1]) / excess.cost.sum()
        loads = np.vstack([loads.T, loads @ share])
        values = np.log(loads.mean(axis=1))
        tables.append(Table(Grid.along(axes[name]), values, np.log(loads[:, :n]) - values[:, None]))
    formula = Formula(LOAD, LOG, rebased(tuple(tables)))
    cost = excess.scale[sample.group] * sample.weight
    return balanced(formula, Rows.of(sample), cost, excess.overall.mean() * cost.sum())

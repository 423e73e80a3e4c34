"""Each variable's classes: their volume, their actual and fitted figures, and their relativity."""

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.analysis.variables import Variable, variables_of
from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.scoring.axes import Knots, RiskRows
from shoal.scoring.table import matrix_of
from shoal.scoring.tariff import Tariff


def by_variable(
    observations: Observations, tariff: Tariff, ratios: bool
) -> dict[str, pd.DataFrame]:
    """level, volume; and against the base, actual, fitted, relativity, lower and upper.

    A number's classes are its deciles, each under its average `value`. A relativity is that of the
    variable's own table, with all the others at their average.
    """
    rows, rates = RiskRows.of(observations), observations.against_tariff()
    weight, found = rates.weight, {}
    predictors = [formula.predictor(rows) for formula in tariff.formulas]
    fitted = np.prod([f.figure(p) for f, p in zip(tariff.formulas, predictors, strict=True)], 0)
    centres = [np.average(predictor, weights=weight) for predictor in predictors]

    def against(values: Array, base: Array) -> Array:
        return ratio(values, base, np.nan) if ratios else values - base

    for variable in variables_of(rows):
        codes, axis, size = variable.codes(rows), tariff.axes[variable.name], len(variable.labels)
        total = np.bincount(codes, weight, size)
        places = (codes, np.arange(rows.size))
        averaging = sparse.csr_array((weight / total[codes], places), (size, rows.size))
        alone = _alone(tariff, variable, rows, averaging, total / total.sum(), centres)
        relative = against(alone[:-1], alone[-1:])
        table = pd.DataFrame({"level": variable.labels, "relativity": relative[:, 0]})
        table["lower"], table["upper"] = np.quantile(relative[:, 1:], [0.025, 0.975], axis=1)
        table["volume"] = np.bincount(codes, observations.weight, size)
        base = axis.base
        if isinstance(axis, Knots):
            table["value"] = averaging @ rows.numbers[variable.name]
            base = variable.codes(RiskRows(1, {}, {variable.name: np.array([axis.base])}))[0]
        # The fitted figure meets the relativity in the class that holds the base.
        own = averaging @ fitted
        anchor = against(own[[int(base)]], relative[[int(base)], 0])
        table["actual"], table["fitted"] = (against(x, anchor) for x in (averaging @ rates.y, own))
        found[variable.name] = table
    return found


def _alone(
    tariff: Tariff,
    variable: Variable,
    rows: RiskRows,
    averaging: sparse.csr_array,
    share: Array,
    centres: list[float],
) -> Array:
    """The figure of each class and then of the base, by the value and then each draw."""
    figures = np.ones((1, 1))
    for formula, centre in zip(tariff.formulas, centres, strict=True):
        effect = np.zeros((1, 1))
        if table := formula.table(variable.name):
            entries = np.column_stack([table.values, table.draws])
            effect = (averaging @ matrix_of([table.grid], rows)) @ entries
            effect = np.vstack([effect, 0 * effect[:1]]) - share @ effect
        figures = figures * formula.figure(centre + effect)
    return figures

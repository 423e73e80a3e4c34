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
    """For each variable, a table of level, volume, actual, fitted, relativity, lower and upper.

    The last five are relative to the base level. A numeric variable's classes are its deciles, each
    with its average `value`. A relativity comes from the variable's own tariff table, with all
    other variables at their average.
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
        # Scale actual and fitted so that fitted equals the relativity in the base's class.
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
    """The figure of each class with the other variables at their average.

    Rows are the classes and then the base. Columns are the point value and then each draw.
    """
    figures = np.ones((1, 1))
    for formula, centre in zip(tariff.formulas, centres, strict=True):
        effect = np.zeros((1, 1))
        if table := formula.table(variable.name):
            entries = np.column_stack([table.values, table.draws])
            effect = (averaging @ matrix_of([table.grid], rows)) @ entries
            effect = np.vstack([effect, 0 * effect[:1]]) - share @ effect
        figures = figures * formula.figure(centre + effect)
    return figures

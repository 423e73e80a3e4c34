"""How the load for claims above a cap changes along each covariate.

A covariate's table is its partial dependence (Friedman 2001). Some rows are all given one value of
it and keep their other columns, and the load on their total is set against the load that they have
as they are.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import optimize

from shoal.analysis.scaled_claims import ScaledClaims
from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.models.moments import systematic_sample
from shoal.models.observations import Observations
from shoal.scoring.axes import Knots, Levels
from shoal.scoring.table import EffectTable, Grid
from shoal.scoring.tabulation import Axes

_ROWS = 200
"""The rows that are averaged over, at equal steps of volume."""
_KNOTS = (0.02, 0.1, 0.25, 0.75, 0.9, 0.98)
"""The quantiles of a numeric covariate at which its load is tabulated, besides its ends and its
median."""


def covariate_loads(excess: Fit, scaled: ScaledClaims, axes: Axes) -> Iterator[EffectTable]:
    """For each covariate, a table of what it adds to the logarithm of the load."""
    rows, row_scale = scaled.rows, scaled.row_scale
    chosen = systematic_sample(rows.weight, np.argsort(row_scale, kind="stable"), _ROWS)
    some = replace(rows.take(chosen), time=None)
    per_rate = row_scale[chosen] / scaled.capped_rate(some)

    def log_load(changed: Observations) -> Array:
        scale = per_rate * scaled.capped_rate(changed)
        covariates = zip(excess.observations.covariates, changed.covariates.values(), strict=True)
        own = replace(changed, tariff=scaled.expected_excess(scale), covariates=dict(covariates))
        return np.log1p(excess.mean(own).sum(axis=1) / scale.sum())

    usual = log_load(some)
    for key, values in rows.covariates.items():
        axis, settings = _settings(axes[key.column], values)
        changed = (replace(some, covariates={**some.covariates, key: x}) for x in settings)
        # A category that the model has not seen carries the average load.
        draws = np.array([*map(log_load, changed), usual]) - usual
        means = draws.mean(axis=1)
        deviations = draws - means[:, None]
        # The tariff must keep any direction that the user set.
        if isinstance(axis, Knots) and (sign := {"rising": 1, "falling": -1}.get(key.shape)):
            means[:-1] = sign * optimize.isotonic_regression(sign * means[:-1]).x
        yield EffectTable(Grid.along(axis), means, deviations)


def _settings(
    axis: Levels | Knots, values: Array | pd.Categorical
) -> tuple[Levels | Knots, list[Array | pd.Categorical]]:
    """The table's axis, and for each entry a column that holds that value in every row."""
    if isinstance(axis, Levels):
        assert isinstance(values, pd.Categorical)
        codes = (np.full(_ROWS, code) for code in range(len(axis)))
        return axis, [pd.Categorical.from_codes(own, dtype=values.dtype) for own in codes]
    between = np.quantile(np.asarray(values), _KNOTS, method="inverted_cdf").tolist()
    knots = tuple(sorted({*axis.values, *between}))
    return replace(axis, values=knots), [np.full(_ROWS, knot) for knot in knots]

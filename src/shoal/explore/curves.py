"""A numeric covariate's fitted effect: its partial dependence, on the predictor's scale."""

from dataclasses import dataclass, replace

import numpy as np

from shoal.arrays import Array
from shoal.models.fit import Fit
from shoal.spec import Covariate

_ROWS, _POINTS, _DRAWS = 100, 40, 400
"""The rows averaged over, the points along a curve, and the draws behind its band."""
_ENDS = (0.005, 0.995)
"""The quantiles that a curve spans. Beyond them, a few rows would stretch the axis."""


@dataclass(frozen=True)
class Effect:
    """The predictor at each of `values`, less that at `median`. `draws` is (draws, values)."""

    covariate: Covariate
    values: Array
    median: float
    draws: Array


def effects(fit: Fit) -> list[Effect]:
    """Each numeric covariate's effect, averaged over a sample of rows weighted by volume."""
    observations, found = fit.observations, []
    numeric = {
        key: raw for key, raw in observations.covariates.items() if isinstance(raw, np.ndarray)
    }
    if not numeric:
        return []
    draws, volume = fit.thin(_DRAWS).draws, np.cumsum(observations.weight)
    typical = np.searchsorted(volume, (np.arange(_ROWS) + 0.5) / _ROWS * volume[-1])
    rows = replace(observations.take(np.tile(typical, _POINTS + 1)), time=None)
    for key, raw in numeric.items():
        low, median, high = np.quantile(raw, [_ENDS[0], 0.5, _ENDS[1]])
        low, high = (low, high) if low < high else (raw.min(), raw.max())
        values = (np.geomspace if key.log else np.linspace)(low, high, _POINTS)
        moved = rows.covariates | {key: np.repeat([*values, median], _ROWS)}
        eta = fit.model.location(draws, replace(rows, covariates=moved))
        eta = eta.reshape(len(eta), -1, _ROWS).mean(axis=2)
        found.append(Effect(key, values, float(median), eta[:, :-1] - eta[:, -1:]))
    return found

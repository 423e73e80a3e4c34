"""The cost of claims above a cap, as a load on each group's capped estimate.

The excess that `ScaledClaims` expects is the `tariff`. The default model pools the actual excess
toward it, with the same factors, covariates and periods. So one large claim is shared among all
groups, but a group with many keeps most of their cost.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from shoal.analysis.covariate_loads import covariate_loads
from shoal.analysis.scaled_claims import ScaledClaims
from shoal.arrays import Array
from shoal.models.choice import SAFE
from shoal.models.fit import Fit, fit_model
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.structure.prediction import entry_row
from shoal.models.support import resolved
from shoal.scoring.axes import RiskRows
from shoal.scoring.table import EffectTable, matrix_of
from shoal.scoring.tabulation import Axes
from shoal.spec import ModelSettings, Priors, Spec

_BETWEEN, _SLOPE = "half-normal(0.5)", "normal(0, 0.5)"
"""The priors of the scale between levels, and of a covariate's slope. They are modest, since the
tariff already allows for scale."""
_SWEEPS = 8
"""Passes of backfitting over the factors."""


@dataclass(frozen=True, eq=False)
class Excess:
    """The fit of the excess, and the capped estimates that it is a load on."""

    fit: Fit
    scale: Array
    row_scale: Array
    """Each row's capped estimate. They average to their group's, which is its `scale`."""
    tariff: Array
    """Each group's excess if claims differed only in scale. One with no claims has it too."""
    by_covariate: tuple[EffectTable, ...]
    """What each covariate adds to the logarithm of the load."""

    @cached_property
    def loads(self) -> Array:
        """What each group's capped figure is multiplied by, as draws by groups."""
        return 1 + self.fit.expected * (self.tariff / self.fit.model.tariff / self.scale)

    @cached_property
    def standardised(self) -> Array:
        """`loads`, without what each group's own mix of covariates adds."""
        if not self.by_covariate:
            return self.loads
        observations, tables = self.fit.observations, self.by_covariate
        group, cost = observations.group, self.row_scale * observations.weight
        entries = (cost / np.bincount(group, cost)[group], (group, np.arange(len(group))))
        averaging = sparse.csr_array(entries, (observations.n_groups, len(group)))
        matrix = matrix_of([table.grid for table in tables], RiskRows.of(observations))
        added = averaging @ np.expm1(matrix @ np.concatenate([table.values for table in tables]))
        # The draws depart little from the tables' values, so those departures are simply averaged.
        departures = (averaging @ matrix) @ np.vstack([table.deviations for table in tables])
        return self.loads / (1 + added) / np.exp(departures.T)

    def at(self, group: int | None, entry: Mapping[str, str]) -> Array:
        """Draws of the load of a group, or of a new one, where the covariates are as an entry of
        `predict` gives them."""
        loads = self.overall if group is None else self.standardised[:, group]
        row = RiskRows.of(entry_row(self.fit.observations, dict(entry)))
        for table in (table for table in self.by_covariate if table.grid.name in entry):
            loads = loads * np.exp(matrix_of([table.grid], row) @ table.draws)[0]
        return loads

    @cached_property
    def cost(self) -> Array:
        """Each group's capped total."""
        return self.scale * self.fit.observations.moments.weight

    @property
    def overall(self) -> Array:
        """Draws of the load on all groups together."""
        return self.loads @ self.cost / self.cost.sum()

    @cached_property
    def by_level(self) -> dict[str, Array]:
        """For each factor, draws of its levels' loads with the other columns held equal: a
        multiplicative fit to the groups' loads, by backfitting."""
        observations, left = self.fit.observations, np.log(self.standardised).T
        levels = {str(name): observations.factor(str(name)) for name in observations.levels}
        found = {name: np.zeros((len(x), left.shape[1])) for name, (_, x) in levels.items()}
        # A remainder has no level of its own, and a level that only it holds gets the average.
        cost = np.append(self.cost[:-1], 0) if observations.combinations else self.cost
        average = cost @ left / cost.sum()
        left, found[next(iter(found))] = left - average, found[next(iter(found))] + average
        for _ in range(1 if len(levels) == 1 else _SWEEPS):
            for name, (level, labels) in levels.items():
                share = ratio(cost, np.bincount(level, cost)[level], 1.0)
                shape = len(labels), len(level)
                step = sparse.csr_array((share, (level, np.arange(len(level)))), shape) @ left
                found[name], left = found[name] + step, left - step[level]
        return {name: np.exp(effects.T) for name, effects in found.items()}


def fit_excess(rows: Observations, capped: Fit, spec: Spec, axes: Axes) -> Excess | None:
    """`rows` are those of `capped` before the cap. None where no claim passes it."""
    over, cap = (rows.y - capped.observations.y).clip(min=0), spec.cap
    if cap is None or not over.any():
        return None
    scaled = ScaledClaims(rows, capped, cap, over)
    row_tariff = scaled.expected_excess(scaled.row_scale)
    lines = {
        key.model_copy(update={"shape": "line", "by": None}): values
        for key, values in rows.covariates.items()
    }
    observations = replace(
        rows, y=over, tariff=row_tariff, covariates=lines, interactions="none", places=None
    )
    priors = Priors.model_validate({"between": _BETWEEN} | ({"slope": _SLOPE} if lines else {}))
    settings = resolved(ModelSettings(family=SAFE.name, priors=priors))
    fit = fit_model(observations, settings, spec.sampler, (spec.seed + 2) % 2**64)
    unseen = scaled.expected_excess(scaled.scale)
    tariff = np.where(rows.moments.n > 0, scaled.by_group(row_tariff), unseen)
    tables = tuple(covariate_loads(fit, scaled, axes)) if lines else ()
    return Excess(fit, scaled.scale, scaled.row_scale, tariff, tables)

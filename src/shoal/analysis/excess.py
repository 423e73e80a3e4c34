"""The cost of claims above a cap, as a load on each group's capped estimate.

If claims differed between groups only in scale, a group of scale s would have an expected excess of
the mean of max(s · r − cap, 0), where r runs over all claims, each divided by its own group's
scale. That is the `tariff`. The default model then pools each group's actual excess toward its
tariff. So one large claim is shared among all groups, but a group with many keeps most of their
cost.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.models.choice import SAFE
from shoal.models.fit import Fit, fit_model
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.support import resolved
from shoal.spec import ModelSettings, Priors, Spec

LEAST = 0.01
"""Floors that keep each group's scale and tariff above zero, as shares of the overall ones."""
_BETWEEN = "half-normal(0.5)"
"""The prior scale between levels. It is modest, since the tariff already allows for scale."""
_SWEEPS = 8
"""Passes of backfitting over the factors."""


@dataclass(frozen=True, eq=False)
class Excess:
    """The fit of the excess, and the capped estimates that it is a load on."""

    fit: Fit
    scale: Array
    tariff: Array
    """Each group's excess if claims differed only in scale. One with no claims has it too."""

    @cached_property
    def loads(self) -> Array:
        """What each group's capped figure is multiplied by, as draws by groups."""
        return 1 + self.fit.expected * (self.tariff / self.fit.model.tariff / self.scale)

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
        """For each factor, draws of its levels' loads with the other factors held equal: a
        multiplicative fit to the groups' loads, by backfitting."""
        observations, left = self.fit.observations, np.log(self.loads).T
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


def fit_excess(rows: Observations, capped: Fit, spec: Spec) -> Excess | None:
    """`rows` are those of `capped` before the cap. None where no claim passes it."""
    over = (rows.y - capped.observations.y).clip(min=0)
    if spec.cap is None or not over.any():
        return None
    scale = capped.estimate.clip(min=LEAST * capped.observations.moments.overall)
    row, amounts = rows.single_claims()
    relative = np.sort(amounts / scale[rows.group[row]])
    first = np.searchsorted(relative, spec.cap / scale)
    beyond = np.append(np.cumsum(relative[::-1])[::-1], 0)
    tariff = (scale * beyond[first] - spec.cap * (len(relative) - first)) / rows.weight.sum()
    tariff = tariff.clip(
        min=LEAST * scale * (over @ rows.weight) / (scale[rows.group] @ rows.weight)
    )
    observations = replace(
        rows, y=over, tariff=tariff[rows.group], covariates={}, time=None, interactions="none"
    )
    observations = replace(observations, places=None)
    priors = Priors.model_validate({"between": _BETWEEN})
    settings = resolved(ModelSettings(family=SAFE.name, priors=priors))
    fit = fit_model(observations, settings, spec.sampler, (spec.seed + 2) % 2**64)
    return Excess(fit, scale, tariff)

"""Draws of chosen groups' precisions, and of their priors."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from shoal.arrays import Array
from shoal.explore.shapes import spaced
from shoal.models.draws import ModelDraws
from shoal.models.fit import Fit
from shoal.models.priors import Prior

HYPERPRIOR_DRAWS = 10_000
_CELLS, _FEWEST = 2_000_000, 400
"""The draws × groups taken from the prior, which bounds the memory; and the fewest draws."""
_ROWS = 50
"""The most rows over which a group's predictor is averaged."""


def variances(fit: Fit, groups: Array) -> Array | None:
    """The variance of a row on the data's scale, as (draws, groups); None if groups have none."""
    found = None if fit.observations.counted else fit.group_variance(groups)
    return found if found is not None and np.isfinite(found).any(axis=0).all() else None


def precisions(fit: Fit, groups: Array) -> Array | None:
    """The reciprocals of those draws. An infinite variance is a precision of zero."""
    found = variances(fit, groups)
    return None if found is None else 1 / found


@dataclass(frozen=True)
class GroupPriors:
    """Draws from the groups' priors, as (draws, groups)."""

    location: Array
    """On the model's scale."""
    precision: Array | None
    """On the model's scale, where the posterior precisions are shown too."""
    expected: Array
    """On the data's scale."""


def locations(drawn: ModelDraws, groups: Array) -> Array:
    """Draws of the groups' linear predictors, each averaged over some of the group's rows."""
    observations, some = drawn.observations, []
    chosen = np.flatnonzero(np.isin(np.arange(observations.n_groups), groups)[observations.group])
    for group in groups:
        rows = chosen[observations.group[chosen] == group]
        some.append(rows[spaced(len(rows), _ROWS if observations.covariates else 1)])
    eta = drawn.model.location(drawn.draws, observations.take(np.concatenate(some)))
    by_group = np.split(eta, np.cumsum([len(rows) for rows in some[:-1]], dtype=int), axis=1)
    return np.column_stack([own.mean(axis=1) for own in by_group])


@lru_cache(maxsize=2)
def group_priors(fit: Fit, groups: tuple[int, ...]) -> GroupPriors:
    """Draw the groups' parameters from the hyperpriors, using no data."""
    n = int(np.clip(_CELLS // fit.observations.n_groups, _FEWEST, HYPERPRIOR_DRAWS))
    prior, chosen = fit.prior(np.random.default_rng([fit.seed, 3]), n), np.array(groups)
    precision = None
    if variances(fit, chosen) is not None:
        precision = prior.draws["sigma"][:, chosen].clip(1e-150, 1e150) ** -2
    with np.errstate(over="ignore"):
        return GroupPriors(locations(prior, chosen), precision, prior.expected[:, chosen])


def hyperprior(fit: Fit, prior: Prior) -> Array:
    """Draws of one hyperparameter, or of one element of a vector that shares a prior."""
    rng = np.random.default_rng([fit.seed, 4, list(fit.model.priors).index(prior.name)])
    return prior.draw(rng, HYPERPRIOR_DRAWS).reshape(HYPERPRIOR_DRAWS, -1)[:, 0]

"""A lower bound on the variance of amounts, from the share of rows that are zero.

A row with mean m that is non-zero with probability π has a variance of at least m² (1 − π) / π. If
costlier groups have more claims rather than larger ones, π rises with m, and the bound grows in
proportion to m and not to m². Where claims are rare, squared residuals are too noisy to show that,
but the pattern of zeros shows it well.
"""

import numpy as np

from shoal.arrays import Array

_STEPS = 8
"""Newton steps in the regression of the zeros. It has three coefficients, and needs few."""


def chance_of(rate: Array) -> Array:
    """The Poisson probability of at least one claim, 1 − exp(−rate)."""
    return -np.expm1(-rate.clip(min=1e-100))


def rate_score(rate: Array, count: Array, weight: Array, zero_weight: Array) -> tuple[Array, Array]:
    """The score and information for ln λ of `count` rows of one `weight` that are not zero, and of
    zeros whose weights sum to `zero_weight`."""
    expected = (rate * weight).clip(1e-6, 200)
    elasticity = expected / np.expm1(expected)
    curvature = elasticity * (expected + elasticity - 1)
    return count * elasticity - rate * zero_weight, count * curvature + rate * zero_weight


def least_linear_part(n: Array, paid: Array, weight: Array, mean: Array) -> tuple[float, float]:
    """Lower bounds on the coefficient `a` of the variance's linear part a·m/w, and on that part's
    share of the variance. Each entry is a set of `n` like rows, of which `paid` are not zero.

    A complementary log-log regression of "not zero" on ln m and ln w gives π. Its slope on ln m is
    the share of a difference in means that comes from the number of claims. Both slopes have a
    Normal(0.5, 0.5) prior: halfway between no effect and proportion.
    """
    logs = np.log(np.column_stack([mean, weight]))
    columns = np.column_stack([np.ones(len(n)), logs - np.average(logs, axis=0, weights=n)])
    prior, precision = np.array([0, 0.5, 0.5]), np.array([1e-6, 4, 4])
    found = np.array([np.log(-np.log1p(-paid.sum() / n.sum())), 0, 0])
    for _ in range(_STEPS):
        score, information = rate_score(np.exp(columns @ found), paid, np.ones(1), n - paid)
        curvature = (columns.T * information) @ columns + np.diag(precision)
        step = np.linalg.solve(curvature, columns.T @ score - precision * (found - prior))
        found += step / max(1, np.abs(step).max())
    rate = np.exp(columns @ found).clip(1e-9, 30)
    emphasis = n * chance_of(rate) * np.exp(-rate)
    typical = np.average(np.log(weight * mean / np.expm1(rate)), weights=emphasis)
    slope = float(found[1].clip(0, 1))
    return slope * np.exp(typical), slope * (1 - paid.sum() / n.sum())

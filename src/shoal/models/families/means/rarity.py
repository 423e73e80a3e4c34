"""What the zeros say of the variance of amounts.

A row that is other than zero with chance π has a variance of at least m² (1 − π) / π. As far as
dearer groups have more claims rather than larger ones, π rises with m, and this grows as m does and
not as m². Squared residuals hardly show that where claims are rare, but the zeros themselves do.
"""

import numpy as np

from shoal.arrays import Array

_STEPS = 8


def chance_of(rate: Array) -> Array:
    """The chance of at least one claim."""
    return -np.expm1(-rate.clip(min=1e-100))


def rate_score(rate: Array, count: Array, weight: Array, idle: Array) -> tuple[Array, Array]:
    """The score and information for ln λ of `count` rows of one `weight` that are not zero, and of
    zeros whose weights sum to `idle`."""
    expected = (rate * weight).clip(1e-6, 200)
    elasticity = expected / np.expm1(expected)
    curvature = elasticity * (expected + elasticity - 1)
    return count * elasticity - rate * idle, count * curvature + rate * idle


def least_linear_part(n: Array, paid: Array, weight: Array, mean: Array) -> tuple[float, float]:
    """The least `a` in a·m/w, from sets of `n` like rows of which `paid` are not zero; and the
    least share of the variance that this part has, however much the amounts themselves vary.

    A complementary log-log regression of the zeros on ln m and ln w gives π, and its slope on ln m.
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
    telling = n * chance_of(rate) * np.exp(-rate)
    typical = np.average(np.log(weight * mean / np.expm1(rate)), weights=telling)
    slope = float(found[1].clip(0, 1))
    return slope * np.exp(typical), slope * (1 - paid.sum() / n.sum())

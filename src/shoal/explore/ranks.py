"""Groups that change places between two sets of figures."""

import numpy as np

from shoal.arrays import Array


def swaps(before: Array, after: Array, error: Array) -> Array:
    """Pairs of positions whose order reverses from `before` to `after`.

    The first is below the second before, and above it after by more than twice the Monte Carlo
    `error` of the gap. The pair that ends furthest apart comes first.
    """
    beyond_error = after[:, None] - after > 2 * np.hypot(error[:, None], error)
    pairs = np.argwhere((before[:, None] < before) & beyond_error)
    return pairs[np.argsort(after[pairs[:, 1]] - after[pairs[:, 0]], kind="stable")]

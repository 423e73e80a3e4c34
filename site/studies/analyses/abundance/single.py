"""One site alone: the binomial with both N and p unknown."""

import numpy as np
from scipy import stats

from shoal.arrays import Array

LARGEST = 2000
"""The search for N stops here. A likelihood still rising then is taken to have no maximum."""


def profile(counts: Array, sizes: Array) -> Array:
    """The log-likelihood of each N, with p at its best value, the mean count over N."""
    detection = np.minimum(counts.mean() / sizes, 1)
    return stats.binom.logpmf(counts[:, None], sizes, detection).sum(axis=0)


def estimate(counts: Array) -> float:
    """The maximum-likelihood N, or infinity where the likelihood keeps rising."""
    sizes = np.arange(max(counts.max(), 1), LARGEST + 1)
    best = sizes[profile(counts, sizes).argmax()]
    return float(best) if best < LARGEST else np.inf

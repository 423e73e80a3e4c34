"""Five groups of ten observations with variance one, estimated with and without pooling."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from analyses.pooling.exact import posterior_means
from shoal.arrays import Array

PATTERN = np.array([0.0, -1, 1, -2, 2])
SCENARIOS = {"Similar": 0.1 * PATTERN, "Unrelated": 100 * PATTERN}
STANDARD_ERROR = float(np.sqrt(1 / 10))


def averages(truth: Array, replicates: int, rng: Generator) -> Array:
    """The groups' averages, one row per replicate. They are all that either estimate uses."""
    return rng.normal(truth, STANDARD_ERROR, (replicates, len(truth)))


def replicate(truth: Array, replicates: int, rng: Generator) -> pd.DataFrame:
    """For each replicate, both sums of squared errors and both estimates of the last mean."""
    unpooled = averages(truth, replicates, rng)
    pooled = posterior_means(unpooled, STANDARD_ERROR)
    errors = pd.DataFrame(
        {
            "hierarchical": ((pooled - truth) ** 2).sum(axis=1),
            "unpooled": ((unpooled - truth) ** 2).sum(axis=1),
            "fifth_hierarchical": pooled[:, -1],
            "fifth_unpooled": unpooled[:, -1],
        }
    )
    return errors.assign(gain=errors["unpooled"] - errors["hierarchical"])


def curve(steps: Array, replicates: int, seed: int) -> pd.DataFrame:
    """The mean gain from pooling as the step between the means grows, on common noise."""
    rows = []
    for step in steps:
        errors = replicate(step * PATTERN, replicates, np.random.default_rng(seed))
        share = errors["gain"] / errors["unpooled"].mean()
        rows.append({"step": step, "saved": share.mean(), "error": share.sem()})
    return pd.DataFrame(rows)

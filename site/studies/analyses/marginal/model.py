"""The one-way models of Schofield's slides, with every group's parameters sampled."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shoal.inference.definition import ModelDefinition

CENTRE_SD, SPREAD_DF, SPREAD_SCALE = 100.0, 3, 5.0
"""A population's centre is Normal(0, 100) and its spread half-t(3, 5)."""


def population(name: str, data: Any) -> Any:
    """One value per group from a normal population, which is learned unless it is held.

    `centred` is 1 to sample the values themselves, and 0 to sample their standard scores.
    """
    import pymc as pm

    alpha = pm.Normal(f"alpha_{name}", 0, CENTRE_SD)
    kappa = pm.HalfStudentT(f"kappa_{name}", nu=SPREAD_DF, sigma=SPREAD_SCALE)
    spread = pm.math.switch(data.held > 0, data.held, kappa) if name == "mean" else kappa
    z = pm.Normal(f"{name}_z", data.centred * alpha, spread**data.centred, shape=data.mean.shape)
    return alpha + spread ** (1 - data.centred) * (z - data.centred * alpha)


def known_variance(data: Any) -> None:
    """Group means from a population; each group's average has a known standard error."""
    import pymc as pm

    mu = pm.Deterministic("mu", population("mean", data))
    pm.Normal("average", mu, data.se, observed=data.mean)


def learned_variances(data: Any) -> None:
    """Group means from one population, and the logs of their SDs from another."""
    import pymc as pm

    mu = pm.Deterministic("mu", population("mean", data))
    log_sd = population("logsd", data)
    sigma = pm.Deterministic("sigma", pm.math.exp(log_sd))
    squares = data.squares + data.n * (data.mean - mu) ** 2
    pm.Potential("rows", -data.n * log_sd - squares / (2 * sigma**2))


def known_program(
    means: ArrayLike, se: ArrayLike, centred: bool = False, held: float = 0.0
) -> ModelDefinition:
    """The first model, for group averages. `held` fixes the spread between the groups."""
    mean, error = np.broadcast_arrays(np.asarray(means, float), np.asarray(se, float))
    data: dict[str, Any] = {"mean": mean, "se": error, "centred": float(centred), "held": held}
    start: dict[str, Any] = {
        "alpha_mean": (mean.mean(), mean.std()),
        "kappa_mean": (np.log(mean.std()), 0.5),
        "mean_z": (mean, error) if centred else (np.zeros_like(mean), 1.0),
    }
    return ModelDefinition(known_variance, data, start)


def learned_program(values: pd.Series, groups: pd.Series, held: float = 0.0) -> ModelDefinition:
    """The second model, for single observations. Groups are in sorted order."""
    by_group = values.groupby(groups)
    n, mean, sd = (by_group.agg(what).to_numpy(float) for what in ("size", "mean", "std"))
    data: dict[str, Any] = {
        "n": n,
        "mean": mean,
        "squares": (n - 1) * sd**2,
        "centred": 1.0,
        "held": held,
    }
    start: dict[str, Any] = {
        "alpha_mean": (mean.mean(), mean.std()),
        "alpha_logsd": (np.log(sd).mean(), 0.5),
        "kappa_mean": (np.log(mean.std()), 0.5),
        "kappa_logsd": (-0.5, 0.5),
        "mean_z": (mean, sd / np.sqrt(n)),
        "logsd_z": (np.log(sd), 1 / np.sqrt(2 * n)),
    }
    return ModelDefinition(learned_variances, data, start)

"""The same posterior, from the family that the reports use for known standard errors."""

import numpy as np

from analyses.marginal.model import CENTRE_SD, SPREAD_DF, SPREAD_SCALE
from analyses.pooling.simulate import STANDARD_ERROR
from shoal.arrays import Array
from shoal.models.fit import Fit, fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Sampler


def fit_averages(averages: Array, sampler: Sampler, seed: int) -> Fit:
    """Fit one replicate's averages under the slides' priors."""
    priors = {"mean": f"normal(0, {CENTRE_SD})", "between": f"half-t({SPREAD_DF}, {SPREAD_SCALE})"}
    settings = ModelSettings.model_validate({"family": "normal", "priors": priors})
    precision = np.full(len(averages), STANDARD_ERROR**-2)
    observations = Observations.of("known-se", averages, np.arange(len(averages)), precision)
    return fit_model(observations, settings, sampler, seed)

"""Small helpers for tests that fit models."""

from pathlib import Path

import numpy as np
import pandas as pd

from shoal.analysis.run import run
from shoal.data.load import load
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Sampler, Spec

DATA = Path(__file__).parents[1] / "data"


def analysis(data, **settings):
    """An unchecked analysis of a shipped file, a data frame or a dict of columns."""
    if isinstance(data, str):
        spec = Spec(data=DATA / data, validation="none", **settings)
        return run(spec, load(spec))
    spec = Spec(validation="none", **settings)
    return run(spec, load(spec, pd.DataFrame(data)))


def table(data, **settings):
    return analysis(data, **settings).estimates.groups.set_index("group")


def fish():
    rows = pd.read_csv(DATA / "fish.csv").query("Weight > 0")
    return Observations.of("mean", rows["Weight"], rows["Species"])


def fit(observations, draws=None, **settings):
    return fit_model(observations, ModelSettings(**settings), Sampler(draws=draws))


def rough(observations, family="means"):
    """One short run, for a test that does not need the chains to have converged."""
    return fit_model(
        observations, ModelSettings(family=family), Sampler(chains=2, draws=400), 1, False
    )


def converged(fitted):
    found = fitted.diagnostics
    mixed = found["rhat"].max() <= 1.01 and found["ess_bulk"].min() >= 400
    return mixed and fitted.trace.diverging.mean() <= 0.001


def holds(draws, truth):
    """Whether the truth lies in the central 99.8% of the draws."""
    low, high = np.quantile(draws, [0.001, 0.999], axis=0)
    return bool(np.all((low <= truth) & (truth <= high)))

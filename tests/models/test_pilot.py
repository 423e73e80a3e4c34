"""The first fit, on which the default's variance rests, must never run away."""

import numpy as np
import pandas as pd
import pytest

from shoal.analysis.observations import headline_observations
from shoal.data.load import load
from shoal.models.support import prepare
from shoal.spec import ModelSettings, Spec

COLUMNS = [
    {"count": "claims", "exposure": "years"},
    {"value": "paid", "exposure": "years"},
    {"count": "lapsed", "trials": "one"},
    {"value": "size"},
]


def thin_portfolio(seed):
    """Up to seven factors and a covariate, rare or common events, and tiny exposures."""
    rng = np.random.default_rng(seed)
    n, rate = int(rng.choice([1500, 6000])), rng.choice([0.05, 0.2, 2])
    rows = pd.DataFrame({"years": rng.uniform(0.003, 1, n), "age": rng.integers(18, 80, n)})
    relative, factors = np.exp((18 - rows["age"]) / 40), list("abcdefg")[: rng.integers(2, 8)]
    for name in factors:
        rows[name] = rng.integers(size := rng.integers(2, 12), size=n)
        relative *= rng.lognormal(0, rng.choice([0.1, 0.6]), size)[rows[name]]
    relative /= relative.mean()
    rows["claims"], rows["one"] = rng.poisson(rate * relative * rows["years"]), 1
    rows["paid"] = rows["claims"] * rng.lognormal(7, 1, n)
    rows["lapsed"], rows["size"] = rows["claims"].clip(upper=1), relative * rng.lognormal(7, 1, n)
    keys = COLUMNS[seed % len(COLUMNS)] | {"covariates": ["age"] * rng.integers(2)}
    spec = Spec(group=factors, **keys)
    return headline_observations(spec, load(spec, rows))


@pytest.mark.parametrize("seed", range(8))
def test_the_pilot_stays_near_the_actual_total_where_cells_are_thin(seed):
    observations = thin_portfolio(seed)
    first = prepare(observations, ModelSettings(family="means"))[1].first
    total = first.fitted @ first.cells.moments.weight
    assert total == pytest.approx(observations.y @ observations.weight, rel=0.25)

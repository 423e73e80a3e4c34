"""Fitted effects against the truth. The data are simulated."""

import numpy as np
import pandas as pd
import pytest
from passages import catalogue, said

from shoal.explore.curves import effects


def test_a_u_shape_is_recovered_and_shown():
    rng, n = np.random.default_rng(0), 6000
    rows = pd.DataFrame({"Zone": rng.choice(list("ABCDE"), n), "Age": rng.uniform(20, 80, n)})

    def truth(age):
        return ((age - 50) / 30) ** 2

    rows["Claims"] = rng.poisson(2 * np.exp(truth(rows.Age)))
    made = catalogue(rows, group="Zone", count="Claims", covariates=["Age"], family="poisson")
    (effect,) = effects(made.analysis.parts[0].recommended)
    expected = truth(effect.values) - truth(effect.median)
    assert effect.draws.mean(axis=0) == pytest.approx(expected, abs=0.15)
    assert made.figure("effects").data["y"].to_numpy() == pytest.approx(np.exp(expected), rel=0.17)
    assert "@fig-effects" in said(made, "covariates")

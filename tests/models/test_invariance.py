"""Row order, labels and units change no conclusion."""

import numpy as np
import pytest

from benchmarks import simulated
from shoal.models.choice import choose
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Sampler


def figures(observations, family):
    choice = choose(observations, ModelSettings(family=family))
    fitted = fit_model(observations, choice.settings, Sampler(), seed=1)
    return (
        fitted.family.name,
        fitted.estimate,
        fitted.expected.std(axis=0),
        fitted.credibility.factor,
    )


def assert_same(first, second, back=lambda x: x, order=slice(None)):
    assert first[0] == second[0]
    # Monte Carlo error is about 0.02 posterior SDs in each run.
    assert (np.abs(back(second[1][order]) - first[1]) < 0.15 * first[2]).all()
    assert second[3][order] == pytest.approx(first[3], abs=0.03)


@pytest.mark.parametrize("family", [None, "normal", "lognormal", "gamma"])
@pytest.mark.parametrize("seed", [0, 1])
def test_order_labels_and_units(family, seed):
    rng = np.random.default_rng(seed)
    observations = simulated.amounts(
        rng, simulated.gamma(4), simulated.sizes(rng, 8, 4, 60)
    ).observations
    plain, shuffle = figures(observations, family), rng.permutation(len(observations))
    renamed = Observations.of("mean", observations.y[shuffle], -observations.group[shuffle])
    assert_same(plain, figures(renamed, family), order=slice(None, None, -1))
    unit = (1e9, 1e-6)[seed]
    assert_same(
        plain, figures(observations.with_y(observations.y * unit), family), lambda x: x / unit
    )


def test_the_origin_under_normal():
    rng = np.random.default_rng(0)
    observations = simulated.amounts(
        rng, simulated.normal, simulated.sizes(rng, 8, 3, 30)
    ).observations
    moved = figures(observations.with_y(observations.y - 1e8), "normal")
    assert_same(figures(observations, "normal"), moved, lambda x: x + 1e8)

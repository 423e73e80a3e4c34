"""Row order, labels and units change no conclusion."""

import numpy as np
import pytest

from benchmarks import simulated
from shoal.models.choice import choose
from shoal.models.fit import fit_model
from shoal.models.sample import Sample
from shoal.spec import ModelSettings, Sampler


def figures(sample, family):
    choice = choose(sample, ModelSettings(family=family))
    fitted = fit_model(sample, choice.settings, Sampler(), seed=1)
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
    sample = simulated.amounts(rng, simulated.gamma(4), simulated.sizes(rng, 8, 4, 60)).sample
    plain, shuffle = figures(sample, family), rng.permutation(len(sample))
    renamed = Sample.of("mean", sample.y[shuffle], -sample.group[shuffle])
    assert_same(plain, figures(renamed, family), order=slice(None, None, -1))
    unit = (1e9, 1e-6)[seed]
    assert_same(plain, figures(sample.with_y(sample.y * unit), family), lambda x: x / unit)


def test_the_origin_under_normal():
    rng = np.random.default_rng(0)
    sample = simulated.amounts(rng, simulated.normal, simulated.sizes(rng, 8, 3, 30)).sample
    moved = figures(sample.with_y(sample.y - 1e8), "normal")
    assert_same(figures(sample, "normal"), moved, lambda x: x + 1e8)

"""Deviances, the Gini index and the plain GLM, against their definitions."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from shoal.analysis import scores
from shoal.analysis.glm import fit_glm

Y, MEAN = np.array([1.0, 3.0, 7.0]), np.array([2.0, 2.5, 4.0])


@pytest.mark.parametrize(
    ("measure", "y", "mean", "density"),
    [
        (scores.POISSON, Y - 1, MEAN, stats.poisson.logpmf),
        (scores.GAMMA, Y, MEAN, lambda y, mean: stats.expon.logpdf(y, scale=mean)),
        (scores.SQUARED_ERROR, -Y, MEAN, stats.norm.logpdf),
        (scores.BINOMIAL, np.array([0.0, 1, 1]), MEAN / 5, stats.bernoulli.logpmf),
    ],
)
def test_a_deviance_is_twice_the_log_likelihood_ratio(measure, y, mean, density):
    np.testing.assert_allclose(measure.deviance(y, mean), 2 * (density(y, y) - density(y, mean)))


def test_tweedie_deviance_at_power_one_and_a_half():
    expected = 4 * (np.sqrt(Y - 1) - np.sqrt(MEAN)) ** 2 / np.sqrt(MEAN)
    np.testing.assert_allclose(scores.TWEEDIE.deviance(Y - 1, MEAN), expected)


def test_the_gini_index_counts_concordant_pairs():
    rng = np.random.default_rng(0)
    predicted, weight = rng.integers(1, 6, 200).astype(float), rng.uniform(0.1, 1, 200)
    totals = rng.poisson(predicted * weight)
    pairs = np.sign(predicted[:, None] - predicted) * np.outer(totals, weight)
    found = scores.gini(*scores.lorenz(predicted, totals, weight))
    assert found == pytest.approx(pairs.sum() / totals.sum() / weight.sum())


@pytest.mark.parametrize("name", ["POISSON", "GAMMA", "TWEEDIE", "BINOMIAL", "SQUARED_ERROR"])
def test_the_glm_minimises_its_deviance(name):
    measure, rng = getattr(scores, name), np.random.default_rng(1)
    codes, weight = [rng.integers(0, n, 2000) for n in (3, 4)], rng.uniform(5, 10, 2000)
    y = rng.beta(2 + codes[0], 3 + codes[1])
    design = np.hstack([np.eye(3)[codes[0]], np.eye(4)[codes[1], 1:]])
    inverse = {"log": np.exp, "logit": special.expit, "identity": np.asarray}[measure.link]
    best = optimize.minimize(
        lambda beta: np.mean(weight * measure.deviance(y, inverse(design @ beta))), np.zeros(6)
    )
    found = fit_glm(codes, y, weight, measure).predict(codes)
    np.testing.assert_allclose(found, inverse(design @ best.x), rtol=2e-3)


def test_the_glm_gives_a_level_with_no_claims_a_rate_and_a_new_one_the_middle():
    level, y = np.repeat([0, 1, 2], 20), np.repeat([0.0, 1, 2], 20)
    none, one, two, new = fit_glm([level], y, np.ones(60), scores.POISSON).predict([np.arange(4)])
    assert 1e-3 < none < 0.05 and none < new < two
    assert (one, two) == pytest.approx((1, 2), rel=0.02)

"""The forms that spare the sampler from visiting every row, against the exact likelihood."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks import simulated
from shoal.models.families.beta_binomial import BetaBinomial
from shoal.models.fit import fit_model
from shoal.models.scales import LOGIT
from shoal.spec import Covariate, Sampler

SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        "student-t",
        pytest.param("lognormal", marks=SLOW),
        *(pytest.param(name, marks=SLOW) for name in ("gamma", "negative-binomial", "binomial")),
    ],
)
def test_blocks_give_the_exact_posterior(name, monkeypatch):
    rng = np.random.default_rng(4)
    group, x = rng.choice(5, 1800, p=[0.6, 0.25, 0.1, 0.04, 0.01]), rng.standard_normal(1800)
    data, settings = simulated.from_family(name, rng, group, 0.5 * x)
    rows = replace(data.observations, covariates={Covariate(column="x", shape="line"): x})
    fast = fit_model(rows, settings, Sampler(chains=2), careful=False)
    assert np.abs(fast.model.approximation(fast.draws)).max() < 0.25
    monkeypatch.setattr("shoal.models.structure.regression.MANY_CELLS", 10_000)
    exact = fit_model(rows, settings, Sampler(chains=2), careful=False)
    assert exact.model.approximation(exact.draws) is None
    ours, theirs = (np.column_stack([f.expected, f.draws["slope"]]) for f in (fast, exact))
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 0.25 * theirs.std(axis=0)).all()
    assert ours.std(axis=0) == pytest.approx(theirs.std(axis=0), rel=0.2)


def test_the_beta_binomials_sums_are_scipys():
    trials, count = np.array([1.0, 7, 7, 40, 3000, 9]), np.array([0.0, 7, 2, 2, 900, 0])
    p = {"location": np.array([[-1.0], [0.5]]) + np.zeros(6), "sigma": np.array([[0.3], [0.05]])}
    mean, size = LOGIT.inverse(p["location"]), p["sigma"] ** -2
    twin = stats.betabinom(trials.astype(int), size * mean, size * (1 - mean))
    below, upto = BetaBinomial(LOGIT).cdf(count / trials, trials, p)
    assert below == pytest.approx(twin.cdf(count - 1))
    assert upto == pytest.approx(twin.cdf(count))

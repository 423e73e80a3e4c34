from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analyses.fitting import Fits
from analyses.marginal.forms import FORMS, compare
from analyses.marginal.model import known_program
from analyses.marginal.study import run
from analyses.pooling.exact import posterior_means
from shoal.spec import Sampler

# JAGS 4.3.1, four chains of 100,000 draws; species in alphabetical order.
JAGS_MU = [6.3635, 4.9196, 5.4581, 6.3565, 4.9514, 2.3732, 6.1076]
JAGS_SIGMA = [0.38511, 0.58326, 1.0724, 0.66805, 0.55372, 0.3887, 0.62662]


@pytest.fixture(scope="module")
def study(shipped):
    return run(shipped("fish"), size=50_000, draws=1000)


@pytest.mark.slow
def test_each_hierarchy_has_its_marginal_form(study):
    assert len(study.forms) == 5
    assert study.forms["p"].min() > 0.001


def test_a_wrong_marginal_form_is_rejected():
    wrong = replace(FORMS[1], cdf=lambda y: stats.t.cdf(y, 5))
    assert compare(wrong, 50_000, np.random.default_rng(1))[1] < 1e-6


@pytest.mark.slow
@pytest.mark.parametrize(("centred", "spread"), [(True, 0.8), (False, 0.3)])
def test_the_first_model_matches_quadrature_where_its_form_suits_the_data(centred, spread):
    means = np.random.default_rng(1).normal(0, spread, 20)
    fits = Fits(Sampler(target_accept=0.9), 1)
    sampled = fits.fit("first", known_program(means, 0.3, centred))["mu"].mean(axis=0)
    assert fits.log[0].converged
    np.testing.assert_allclose(sampled, posterior_means(means[None], 0.3)[0], atol=0.03)


@pytest.mark.slow
def test_the_funnel_goes_when_the_means_are_integrated_out(study):
    centred, _, integrated = study.ways
    assert integrated.converged
    assert not centred.converged


@pytest.mark.slow
def test_the_second_model_matches_jags(study):
    assert study.convergence[1].converged
    np.testing.assert_allclose(study.species["mu_estimate"], JAGS_MU, atol=0.02)
    np.testing.assert_allclose(study.species["sigma_estimate"], JAGS_SIGMA, rtol=0.025)

"""The safe model on simulated claims whose dispersion is known."""

import numpy as np
import pytest

from benchmarks import simulated
from benchmarks.accuracy import SAMPLER, default_fit, policy_score
from shoal.models.dispersion import measure_dispersion
from shoal.models.families.means import FAMILY, Quasi
from shoal.models.fit import fit_prepared
from shoal.models.sample import Sample
from shoal.models.scales import IDENTITY, LOG
from shoal.models.structure.gamma_rates import GammaRates
from shoal.spec import ModelSettings


def test_rare_claims_in_tiny_groups_have_the_compound_poisson_dispersion():
    group = np.repeat(np.arange(2000), 2)
    sample = simulated.policies(np.random.default_rng(0), group, 0.15).sample
    # The second moment of an exponential claim of mean 1,000, over that mean.
    assert np.median(measure_dispersion(sample, LOG).by_group) == pytest.approx(2000, rel=0.25)


def test_groups_without_a_claim_are_pooled_and_covered():
    score = policy_score("2–20", 0.05, repeats=8)
    assert score.coverage > 0.88 and score.against("bs") < 1.1


def test_a_group_of_zeros_is_not_taken_for_a_fixed_price():
    y = [0, 0, 0, 5, 5, 5, 0, 9, 2, 7, 0, 30]
    fit = default_fit(Sample.of("mean", y, np.repeat(range(4), 3)), 1)
    assert list(fit.model.tied) == [False, True, False, False]


def test_an_overall_mean_of_zero_is_no_obstacle():
    sample = Sample.of("mean", [-3, -1, 1, 3], [0, 0, 1, 1])
    assert measure_dispersion(sample, IDENTITY).by_group == pytest.approx(2)


def test_damping_leaves_a_large_groups_interval_as_wide_as_its_true_error():
    rng = np.random.default_rng(3)
    scale, n = np.geomspace(100, 10_000, 8), np.array([400] * 4 + [4] * 3 + [60])
    group = np.repeat(range(8), n)
    y = rng.gamma(0.5, 2 * scale[group]) * (np.arange(len(group)) % 9 > 0)
    sample = Sample.of("mean", y, group)
    damped = Quasi(LOG, measured=measure_dispersion(sample, LOG, variation=0))
    fit = fit_prepared(FAMILY, GammaRates(sample, ModelSettings(), damped), SAMPLER, 1)
    error = scale * np.sqrt((3 * 8 / 9 - (8 / 9) ** 2) / n)
    assert fit.expected.std(axis=0)[n > 30] == pytest.approx(error[n > 30], rel=0.4)

"""Held-out scores against closed forms and real refits."""

from dataclasses import replace

import numpy as np
import pytest
from checking import case_of, normal_sample
from scipy import special

from shoal.checks.comparison import benchmarks, gain
from shoal.checks.extensions import judge
from shoal.models.fit import fit_model
from shoal.spec import ModelSettings


@pytest.fixture(scope="module")
def case():
    return case_of(normal_sample(6, 20, seed=1), family="normal", thresholds={"pareto_k": 1})


def test_importance_sampling_agrees_with_refitting(case):
    sample = case.sample
    for i in (0, int(np.argmin(case.loo.density))):
        row = sample.take(np.array([i]))
        without = fit_model(sample.take(np.arange(len(sample)) != i), case.fit.settings)
        exact = special.logsumexp(without.log_density(row)) - np.log(len(without))
        assert case.loo.density[i] == pytest.approx(exact, abs=0.15)
        assert case.loo.pit[i] == pytest.approx(without.cdf(row)[0].mean(), abs=0.02)
        assert case.loo.prediction[i] == pytest.approx(without.mean(row).mean(), abs=0.5)


def test_the_simple_methods_do_not_see_the_held_out_row(case):
    y, found = case.sample.y, benchmarks(case.panel)
    assert found["complete pooling"][0] == pytest.approx(y[1:].mean())
    assert found["no pooling"][0] == pytest.approx(y[1:20].mean())
    ends = sorted([found["complete pooling"][0], found["no pooling"][0]])
    assert ends[0] < found["Bühlmann–Straub"][0] < ends[1]


def test_a_harmful_alternative_is_called_so_unless_pareto_k_forbids_it(case):
    priors = {"groups": {"0": {"mean": 20, "sd": 1}}}
    other = case.panel.case(ModelSettings(family="normal", priors=priors), "far off")
    assert judge(other, case).verdict == "does harm"
    assert judge(case, other).verdict == "helps"
    sound = case.loo
    case.loo = replace(sound, pareto_k=np.append(sound.pareto_k[1:], 1.2))
    assert not gain(case, other).clear()
    assert judge(case, other).verdict == "cannot be judged"
    case.loo = sound


def test_one_mildly_high_k_voids_a_gain_only_if_its_row_made_the_gain():
    case = case_of(normal_sample(6, 20, seed=1), family="normal")
    other = case.panel.case(ModelSettings(family="normal"), "twin")
    k = np.append(0.8, np.zeros(len(case.loo.density) - 1))
    spread, lumped = np.ones(len(k)), np.append(len(k), np.zeros(len(k) - 1))
    for lead, reliable in ((spread, True), (lumped, False)):
        other.loo = replace(case.loo, density=case.loo.density + lead, pareto_k=k)
        assert gain(other, case).reliable == gain(case, other).reliable == reliable

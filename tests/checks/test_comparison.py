"""Held-out scores against closed forms and real refits."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from checking import case_of, normal_sample, validated
from scipy import special

from shoal.checks.comparison import benchmarks, gain
from shoal.models.fit import fit_model


@pytest.fixture(scope="module")
def case():
    return case_of(normal_sample(6, 20, seed=1), family="normal", thresholds={"pareto_k": 1})


def test_importance_sampling_agrees_with_refitting(case):
    observations = case.observations
    for i in (0, int(np.argmin(case.subject.loo.density))):
        row = observations.take(np.array([i]))
        without = fit_model(
            observations.take(np.arange(len(observations)) != i), case.model.fit.settings
        )
        exact = special.logsumexp(without.log_density(row)) - np.log(len(without))
        assert case.subject.loo.density[i] == pytest.approx(exact, abs=0.15)
        assert case.subject.loo.pit[i] == pytest.approx(without.cdf(row)[0].mean(), abs=0.02)
        assert case.subject.loo.prediction[i] == pytest.approx(without.mean(row).mean(), abs=0.5)


def test_the_simple_methods_do_not_see_the_held_out_row(case):
    y, found = case.observations.y, benchmarks(case.data)
    assert found["complete pooling"][0] == pytest.approx(y[1:].mean())
    assert found["no pooling"][0] == pytest.approx(y[1:20].mean())
    ends = sorted([found["complete pooling"][0], found["no pooling"][0]])
    assert ends[0] < found["Bühlmann–Straub"][0] < ends[1]


def test_a_harmful_alternative_is_called_so():
    far = {"family": "normal", "priors": {"groups": {"0": {"mean": 20, "sd": 1}}}}
    found = validated(normal_sample(6, 20, seed=1), family="normal", alternatives={"far off": far})
    assert [(own.base, own.verdict) for own in found.extensions] == [("normal", "does harm")]


@pytest.mark.parametrize(
    ("k", "lumped", "reliable"), [(0.8, False, True), (0.8, True, False), (1.2, False, False)]
)
def test_one_high_k_voids_a_gain_if_it_reaches_one_or_its_row_made_the_gain(k, lumped, reliable):
    base = case_of(normal_sample(6, 20, seed=1), family="normal").subject
    first = np.arange(len(base.loo.density)) == 0
    lead = first * len(first) if lumped else 1
    loo = replace(base.loo, density=base.loo.density + lead, pareto_k=first * k)
    other = SimpleNamespace(loo=loo, data=base.data)
    assert gain(other, base).reliable == gain(base, other).reliable == reliable

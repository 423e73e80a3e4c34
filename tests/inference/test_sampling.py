import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fits import converged, fish, fit

from shoal.inference.sampling import Bound, sample
from shoal.models.observations import Observations
from shoal.models.support import prepare
from shoal.spec import ModelSettings, Sampler

SCRIPT = """
import sys
from fits import fish, fit
print(fit(fish(), 200, family="conjugate").expected.sum().hex(), "pymc" in sys.modules)
"""


def definition():
    return prepare(fish(), ModelSettings(family="gamma"))[1].definition()


def test_one_seed_gives_the_same_draws_on_one_core_and_two():
    one, two = (sample(definition(), Sampler(draws=50), 7, cores)[0] for cores in (1, 2))
    other = sample(definition(), Sampler(draws=50), 8)[0]
    assert all(np.array_equal(one[name], two[name]) for name in one)
    assert not np.array_equal(one["mean"], other["mean"])


def test_the_gradient_matches_finite_differences():
    bound = Bound(definition())
    x = np.random.default_rng(0).normal(size=bound.size)
    steps = 1e-5 * np.eye(bound.size)
    numeric = [(bound.logp(x + step)[0] - bound.logp(x - step)[0]) / 2e-5 for step in steps]
    assert bound.logp(x)[1] == pytest.approx(numeric, rel=1e-4, abs=1e-5)


@pytest.mark.slow
def test_a_kernel_is_reused_without_pymc_and_rebuilt_when_damaged(tmp_path):
    environment = os.environ | {"SHOAL_CACHE": str(tmp_path)}

    def run():
        command, tests = [sys.executable, "-c", SCRIPT], Path(__file__).parents[1]
        return subprocess.check_output(command, cwd=tests, env=environment, text=True).split()

    here = fit(fish(), 200, family="conjugate").expected.sum().hex()
    assert run() == [here, "True"]
    assert run() == [here, "False"]
    code = next(tmp_path.rglob("*.nbc"))
    code.write_bytes(code.read_bytes()[:-100])
    assert run() == [here, "True"]


def test_a_short_run_is_lengthened_unless_the_user_fixed_its_draws(monkeypatch):
    assert fit(fish(), 20, family="conjugate").trace.settings.draws == 20
    monkeypatch.setattr("shoal.inference.sampling.DEFAULT_DRAWS", 50)
    first, longer = fit(fish(), 50, family="gamma"), fit(fish(), family="gamma")
    chains = longer.trace.by_chain(longer.expected)
    assert longer.reruns and chains.shape[1] == longer.trace.settings.draws > 150
    assert np.array_equal(chains[:, :50], first.trace.by_chain(first.expected))
    assert not np.isin(chains[0, 51:, 0], chains[0, :50, 0]).any()


def test_a_run_that_diverges_is_repeated_with_smaller_steps(monkeypatch):
    def diverging_at_first(definition, settings, seed):
        draws, trace = sample(definition, settings, seed)
        trace.diverging[:, :5] = settings.target_accept == Sampler().target_accept
        return draws, trace

    monkeypatch.setattr("shoal.models.fit.run_sampler", diverging_at_first)
    fitted = fit(fish(), 500, family="conjugate")
    assert fitted.reruns == 1 and not fitted.trace.diverging.any()
    assert fitted.trace.settings.target_accept > Sampler().target_accept


@pytest.mark.parametrize("family", ["student-t", "gamma"])
def test_large_groups_with_one_heavy_tailed_shape_need_no_rerun(family):
    rng, group = np.random.default_rng(2), np.repeat(np.arange(30), 200)
    y = group + rng.standard_t(3, 6000) if family == "student-t" else rng.lognormal(group / 9, 1.2)
    fitted = fit(Observations.of("mean", y, group), family=family)
    assert fitted.reruns == 0 and converged(fitted)


def test_overrelaxed_means_keep_the_closed_form_posterior():
    # With known errors and a nearly flat population, each mean is normal about its own value.
    values, errors = 1000.0 * np.arange(6), np.arange(1.0, 7)
    fitted = fit(Observations.of("known-se", values, np.arange(6), errors**-2), family="normal")
    assert fitted.expected.std(axis=0) == pytest.approx(errors, rel=0.05)
    assert (np.abs(fitted.estimate - values) < 0.05 * errors).all()
    assert fitted.diagnostics.query("quantity == 'expected'")["ess_bulk"].min() > len(fitted)


def test_a_vanishing_difference_in_spreads_still_holds_each_group_to_its_population():
    definition = prepare(fish(), ModelSettings(family="normal"))[1].definition()
    bound, x = Bound(definition), np.zeros(11)
    assert sorted(definition.start)[3:] == ["spread_between", "spread_z"] and bound.size == 11
    x[3] = -120
    at_centre = bound.logp(x)[0]
    x[4:] = 2
    assert at_centre - bound.logp(x)[0] == pytest.approx(7 * 2**2 / 2)

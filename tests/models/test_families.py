"""Every family on simulated data with known truth."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from fits import converged, fit, holds
from scipy import stats

from benchmarks import simulated
from shoal.models.families import FAMILIES
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import Sampler

RARE = ("negative-binomial", "beta-binomial")
each_family = pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.slow if n in RARE else ()) for n in FAMILIES]
)


def portfolio(name, smallest, largest, groups=12):
    rng = np.random.default_rng(3)
    return simulated.from_family(name, rng, simulated.sizes(rng, groups, smallest, largest))


@each_family
@pytest.mark.parametrize("sizes", [(2, 12), (150, 300)], ids=["sparse", "rich"])
def test_converges_and_recovers_the_means(name, sizes):
    data, settings = portfolio(name, *sizes, groups=12 if sizes[0] < 10 else 5)
    fitted = fit_model(data.observations, settings)
    assert converged(fitted)
    assert holds(fitted.expected, data.truth)


@each_family
def test_simulation_density_and_moments_agree(name):
    data, settings = portfolio(name, 10, 30)
    fitted = fit_model(data.observations, settings, Sampler(draws=100, tune=150), careful=False)
    one, rng = pickle.loads(pickle.dumps(fitted)).thin(1), np.random.default_rng(0)
    row = np.flatnonzero(data.observations.group == data.observations.moments.n.argmax())[0]
    rows = data.observations.take(np.full(4000, row))
    rows = rows.with_y(one.simulate(rng, rows)[0])
    below, upto = (p[0] for p in one.cdf(rows))
    assert stats.kstest(rng.uniform(below, upto + 1e-15), "uniform").pvalue > 0.001
    assert rows.y.mean() == pytest.approx(one.mean(rows)[0, 0], abs=4 * stats.sem(rows.y))
    if (variance := one.variance(rows)) is not None:
        many = one.simulate(rng, data.observations.take(np.full(300_000, row)))
        assert many.var() == pytest.approx(variance[0, 0], rel=0.25)
    if one.likelihood.distributional:
        step = 1e-5 * (not one.likelihood.discrete)
        mass = one.cdf(rows.with_y(rows.y + step))[1][0] - below
        assert np.exp(one.log_density(rows)[0]) == pytest.approx(
            mass / (step or 1), rel=0.01, abs=1e-8
        )
    assert np.isfinite(fitted.prior(rng, 200).simulate(rng, data.observations)).all()
    assert fitted.description.likelihood


def test_student_t_finds_its_tails_and_ignores_an_outlier():
    data, _ = portfolio("student-t", 80, 120, groups=6)
    y = data.observations.y.copy()
    y[0] = 1e4
    fitted = fit(data.observations.with_y(y), family="student-t")
    assert holds(fitted.expected, data.truth)
    assert 2 < np.median(fitted.draws["df"]) < 6


def test_mixture_orders_and_recovers_its_components():
    rng = np.random.default_rng(1)
    group = np.repeat(list("abc"), 150)
    y = rng.normal(50, 2, 450) + (group == "b") * 12 * (rng.uniform(size=450) < 0.3)
    fitted = fit(Observations.of("mean", y, group), family="mixture", mixture="B")
    low, high = (p.draws for p in fitted.parameters if p.name == "component")
    assert (low < high).all()
    assert holds(low, 50) and holds(high, 62) and holds(fitted.draws["share"], 0.3)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "sigma"), [("negative-binomial", 3), ("beta-binomial", 10)])
def test_overdispersion_is_recovered(name, sigma):
    data, settings = portfolio(name, 40, 60)
    assert holds(fit_model(data.observations, settings).draws["sigma"], sigma**-0.5)


def test_a_group_prior_gives_the_normal_closed_form():
    observations = Observations.of("known-se", [10, 14, 30, 12], list("abcd"), np.full(4, 1 / 16))
    priors = {"groups": {"c": {"mean": 20, "sd": 3}}}
    draws = fit(observations, 5000, family="normal", priors=priors).expected[:, 2]
    precision = 1 / 16 + 1 / 9
    assert draws.mean() == pytest.approx((30 / 16 + 20 / 9) / precision, abs=0.06)
    assert draws.std() == pytest.approx(precision**-0.5, rel=0.02)


def test_a_group_prior_gives_the_gamma_closed_form():
    observations = Observations.of("frequency", [0.1, 0.2, 0.3], list("abc"), np.full(3, 20))
    priors = {"groups": {"c": {"mean": 0.1, "sd": 0.05}}}
    draws = fit(observations, 5000, family="poisson", priors=priors).expected[:, 2]
    assert stats.kstest(draws, stats.gamma(4 + 6, scale=1 / (40 + 20)).cdf).pvalue > 0.001


@pytest.mark.parametrize("name", ["poisson", "means"])
def test_a_group_prior_is_in_the_datas_units_under_a_tariff(name):
    rows = Observations.of("frequency", [0.1, 0.2, 0.3, 0.1], list("abcd"), np.full(4, 20))
    rows = replace(rows, tariff=np.array([0.1, 0.15, 0.2, 0.1]))
    priors = {"groups": {"c": {"mean": 0.25, "sd": 0.005}}}
    draws = fit(rows, family=name, priors=priors).expected[:, 2]
    assert draws.mean() == pytest.approx(0.25, rel=0.02)
    assert draws.std() == pytest.approx(0.005, rel=0.2)


@pytest.mark.parametrize("name", ["lognormal", "gamma", "means"])
def test_a_tight_group_prior_is_in_the_datas_units(name):
    data, _ = portfolio("gamma", 3, 6)
    fitted = fit(data.observations, family=name, priors={"groups": {"0": {"mean": 700, "sd": 7}}})
    assert fitted.estimate[0] == pytest.approx(700, rel=0.01)
    assert fitted.expected[:, 0].std() == pytest.approx(7, rel=0.1)

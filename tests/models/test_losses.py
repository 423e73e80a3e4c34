"""The families of single losses, against SciPy's distributions and numerical integration."""

from dataclasses import replace

import numpy as np
import pytest
from fits import converged, holds
from scipy import integrate, stats

from benchmarks import limits, simulated
from shoal.models.bounds import Bounds
from shoal.models.families.lognormal import Lognormal
from shoal.models.families.pareto import Pareto
from shoal.models.families.weibull import Weibull
from shoal.models.fit import fit_model
from shoal.models.quadrature import gauss_points
from shoal.spec import ModelSettings, Sampler

ONE = np.ones(1)
each_family = pytest.mark.parametrize("family", [Lognormal, Pareto, Weibull])
each_floor = pytest.mark.parametrize("floor", [0.0, 30.0, 3000.0])


def pair(family, floor, sigma=1.3):
    """A likelihood with its parameters, and the same distribution in SciPy."""
    likelihood, p = (
        family(floor=floor, ceiling=1e5),
        {"location": np.log(500 * ONE), "sigma": sigma * ONE},
    )
    own = {
        name: value.item() for name, value in likelihood.textbook(*likelihood.parameters(p)).items()
    }
    if family is Lognormal:
        return likelihood, p, stats.lognorm(own["sigma"], scale=np.exp(own["mu"]))
    if family is Pareto:
        return likelihood, p, stats.lomax(own["alpha"], floor, own["theta"])
    return likelihood, p, stats.weibull_min(own["shape"], scale=own["scale"])


@each_family
@each_floor
def test_the_likelihood_is_truncated_and_censored(family, floor):
    likelihood, p, twin = pair(family, floor)
    deductible, limit = floor + 200, floor + 9000
    p |= {"deductible": deductible * ONE, "limit": limit * ONE}
    x, base = np.array([deductible + 1, floor + 2500, limit]), twin.logsf(deductible)
    exact = np.append(twin.logpdf(x[:2]), twin.logsf(limit)) - base
    assert likelihood.log_density(x, ONE, p) == pytest.approx(exact)
    below, upto = likelihood.cdf(x, ONE, p)
    assert below == pytest.approx(-np.expm1(twin.logsf(x) - base))
    assert upto.tolist() == [*below[:2], 1]


@each_family
@each_floor
@pytest.mark.parametrize("sigma", [0.1, 0.5, 1.0, 2.5])
def test_limited_moments_are_the_integrals(family, floor, sigma):
    likelihood, p, twin = pair(family, floor, sigma)
    low, high = floor + 100, floor + 20_000
    p |= {"deductible": low * ONE, "limit": high * ONE}
    x = np.geomspace(low, high, 40_001)
    survival = np.exp(twin.logsf(x) - twin.logsf(low))
    mean, square = (low**k + integrate.simpson(k * x ** (k - 1) * survival, x=x) for k in (1, 2))
    assert likelihood.mean(ONE, p) == pytest.approx(mean, rel=1e-6)
    assert likelihood.variance(ONE, p) == pytest.approx(square - mean**2, rel=1e-4)


@each_family
@each_floor
def test_the_predictor_is_the_log_of_the_median_excess(family, floor):
    likelihood, p, _ = pair(family, floor)
    losses = likelihood.draw(
        np.random.default_rng(0), p | {"limit": 1e5 * ONE}, np.zeros(200_000, int)
    )
    assert np.median(losses) - floor == pytest.approx(
        500, rel=0.08 if family is Lognormal else 0.03
    )
    assert losses.mean() == pytest.approx(
        likelihood.mean(ONE, p).item(), abs=4.5 * stats.sem(losses)
    )


def test_gauss_points_stand_for_the_values():
    rng = np.random.default_rng(0)
    cell = np.append(rng.integers(2, size=20_000), [2, 3, 3, 4, 4])
    values = np.append(rng.gumbel(size=20_000), [5, 1, 2, 7, 7])
    owner, points, weight = gauss_points(values, cell, 0.9)
    assert len(points) < 90
    for f, error in ((lambda x: x**3, 1e-9), (lambda x: np.exp(-x), 5e-4)):
        exact = np.bincount(cell, f(values))
        assert np.bincount(owner, weight * f(points)) == pytest.approx(exact, rel=error)


@pytest.mark.parametrize(
    ("name", "tail"), [(name.split(",")[0].lower(), tail) for name, tail in limits.TAILS.items()]
)
def test_limited_means_are_recovered_whatever_the_units(name, tail):
    rng, settings = np.random.default_rng(2), ModelSettings(family=name)
    data = limits.recorded(rng, tail, simulated.sizes(rng, 8, 30, 3000))
    fit = fit_model(data.observations, settings, Sampler(chains=2))
    assert converged(fit) and holds(fit.expected, data.truth)
    recorded = data.observations.moments.mean
    errors = [np.log(figures / data.truth).std() for figures in (fit.estimate, recorded)]
    assert errors[0] < errors[1]
    bounds, y = data.observations.bounds, data.observations.y * 1e6
    scaled = replace(
        data.observations, y=y, bounds=Bounds.of(y, bounds.deductible * 1e6, bounds.limit * 1e6)
    )
    other = fit_model(scaled, settings, Sampler(chains=2)).estimate / 1e6
    assert (np.abs(other - fit.estimate) < 0.25 * fit.expected.std(axis=0)).all()

from dataclasses import replace

import numpy as np
import pytest

from analyses.fibres.model import car_basis, definition
from analyses.fibres.simulate import car_covariance
from analyses.fibres.study import muscle, run
from analyses.fitting import Fits
from shoal.spec import Sampler


@pytest.mark.parametrize("rho", [0, 0.5, 0.95])
def test_the_basis_gives_the_covariance_of_the_autoregression(rho):
    section = muscle(8, 20)[0]
    for neighbours in (section.fascicle_neighbours(), section.fibre_neighbours(3)):
        basis, values = car_basis(neighbours)
        rebuilt = basis / (1 - rho * values) @ basis.T
        np.testing.assert_allclose(rebuilt, car_covariance(neighbours, rho), atol=1e-10)


def test_fibres_with_six_neighbours_lie_deepest_in_their_fascicle():
    section = muscle(8, 40)[0]
    for f in range(8):
        degree = section.fibre_neighbours(f).sum(axis=1)
        depth = section.fibre_depth[section.members(f)]
        assert degree.max() == 6
        assert depth[degree == 6].mean() > depth[degree < 6].mean() + 1


@pytest.mark.slow
def test_the_truth_is_recovered():
    study = run(fascicles=20, each=40, draws=300)
    assert study.convergence[0].rhat < 1.1
    parameters, fascicles = study.parameters, study.fascicles
    assert ((parameters["estimate"] - parameters["truth"]).abs() < 3 * parameters["sd"]).all()
    # The data, and not the Normal(0, 1) prior, have placed the average slope.
    assert parameters.loc[("level", 1), "lower"] > 0.15
    assert fascicles["covered"].mean() > 0.85
    intercepts = fascicles[fascicles["effect"] == "Intercept"]
    assert intercepts["estimate"].corr(intercepts["truth"]) > 0.7


@pytest.mark.slow
def test_the_working_values_guide_the_sampler_and_leave_the_posterior_alone():
    guided = definition(*muscle(5, 20)[:2])
    # With endless noise, the sampler moves the scores themselves.
    plain = replace(guided, data=guided.data | {"working_variance": 1e12})
    fits = Fits(Sampler(target_accept=0.9), 1)
    one, other = (fits.fit("share", model)["share"] for model in (guided, plain))
    error = one.std() * np.sqrt(sum(1 / fit.ess for fit in fits.log))
    assert one.mean() == pytest.approx(other.mean(), abs=4 * error)

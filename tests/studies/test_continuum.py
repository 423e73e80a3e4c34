import numpy as np
import pandas as pd
import pytest

from analyses.abundance.latent import Posterior
from analyses.abundance.model import Assumptions, definition
from analyses.abundance.survey import mallard_survey, plain_survey
from analyses.continuum.checking import passing_through, replicates, tail_areas
from analyses.continuum.sensitivity import sensitivity
from analyses.continuum.study import cases
from analyses.fitting import Fits
from shoal.spec import Sampler


@pytest.fixture
def fits():
    return Fits(Sampler(draws=400), 1)


@pytest.fixture(scope="module")
def by_name(shipped):
    survey = mallard_survey(shipped("mallard"))
    found = cases(shipped("fish"), shipped("batting"), survey, np.random.default_rng(1))
    return {case.name: case for case in found}


def poisson(survey, fits):
    return Posterior(survey, fits.fit("Poisson", definition(survey, Assumptions())))


@pytest.mark.slow
def test_a_held_spread_gives_the_credibility_weight(by_name, fits):
    model = by_name["Batting"].definition(0.05)
    own, se = model.data["mean"], model.data["se"][0]
    slope = np.polyfit(own, fits.fit("held", model)["mu"].mean(axis=0), 1)[0]
    assert slope == pytest.approx(0.05**2 / (0.05**2 + se**2), abs=0.02)


@pytest.mark.slow
def test_the_hierarchy_sets_the_total_for_the_mallards_alone(by_name, fits):
    fish, batting, mallards = (
        sensitivity(by_name[n], fits) for n in ("Fish", "Batting", "Mallards")
    )
    assert fish[0] < batting[0] < mallards[0]
    assert max(fish[1], batting[1]) < 0.5
    assert mallards[1] > 1.5


@pytest.mark.slow
def test_only_the_marginal_check_catches_the_poisson_mallards(shipped, fits):
    posterior = poisson(mallard_survey(shipped("mallard")), fits)
    areas = tail_areas(replicates(posterior, np.random.default_rng(1)))
    assert areas["Conditional"].min() > 0.05
    assert areas["Marginal"].min() < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("resident", [1, 0.5])
def test_transients_inflate_abundance_and_pass_every_check(fits, resident):
    rng = np.random.default_rng(1)
    counts, present = passing_through(400, 4, resident, 0.8, rng)
    posterior = poisson(plain_survey(counts), fits)
    per_site = posterior.abundance(rng).mean(axis=1)
    assert per_site.mean() == pytest.approx(present.mean() / resident, abs=3 * per_site.std())
    assert tail_areas(replicates(posterior, rng)).min(axis=None) > 0.05


def test_tail_areas_count_half_of_the_ties():
    rows = pd.DataFrame({"statistic": "s", "kind": "k", "value": [1, 2, 3, 4], "observed": 4})
    assert tail_areas(rows).loc["s", "k"] == 0.25

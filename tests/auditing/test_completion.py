"""Given the PyMC model, an audit computes what is missing."""

import numpy as np
import pymc as pm
import pytest
from passages import audited

from shoal import ShoalError, audit

# Simulated. With one row to a school, a Pareto k passes 0.7 in some runs and not in others.
ERRORS = np.array([15, 10, 16, 11, 9, 11, 10, 18.0])
EFFECTS = np.random.default_rng(0).normal(np.arange(8), ERRORS, (6, 8))

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def schools():
    with pm.Model(coords={"school": list("ABCDEFGH")}) as model:
        mu, tau = pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5)
        theta = mu + tau * pm.Normal("z", dims="school")
        pm.Normal("effect", theta, ERRORS, observed=EFFECTS)
        return pm.sample(500, tune=300, chains=2, cores=1, random_seed=1, progressbar=False), model


def test_the_model_supplies_its_specification_and_the_missing_draws(schools):
    fit, model = schools
    before = set(fit.children)
    result = audit(fit, model)
    assert {check.id for check in result.analysis.untested} == {"scan", "challengers"}
    assert set(fit.children) == before
    assert result.frame("audit-priors").set_index("Variable")["Prior"]["tau"] == "HalfCauchy(5)"
    assert "effect ~ Normal" in result.to_dict()["audit"]["specification"]
    assert "those of mu and tau." in audited(result).replace("tau and mu", "mu and tau")


def test_the_lines_that_an_audit_gives_store_what_it_lacks(schools):
    names = {"pm": pm, "idata": schools[0].copy(), "model": schools[1]}
    del names["idata"]["observed_data"]
    for _ in range(2):
        for line in {check.code for check in audit(names["idata"]).analysis.untested}:
            if not line.startswith("--"):
                exec(line, names)
    assert {c.id for c in audit(names["idata"]).analysis.untested} == {"scan", "challengers"}


@pytest.mark.filterwarnings("ignore:Numba will use object mode")
def test_a_prior_with_no_draws_leaves_only_its_own_check_untested(schools):
    with pm.Model() as model:
        pm.Normal("effect", pm.Flat("mu"), ERRORS, observed=EFFECTS)
    reasons = {check.id: check.reason for check in audit(schools[0], model).analysis.untested}
    assert "could not be computed" in reasons["priors"] and "loo" not in reasons


def test_another_fits_model_is_refused(schools):
    with pm.Model() as model:
        pm.Normal("effect", pm.Normal("centre"), observed=EFFECTS)
    with pytest.raises(ShoalError, match="no draws of the model's centre"):
        audit(schools[0], model)

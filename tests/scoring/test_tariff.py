"""The tariff against the draws of the model that it stands for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fits import analysis
from motor import FREQUENCY

from shoal.analysis.observations import headline_observations
from shoal.analysis.tariff import tariff_of
from shoal.catastrophe.events import gather
from shoal.catastrophe.projection import project
from shoal.data.load import load
from shoal.models.fit import fit_model
from shoal.scoring.axes import RiskRows
from shoal.spec import ModelSettings, Sampler, Spec


def group_gaps(found):
    """Each group's average score less its estimate, in posterior standard deviations."""
    observations, groups = found.observations, found.estimates.groups
    scored = np.bincount(
        observations.group, found.tariff.estimate(observations) * observations.weight
    )
    return np.abs(scored / groups.volume - groups.estimate) / groups.sd


def test_rows_get_their_posterior_means_and_intervals(rated):
    some = rated.observations.take(np.arange(400))
    draws = rated.parts[0].recommended.mean(some)
    exact = np.vstack([draws.mean(axis=0), np.quantile(draws, [0.025, 0.975], axis=0)])
    gaps = np.abs(rated.tariff.figures(RiskRows.of(some)) - exact) / draws.std(axis=0)
    assert gaps[0].max() < 0.06
    assert gaps[1:].mean() < 0.2
    assert group_gaps(rated).max() < 0.03


def test_tables_give_every_kind_of_term_in_every_draw(rows):
    covariates = [
        {"column": "Age", "shape": "falling"},
        {"column": "Fuel", "by": "Use"},
        {"column": "Value", "log": True, "by": "Zone"},
        "Years",
    ]
    pairs = ["Use:Value", "Zone:Use", "Years:Value", "Fuel:Zone", "Age:Years"]
    spec = Spec(**FREQUENCY, covariates=covariates)
    observations = headline_observations(spec, load(spec, rows[:600]))
    observations = replace(observations, interactions=Spec(interactions=pairs).interactions)
    quick = Sampler(draws=100, tune=100, chains=2)
    fit = fit_model(observations, ModelSettings(family="means"), quick, careful=False)
    (formula,) = tariff_of(observations, [fit]).formulas
    assert (
        pytest.approx(fit.mean(observations), rel=1e-8)
        == np.exp(formula.draws(RiskRows.of(observations))).T
    )
    assert (np.diff(formula.table("Age").values[:-1]) <= 1e-12).all()


@pytest.mark.parametrize(
    "settings",
    [{"value": "Paid"}, {"nested": True}, {"expected": "Expected"}],
    ids=["frequency times severity", "nested", "expected"],
)
def test_scores_agree_with_the_groups(rows, settings):
    given = rows.assign(Expected=rows.Years * (0.5 + rows.Age / 200))
    assert group_gaps(analysis(given, **FREQUENCY | settings)).max() < 0.03


def test_scores_carry_the_load_for_large_claims(rows):
    found = analysis(rows[rows.Claims == 1], group="Zone", value="Paid", cap=2500)
    assert found.estimates.load > 1.02
    assert group_gaps(found).max() < 1e-6


def test_a_cell_with_no_claims_carries_a_load_too(rows):
    given = rows[(rows.Claims == 0) | (rows.Claims == 1) & (rows.Zone != "Isles")]
    found = analysis(given, **FREQUENCY, value="Paid", cap=2000, interactions="none")
    isles = found.observations.levels.Zone == "Isles"
    loads = found.excess.loads.mean(axis=0) - 1
    assert isles.any() and (loads[isles] > (found.estimates.load - 1) / 4).all()


def test_a_new_group_is_averaged_over_the_covariates():
    rng = np.random.default_rng(0)
    age = rng.uniform(-1, 1, 2000).round(1)
    claims = rng.poisson(5 * np.exp(-4 * age**2))
    given = {"Zone": np.arange(2000) % 8, "Age": age, "Claims": claims}
    found = analysis(given, group="Zone", count="Claims", covariates="Age", interactions="none")
    assert found.estimates.new_group["estimate"] == pytest.approx(claims.mean(), rel=0.05)


def test_a_catastrophe_study_is_scored_at_the_target_year_of_its_trend():
    rng = np.random.default_rng(0)
    events = {"Peril": rng.choice(["Wind", "Flood"], 150), "Area": rng.choice(["A", "B"], 150)}
    events |= {"Year": 2020 - rng.exponential(8, 150).astype(int), "Loss": rng.lognormal(3, 1, 150)}
    spec = Spec(group=["Peril", "Area"], value="Loss", time="Year", catastrophe={"trend_to": 2022})
    dataset = load(spec, pd.DataFrame(events))
    listed = gather(spec, headline_observations(spec, dataset), dataset.account)
    quick = Sampler(draws=200, tune=200, chains=2)
    fit = fit_model(listed.frequency, ModelSettings(family="means"), quick, careful=False)
    fit = project(fit, listed)
    scored = tariff_of(listed.annual, [fit]).estimate(listed.annual)
    assert scored == pytest.approx(fit.estimate[listed.annual.group], rel=0.01)


def test_a_level_at_the_end_of_its_range_keeps_its_estimate():
    zone, use = np.repeat(list("ABCDEF"), 8), np.tile(["x", "y"], 24)
    hits = np.where(zone == "A", 40, np.random.default_rng(0).binomial(40, 0.7, 48))
    given = {"Zone": zone, "Use": use, "Hits": hits, "Trials": 40}
    found = analysis(given, group=["Zone", "Use"], count="Hits", trials="Trials")
    assert group_gaps(found).max() < 0.03

"""Posteriors against results computed or published elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fits import DATA, analysis, converged, fish, fit

from shoal.models.buhlmann import buhlmann_straub
from shoal.models.observations import Observations

# JAGS 4.3.1, four chains of 100,000 draws.
JAGS = pd.read_csv(Path(__file__).with_name("fish_jags.csv"))
VAGUE = {
    "mean": "normal(0, 100)",
    "between": "half-t(3, 5)",
    "spread": "normal(0, 100)",
    "spread_between": "half-t(3, 5)",
}
LEARNED = {"alpha_mean": "mean", "kappa_mean": "between", "alpha_logsd": "spread"}


@pytest.mark.parametrize(
    ("model", "settings", "names"),
    [
        ("article", {"family": "conjugate", "shift": 50}, {"mu_H": "mean", "sigma_H": "spread"}),
        (
            "learned",
            {"family": "lognormal", "priors": VAGUE},
            LEARNED | {"kappa_logsd": "spread_between"},
        ),
    ],
)
def test_fish_match_jags(model, settings, names):
    fitted = fit(fish(), draws=5000, **settings)
    ours = {name: fitted.draws[key][:, None] for name, key in names.items()} | {
        "mu": fitted.draws["location"],
        "sigma": fitted.draws["sigma"],
        "mean_weight": fitted.expected,
        "variance_weight": fitted.group_variance(np.arange(7)),
    }
    reference = JAGS[JAGS["model"] == model]
    assert set(ours) == set(reference["quantity"])
    for quantity, rows in reference.groupby("quantity"):
        for p, column in ((0.025, "q2.5"), (0.5, "q50"), (0.975, "q97.5")):
            below = (ours[quantity] < rows[column].to_numpy()).mean(axis=0)
            # Four standard errors of a proportion in 8,000 effective draws.
            assert np.abs(below - p).max() < 4 * np.sqrt(p * (1 - p) / 8000), (quantity, p)


def test_eight_schools_match_posteriordb():
    y, se = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18.0])
    priors = {"mean": "normal(0, 5)", "between": "half-cauchy(5)"}
    fitted = fit(
        Observations.of("known-se", y, np.arange(8), se**-2), 5000, family="normal", priors=priors
    )
    hyper = [f(fitted.draws[name]) for name in ("mean", "between") for f in (np.mean, np.std)]
    assert hyper == pytest.approx([4.41, 3.31, 3.60, 3.20], abs=0.2)
    assert fitted.estimate == pytest.approx(
        [6.15, 4.94, 3.91, 4.80, 3.61, 4.05, 6.32, 4.88], abs=0.2
    )


def test_pumps_match_multibugs():
    time = np.array([94.3, 15.7, 62.9, 126, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5])
    failures = np.array([5, 1, 5, 14, 3, 19, 1, 1, 4, 22])
    priors = {"shape": "exponential(1)", "rate": "gamma(0.1, 1)"}
    observations = Observations.of("frequency", failures / time, np.arange(10), time)
    fitted = fit(observations, 5000, family="poisson", priors=priors)
    hyper = [f(fitted.draws[name]) for name in ("shape", "rate") for f in (np.mean, np.std)]
    assert hyper == pytest.approx([0.692, 0.268, 0.921, 0.543], rel=0.05)
    assert fitted.estimate[[0, 4, 9]] == pytest.approx([0.0597, 0.600, 1.995], rel=0.02)


@pytest.mark.parametrize("link", ["logit", pytest.param("probit", marks=pytest.mark.slow)])
def test_surgical_matches_multibugs(link):
    n = np.array([47, 148, 119, 810, 211, 196, 148, 215, 207, 97, 256, 360])
    deaths = np.array([0, 18, 8, 46, 8, 13, 9, 31, 14, 8, 29, 24])
    fitted = fit(
        Observations.of("proportion", deaths / n, np.arange(12), n), family="binomial", link=link
    )
    # The reference has another vague prior on the spread, and the logit link.
    assert fitted.estimate[[0, 3, 7]] == pytest.approx([0.0530, 0.0592, 0.1231], abs=0.005)
    assert converged(fitted)


def test_batting_predicts_the_season_as_well_as_james_stein():
    found = analysis("batting.csv", group="player", count="hits", trials="at_bats")
    rest = pd.read_csv(DATA / "batting.csv").set_index("player")["rest_average"]
    groups = found.estimates.groups.set_index("group")
    assert ((groups["observed"] - rest) ** 2).sum() == pytest.approx(0.0753, abs=0.0005)
    assert ((groups["estimate"] - rest) ** 2).sum() == pytest.approx(0.0213, abs=0.002)


def test_uk_motor_matches_lme4():
    factors = ["District", "Group", "Age"]
    model = {"family": "poisson", "interactions": "none"}
    found = analysis("uk_motor.csv", group=factors, count="Claims", exposure="Holders", **model)
    lme4 = [0.942, 0.966, 0.977, 1.126, 0.767, 0.893, 1.121, 1.309, 1.280, 1.083, 0.937, 0.773]
    assert found.estimates.rating["to_average"].tolist() == pytest.approx(lme4, rel=0.02)
    assert np.median(found.parts[0].requested.draws["mean"]) == pytest.approx(-1.755, abs=0.03)
    assert converged(found.parts[0].requested)


def test_buhlmann_straub_equals_actuar():
    rows = pd.read_csv(DATA / "hachemeister.csv")
    found = buhlmann_straub(
        Observations.of("mean", rows["average_claim"], rows["state"], rows["claims"])
    )
    structure = [found.collective, found.between, found.within]
    assert structure == pytest.approx([1683.713, 89638.73, 139120026], rel=1e-6)
    assert found.factor == pytest.approx([0.98474, 0.92764, 0.89848, 0.72791, 0.95879], abs=1e-5)
    premiums = [2055.165, 1523.706, 1793.444, 1442.967, 1603.285]
    assert found.premium == pytest.approx(premiums, abs=1e-3)


def test_buhlmann_straub_floors_a_negative_variance():
    found = buhlmann_straub(
        Observations.of("mean", [1, 5, 9, 2, 5, 8, 3, 6, 9], np.repeat([1, 2, 3], 3))
    )
    assert [found.within, found.between] == pytest.approx([11.333, -3.444], abs=1e-3)
    assert found.premium == pytest.approx([5.333] * 3, abs=1e-3)

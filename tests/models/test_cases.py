"""Small inputs on which hierarchical models go wrong."""

import numpy as np
import pytest
from fits import analysis, converged, fit, rough, table

from shoal.errors import ShoalError
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.observations import Observations

AMOUNTS = pytest.mark.parametrize("family", [None, "normal", "lognormal", "gamma"])


def claims(groups=6, rows=12, seed=0):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), rows)
    y = rng.lognormal(8 + rng.normal(0, 0.3, groups)[group], 0.4)
    return {"g": [f"G{j}" for j in group], "x": list(y)}


def plus(data, label, values):
    return {"g": data["g"] + [label] * len(values), "x": data["x"] + list(values)}


@AMOUNTS
def test_one_row_and_identical_values(family):
    data = plus(plus(claims(), "Lone", [3500]), "Limit", [5000] * 6)
    found = analysis(data, group="g", value="x", family=family)
    fitted, groups = found.parts[0].requested, found.estimates.groups.set_index("group")
    width = groups["upper"] - groups["lower"]
    assert converged(fitted)
    assert groups.index[fitted.model.tied].tolist() == ["Limit"]
    assert width["Limit"] > 200
    assert width["Lone"] > width["G0"]


@AMOUNTS
def test_every_group_constant(family):
    data = {"g": list("aaabbbccc"), "x": [2.0] * 3 + [5.0] * 3 + [9.0] * 3}
    groups = table(data, group="g", value="x", family=family)
    assert groups["estimate"].tolist() == pytest.approx([2, 5, 9], rel=0.01)


@pytest.mark.parametrize(
    ("data", "settings", "reason"),
    [
        ({"g": list("aaa"), "x": [1, 2, 3]}, {}, "only one group"),
        ({"g": list("abc"), "x": [1, 2, 3]}, {}, "Every row is a group"),
        ({"g": list("aabb"), "x": [4] * 4}, {}, "All values equal 4"),
        ({"g": list("aabb"), "x": [0, 1, 2, 3]}, {"family": "lognormal"}, "--exclude nonpositive"),
        ({"g": list("aabb"), "x": [0, 1, 2, 3]}, {"transform": "log"}, "log.x.1"),
        ({"g": list("aabb"), "x": [-1, 1, 2, 3]}, {"family": "gamma"}, "family: means"),
        ({"g": list("aabb"), "x": [0, 1, 2, 3]}, {"family": "poisson"}, "does not take a mean"),
        ({"g": list("aabb"), "x": [0, 1, 2, 3]}, {"family": "gama"}, "Did you mean 'gamma'"),
        ({"g": list("aabb"), "x": [0, 1, 2, 3]}, {"priors": {"mean": "normal(0, 1)"}}, "a family"),
        (claims(), {"family": "normal", "priors": {"a0": 2}}, "priors.a0 is no part"),
        (claims(), {"priors": {"groups": {"G9": {"mean": 1, "sd": 1}}}}, "not in the data"),
        (claims(), {"family": "mixture"}, "--mixture"),
        (claims() | {"z": range(72)}, {"family": "conjugate", "covariates": "z"}, "lognormal"),
        (claims() | {"h": claims()["g"]}, {"group": ["g", "h"]}, "in the same way"),
    ],
)
def test_refusals_name_the_cause(data, settings, reason):
    with pytest.raises(ShoalError, match=reason):
        analysis(data, **{"group": "g", "value": "x"} | settings)


def test_regions_without_claims_get_positive_rates():
    data = {"g": list("abcdef"), "n": [5, 6, 4, 5, 0, 0], "e": [100, 100, 100, 100, 10, 200]}
    rates = table(data, group="g", count="n", exposure="e")["estimate"]
    assert 0 < rates["f"] < rates["e"] < rates["b"]


@pytest.mark.parametrize(("values", "floor"), [([0, 0, 0], 0), ([-900, -50, -4000], -np.inf)])
def test_the_default_holds_zeros_and_negative_values(values, floor):
    found = analysis(plus(claims(), "Odd", values), group="g", value="x")
    assert found.account.excluded == 0
    assert (found.estimates.groups["lower"] > floor).all()
    total = found.estimates.total
    assert total["lower"] < total["actual"] < total["upper"]


def test_prior_predictive_of_rare_claims_is_plausible():
    rng = np.random.default_rng(0)
    exposure = np.geomspace(10, 1e6, 12)
    observations = Observations.of(
        "frequency", rng.poisson(exposure / 500) / exposure, range(12), exposure
    )
    rates = fit(observations, family="poisson").prior(rng, 2000).simulate(rng, observations)
    assert np.isfinite(rates).all()
    assert 2e-4 < np.median(rates[:, -1]) < 2e-2
    assert np.quantile(rates, 0.99) < 1


def test_a_wild_group_gives_no_runaway_figure():
    data = plus(claims(), "Wild", [10, 1e6])
    for family in (None, "lognormal"):
        wild = table(data, group="g", value="x", family=family).loc["Wild"]
        assert np.isfinite(wild["upper"])
        assert wild["estimate"] < 1e8


@AMOUNTS
@pytest.mark.parametrize(("rows", "apart"), [(3, 0), (2000, 200)])
def test_no_spread_and_no_pooling_both_converge(family, rows, apart):
    group = np.repeat(np.arange(8), rows)
    y = np.random.default_rng(2).normal(100 + apart * group, 10)
    assert converged(
        analysis({"g": group, "x": y}, group="g", value="x", family=family).parts[0].requested
    )


def test_weights_give_the_observed_average():
    data = {"g": list("aabbcc"), "x": [100, 200, 150, 170, 120, 180], "w": [1, 9, 5, 5, 2, 3]}
    assert table(data, group="g", value="x", weight="w").loc["a", "observed"] == pytest.approx(190)


def test_a_new_group_is_wider_than_a_seen_one():
    found = analysis(claims(rows=60), group="g", value="x", predict=["g1", "Elsewhere"]).estimates
    width = (found.groups["upper"] - found.groups["lower"]).max()
    assert found.new_group["upper"] - found.new_group["lower"] > 2 * width
    assert found.predictions["seen"].tolist() == [True, False]
    assert found.predictions["estimate"][0] == found.groups["estimate"][1]
    assert found.predictions["upper"][1] == pytest.approx(found.new_group["upper"], rel=0.15)


@pytest.mark.parametrize("family", ["normal", "lognormal"])
def test_credibility_arithmetic_holds(family):
    data = claims()
    fitted = fit(Observations.of("mean", data["x"], data["g"]), 5000, family=family)
    draws = fitted.draws["location"]
    error = 4 * draws.std(axis=0) / np.sqrt(len(draws) / 2)
    assert (np.abs(fitted.credibility.pooled - draws.mean(axis=0)) < error).all()


def test_a_noisy_group_far_below_the_rest_is_dragged_less_than_by_credibility():
    rng, shares = np.random.default_rng(5), []
    truth = np.array([300, 400, 350, 450, 380, 700, 170, 15])
    group = np.repeat(np.arange(8), [46, 70, 13, 9, 47, 32, 72, 25])
    for _ in range(5):
        observations = Observations.of("mean", rng.gamma(0.25, 4 * truth[group]), group)
        shares.append(rough(observations).estimate[-1] / buhlmann_straub(observations).premium[-1])
    assert np.median(shares) < 0.6


def test_one_token_payment_does_not_make_its_group_cheap():
    data = plus(claims(groups=20), "Token", [0.01])
    estimate = rough(Observations.of("mean", data["x"], data["g"])).estimate
    assert estimate[-1] > 0.3 * np.median(estimate)


def test_a_large_group_of_nothing_but_zeros_is_fitted_near_zero():
    data = plus(claims(), "Closed", [0] * 200)
    estimate = rough(Observations.of("mean", data["x"], data["g"])).estimate
    assert estimate[0] < 0.02 * estimate[1:].min()


def test_lone_rows_that_share_a_value_do_not_collapse_the_fit():
    data = claims(rows=2)
    for label in "abcdefghijkl":
        data = plus(data, label, [0.0])
    fitted = fit(Observations.of("mean", data["x"], data["g"]), family="normal")
    assert converged(fitted)
    assert np.quantile(fitted.draws["between"], 0.01) > 1


@pytest.mark.parametrize("role", ["count", "value"])
def test_a_column_of_zeros_and_ones_is_binomial(role):
    settings = {"group": "g", "family": "binomial"}
    rows = {"g": np.repeat(list("abc"), 10), "x": np.arange(30) % 10 < np.repeat([2, 5, 9], 10)}
    totals = {"g": list("abc"), "x": [2, 5, 9], "n": 10}
    found = table(rows | {"x": rows["x"] * 1}, **settings, **{role: "x"})
    expected = table(totals, count="x", trials="n", **settings)
    assert found["estimate"].tolist() == pytest.approx(expected["estimate"].tolist(), abs=0.01)
    with pytest.raises(ShoalError, match="neither 0 nor 1"):
        table(totals, **settings, **{role: "x"})

"""The default model, on simulated data whose structure misleads."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fits import analysis, converged, table

from benchmarks import accuracy, simulated
from shoal.models.observations import Observations
from shoal.models.support import prepare
from shoal.spec import ModelSettings

CASES = Path(__file__).parents[1] / "cases"


def case(name):
    return pd.read_csv(CASES / f"{name}.csv")


def errors(groups, truth):
    """In posterior standard deviations."""
    return ((groups["estimate"] - truth) / groups["sd"]).abs()


def test_a_small_area_is_fitted_near_its_own_deaths():
    columns = {"group": ["area", "sex"], "count": "deaths", "exposure": "population"}
    lowland = table(case("small_area"), **columns).filter(like="Lowland", axis=0)
    assert lowland["observed"] @ lowland["volume"] == pytest.approx(32)
    assert lowland["estimate"] @ lowland["volume"] == pytest.approx(32, rel=0.15)


def test_a_lone_small_value_among_signed_ones_stays_between_itself_and_the_rest():
    assert 0.5 < table(case("signed_equity"), group="firm", value="equity").estimate["Newco"] < 183


def test_straight_growth_goes_on_straight_and_is_marked_as_outside():
    asked = [{"day": "0"}, {"day": "55"}, {"day": "20"}]
    columns = {"group": "animal", "value": "weight", "covariates": "day", "predict": asked}
    found = analysis(case("linear_growth"), **columns).estimates.predictions
    assert found["estimate"][:2].tolist() == pytest.approx([52, 382], abs=8)
    assert found["outside"].tolist() == [True, True, False]


def test_three_steady_rows_are_left_far_below_the_rest():
    rng = np.random.default_rng(0)
    g = np.repeat(np.arange(11), [3] + [60] * 10)
    x = rng.lognormal(8, 0.5, 11)[g] * rng.uniform(0, 2, len(g))
    x[:3] = 9.5, 10, 10.5
    found = analysis({"g": g, "x": x}, group="g", value="x")
    assert found.estimates.groups["estimate"][0] == pytest.approx(12, abs=4)
    assert found.parts[0].requested.diagnostics["rhat"].max() < 1.05


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "own"])
def test_eight_years_count_as_eight(shared):
    rng = np.random.default_rng(1)
    shock = np.ones((12, 1)) * rng.lognormal(-0.045, 0.3, (1 if shared else 12, 8))
    g, t, _ = np.indices((12, 8, 100)).reshape(3, -1)
    x = 1000 * rng.lognormal(0, 0.5, 12)[g] * shock[g, t] * rng.gamma(4, 0.25, len(g))
    groups = table({"g": g, "year": 2015 + t, "x": x}, group="g", value="x", time="year")
    # The rows alone would claim 2%.
    between_years = np.log(shock).std(axis=1, ddof=1).mean() / np.sqrt(8)
    assert (groups["sd"] / groups["estimate"]).median() == pytest.approx(between_years, rel=0.4)


def policies(rng, n):
    rows = pd.DataFrame({"e": rng.uniform(0.1, 1, n), "truth": 0.1})
    for name, levels in zip("abcd", (7, 6, 5, 5), strict=True):
        rows[name] = rng.integers(0, levels, n)
        rows["truth"] *= rng.lognormal(0, 0.3, levels)[rows[name]]
    return rows


@pytest.mark.slow
def test_a_pair_finds_a_segment_unless_it_is_forbidden():
    rng = np.random.default_rng(2)
    rows = policies(rng, 100_000)
    rows["truth"] *= np.where((rows["a"] == 0) & (rows["b"] == 0), 3, 1)
    rows["n"] = rng.poisson(rows["e"] * rows["truth"])
    actual, fitted = rows.query("a == 0 and b == 0")["n"].sum(), {}
    for pairs in ("auto", "none"):
        groups = table(rows, group=list("abcd"), count="n", exposure="e", interactions=pairs)
        segment = groups[groups.index.str.startswith("0 / 0 /")]
        fitted[pairs] = segment["estimate"] @ segment["volume"] / actual
    assert fitted["none"] < 0.8 and fitted["auto"] == pytest.approx(1, abs=0.08)


def test_rare_claims_in_many_cells_call_for_no_pair_and_vary_as_a_compound_poisson():
    rng = np.random.default_rng(3)
    rows = policies(rng, 30_000)
    rows["x"] = rng.gamma(rng.poisson(rows["e"] * rows["truth"]), 1000)
    found = analysis(rows, group=list("abcd"), value="x", exposure="e")
    fitted = found.parts[0].requested
    assert converged(fitted)
    assert max(term.size for term in fitted.model.design.terms) < 100
    # The second moment of an exponential claim of mean 1,000, over that mean.
    few, observations = fitted.thin(20), fitted.observations
    dispersion = few.variance(observations) * observations.weight / few.mean(observations)
    assert np.median(dispersion) == pytest.approx(2000, rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["curve", "rising"])
def test_a_curve_follows_a_bend_and_a_rising_one_never_falls(shape):
    rng = np.random.default_rng(4)
    size = 60_000 if shape == "curve" else 4_000
    zone, age = rng.integers(0, 5, size), rng.integers(18, 81, size)
    ages = np.array([18, 30, 50, 65, 80])
    n = rng.poisson(0.1 * np.exp(((age - 45) / 30) ** 2))
    found = analysis(
        {"g": zone, "age": age, "n": n},
        group="g",
        count="n",
        covariates=[{"column": "age", "shape": shape}],
        predict=[{"g": "0", "age": str(years)} for years in ages],
    ).estimates.predictions["estimate"]
    if shape == "curve":
        assert found.tolist() == pytest.approx(0.1 * np.exp(((ages - 45) / 30) ** 2), rel=0.25)
    else:
        assert (np.diff(found) > -1e-3).all() and found[4] > 2 * found[0]


def test_small_groups_are_drawn_toward_small_groups():
    rng = np.random.default_rng(5)
    n = np.maximum(1, rng.lognormal(2, 1.3, 200)).astype(int)
    truth, g = 1000 * (n / 10) ** -0.3, np.repeat(np.arange(200), n)
    groups = table({"g": g, "x": truth[g] * rng.gamma(2, 0.5, len(g))}, group="g", value="x")
    assert np.median((groups["estimate"] / truth)[n <= 3]) == pytest.approx(1, abs=0.2)


def test_weights_that_steady_no_row_narrow_no_interval():
    rng = np.random.default_rng(6)
    g, w = np.repeat(np.arange(20), 40), np.ceil(rng.lognormal(2, 1.8, 800))
    truth = 1000 * rng.lognormal(0, 0.5, 20)
    rows = {"g": g, "w": w, "x": rng.gamma(10, truth[g] / 10)}
    assert (errors(table(rows, group="g", value="x", weight="w"), truth) ** 2).mean() < 2.5


@pytest.mark.slow
def test_a_cap_returns_the_excess_to_the_groups_where_it_arises():
    rng = np.random.default_rng(7)
    truth, g = np.array([300, 500, 800, 1200, 2000, 3000, 5000, 8000]), np.repeat(range(8), 400)
    x = truth[g] * rng.lognormal(-0.5, 1, len(g))
    found = analysis({"g": g, "x": x}, group="g", value="x", cap=10_000)
    groups, loads = found.estimates.groups, found.excess.loads.mean(axis=0)
    assert (errors(groups, truth) < 4).all()
    assert loads[0] < 1.02 and loads[-1] > 1.2
    assert groups["sd"].iloc[-1] > 1.5 * found.parts[0].recommended.expected[:, -1].std()
    relativity = found.estimates.rating["relativity"]
    assert (relativity / groups["estimate"]).std() < 0.01 * (relativity / groups["estimate"]).mean()


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["gamma, shape 0.5", "Pareto, index 2.5"])
def test_the_default_beats_raw_means_and_covers(shape):
    score = accuracy.default_score(shape, "2–2,000", 0.3, repeats=8, seed=1)
    assert score.against("raw") < 1
    assert score.coverage >= 0.9


def test_groups_without_a_claim_are_pooled_and_covered():
    score = accuracy.policy_score("2–20", 0.05, repeats=8)
    assert score.coverage > 0.88 and score.against("bs") < 1.1


@pytest.mark.parametrize("kind", ["frequency", "proportion"])
def test_overdispersion_widens_intervals_and_keeps_the_balance(kind):
    rng = np.random.default_rng(0)
    group, volume = np.repeat(np.arange(6), 80), rng.integers(20, 2000, 480)
    plain = 0.05 + 0.01 * group
    # Small rows run hot, which drags a model that weights rows equally out of balance.
    mixed = plain * rng.gamma(8, 1 / 8, 480) * np.where(volume < 300, 2, 1)
    tight, wide = (
        accuracy.default_fit(
            Observations.of(kind, rng.binomial(volume, p) / volume, group, volume), 1
        )
        for p in (plain, mixed)
    )
    assert (wide.expected.std(axis=0) > 2 * tight.expected.std(axis=0)).all()
    assert abs(wide.observations.moments.imbalance(wide.estimate)) < 0.01


def test_a_group_of_zeros_is_not_taken_for_a_fixed_price():
    observations = Observations.of(
        "mean", [0, 0, 0, 5, 5, 5, 0, 9, 2, 7, 0, 30], np.repeat(range(4), 3)
    )
    assert list(prepare(observations, ModelSettings(family="means"))[1].tied) == [0, 1, 0, 0]


def test_an_overall_mean_of_zero_is_no_obstacle():
    estimate = accuracy.default_fit(
        Observations.of("mean", [-3, -1, 1, 3], [0, 0, 1, 1]), 1
    ).estimate
    assert -2.2 < estimate[0] < 0 < estimate[1] < 2.2


def test_a_large_groups_interval_is_as_wide_as_its_true_error():
    rng = np.random.default_rng(3)
    scale, n = np.geomspace(100, 10_000, 8), np.array([400] * 4 + [4] * 3 + [400])
    group = np.repeat(range(8), n)
    y = simulated.gamma(0.5)(rng, scale[group]) * (rng.uniform(size=len(group)) > 1 / 9)
    fitted = accuracy.default_fit(Observations.of("mean", y, group), 1)
    error = scale * np.sqrt((3 * 8 / 9 - (8 / 9) ** 2) / n)
    assert fitted.expected.std(axis=0)[n > 30] == pytest.approx(error[n > 30], rel=0.4)


def test_refunds_stay_where_they_fell():
    """Simulated. One claim in five of one kind is recovered in full, and none of the other."""
    rng = np.random.default_rng(0)
    g, recoverable = rng.integers(12, size=8000), rng.random(8000) < 0.3
    x = rng.gamma(3, 1000 / 3, 8000) * np.where(recoverable & (rng.random(8000) < 0.2), -1, 1)
    rows = pd.DataFrame({"g": g, "kind": np.where(recoverable, "other", "own"), "x": x})
    asked = [{"g": "0", "kind": kind} for kind in ("other", "own")]
    found = analysis(rows, group="g", value="x", covariates="kind", predict=asked).estimates
    other, own = found.predictions["estimate"]
    assert other / own == pytest.approx(x[recoverable].mean() / x[~recoverable].mean(), rel=0.03)


def test_many_small_refunds_do_not_stop_factors_from_multiplying():
    rng = np.random.default_rng(0)
    g, c = rng.integers(15, size=6000), rng.integers(3, size=6000)
    size = rng.lognormal(7, 0.4, 15)[g] * 5.0**c
    x = size * rng.gamma(1.5, 1 / 1.5, 6000) * np.where(rng.random(6000) < 0.18, -0.3, 1)
    groups = table({"g": g, "c": c, "x": x}, group=["g", "c"], value="x")
    assert groups["estimate"] @ groups["volume"] == pytest.approx(x.sum(), rel=0.03)
    assert (groups["estimate"] / groups["observed"]).between(0.7, 1.4).mean() > 0.9


def test_a_reversed_payment_does_not_unsettle_the_other_groups():
    rng = np.random.default_rng(0)
    g = rng.integers(15, size=1500)
    rows = pd.DataFrame({"g": g, "x": rng.gamma(2, 500 * rng.lognormal(0, 0.3, 15)[g])})
    reversed_ = pd.concat([rows, pd.DataFrame({"g": 15, "x": [1000, -999.99] * 3})])
    before, after = (table(own, group="g", value="x") for own in (rows, reversed_))
    assert (after["sd"] / before["sd"]).dropna().between(0.8, 1.3).all()
    assert after["upper"]["15"] > 300


@pytest.mark.parametrize(
    "rows",
    [
        lambda rng: rng.gamma(1.5, 1, 1500) * np.where(rng.random(1500) < 0.1, -1, 1),
        lambda rng: 3 - rng.gamma(8, 0.25, 1500),
    ],
    ids=["refunds", "left-skewed"],
)
def test_small_groups_that_are_low_by_chance_still_count_in_the_total(rows):
    x = 1000 * rows(np.random.default_rng(0))
    groups = table({"g": np.arange(1500) % 150, "x": x}, group="g", value="x")
    assert groups["estimate"] @ groups["volume"] == pytest.approx(x.sum(), rel=0.04)


def test_groups_with_large_losses_count_in_full_in_a_total_profit():
    rng = np.random.default_rng(0)
    g = np.arange(3000) % 300
    x = 1100 - rng.exponential(rng.lognormal(np.log(1000), 0.3, 300)[g])
    groups = table({"g": g, "x": x}, group="g", value="x")
    standard_error = x.std() * np.sqrt(len(x))
    assert abs(groups["estimate"] @ groups["volume"] - x.sum()) < standard_error

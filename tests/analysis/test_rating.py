"""Severity, pure premium, caps and tariffs, on simulated policies."""

import numpy as np
import pandas as pd
import pytest
from fits import analysis

from shoal import analyse
from shoal.errors import ShoalError

FREQUENCY, SEVERITY = np.array([0.05, 0.1, 0.2, 0.1]), np.array([900, 1000, 1500, 1200])
PREMIUM = {"group": "zone", "value": "paid", "count": "claims", "exposure": "years"}


@pytest.fixture(scope="module")
def policies():
    rng = np.random.default_rng(0)
    zone, years = rng.integers(0, 4, 20_000), rng.uniform(0.2, 1, 20_000)
    claims = rng.poisson(FREQUENCY[zone] * years)
    paid = rng.gamma(2 * claims, SEVERITY[zone] / 2)
    return pd.DataFrame({"zone": zone, "years": years, "claims": claims, "paid": paid})


def test_pure_premium_is_frequency_times_severity(policies):
    quiet = pd.DataFrame({"zone": [9] * 3, "years": 1.0, "claims": 0, "paid": 0.0})
    found = analysis(pd.concat([policies, quiet], ignore_index=True), **PREMIUM)
    groups, total = found.estimates.groups, found.estimates.total
    assert [part.observations.kind for part in found.parts] == ["frequency", "severity"]
    assert [len(part.observations) for part in found.parts] == [
        20_003,
        (policies["claims"] > 0).sum(),
    ]
    assert np.allclose(groups["estimate"], groups["frequency"] * groups["severity"])
    assert (np.abs(groups["estimate"][:4] - FREQUENCY * SEVERITY) < 3 * groups["sd"][:4]).all()
    assert groups["lower"].iloc[-1] > 0
    assert total["actual"] == pytest.approx(policies["paid"].sum())
    assert total["fitted"] == pytest.approx(total["actual"], rel=0.01)
    alone = found.models[f"frequency: {found.parts[0].validation.requested}"].groups
    assert (groups["sd"] / groups["estimate"] > alone["sd"] / alone["estimate"]).all()


def test_the_rating_table(policies):
    rating = analysis(policies, **PREMIUM).estimates.rating
    sums = policies.groupby("zone").sum()
    raw = (sums["paid"] / sums["years"]).to_numpy()
    assert rating["base"].argmax() == sums["years"].argmax()
    assert rating["claims"].tolist() == sums["claims"].tolist()
    assert np.allclose(rating["one_way"], raw / raw[rating["base"]])
    assert analysis(policies, base={"ZONE": "2"}, **PREMIUM).estimates.rating["relativity"][2] == 1


def test_a_cap_limits_one_claims_effect_and_keeps_the_total(policies):
    claims = policies[policies["claims"] == 1].reset_index(drop=True)
    claims.loc[claims["zone"].eq(0).idxmax(), "paid"] = 300_000
    found = analysis(claims, group="zone", value="paid", cap=5000).estimates
    assert found.total["lower"] < claims["paid"].sum() < found.total["upper"]
    assert found.groups["observed"].argmax() == 0
    assert found.groups["estimate"].argmax() == 2


@pytest.mark.parametrize(
    "columns",
    [PREMIUM, {"value": "paid", "exposure": "years"}, {"count": "claims"}],
    ids=["several claims", "unknown claims", "no amounts"],
)
def test_a_cap_on_totals_is_refused(policies, columns):
    with pytest.raises(ShoalError, match="--cap limits"):
        analysis(policies, **{"group": "zone", "cap": 5000} | columns)


@pytest.mark.parametrize("column", ["count", "value"])
def test_a_thin_group_stays_near_its_tariff(policies, column):
    thin = pd.DataFrame({"zone": [9], "years": 0.5, "claims": 0, "paid": 0.0})
    rows = pd.concat([policies, thin], ignore_index=True)
    rate = FREQUENCY * (SEVERITY if column == "value" else 1)
    rate = np.append(rate, 3 * rate.max())
    rows["tariff"] = rate[rows["zone"].clip(upper=4)] * rows["years"] / 1.2
    named = {column: "claims" if column == "count" else "paid"}
    groups = analysis(
        rows, group="zone", exposure="years", expected="tariff", **named
    ).estimates.groups
    assert np.allclose(groups["tariff"], rate / 1.2)
    assert groups["change"].tolist() == pytest.approx([0.2] * 5, abs=0.12)


def test_a_tariff_in_other_units_is_refused(policies):
    with pytest.raises(ShoalError, match="same units"):
        analysis(
            policies.assign(t=500.0), group="zone", count="claims", exposure="years", expected="t"
        )


def _capped(data, **keys):
    quick = {"validation": "none", "sampler": {"chains": 2, "draws": 500}}
    return analyse(data, group="g", value="paid", **keys, **quick)


def test_the_load_for_a_cap_follows_the_covariates():
    """Simulated. The groups differ only in their share of injuries, which hold the large claims."""
    rng = np.random.default_rng(0)
    g = rng.integers(12, size=8000)
    injury = rng.random(len(g)) < np.linspace(0.05, 0.9, 12)[g]
    spread = np.where(injury, 1.2, 0.7)
    paid = np.where(injury, 8000, 2000) * rng.lognormal(-(spread**2) / 2, spread)
    data = pd.DataFrame({"g": g, "kind": np.where(injury, "injury", "damage"), "paid": paid})
    asked = [{"g": "11", "kind": "damage"}]
    result = _capped(data, covariates=["kind"], cap=15_000, predict=asked)
    priced = result.predict(data).groupby("kind")["estimate"].mean()
    assert priced.to_dict() == pytest.approx(data.groupby("kind").paid.mean().to_dict(), rel=0.07)
    assert result.analysis.estimates.predictions["estimate"][0] == pytest.approx(2000, rel=0.12)
    assert (result.league.standing == "unclear").sum() >= 11


def test_the_load_for_a_cap_leaves_out_bad_years():
    """Simulated. The groups are alike, but half are seen only in the two bad years."""
    rng = np.random.default_rng(0)
    g = rng.integers(12, size=20_000)
    year = np.where(g < 6, rng.integers(2015, 2025, len(g)), rng.integers(2022, 2024, len(g)))
    paid = rng.lognormal(7 + 0.4 * np.isin(year, (2022, 2023)), 1.1)
    result = _capped(pd.DataFrame({"g": g, "year": year, "paid": paid}), time="year", cap=4000)
    late = result.groups["estimate"].groupby(result.groups["group"].astype(int) >= 6).mean()
    assert late[True] / late[False] == pytest.approx(1, abs=0.06)

"""Rows that are kept out of the fit, and the model's scores on them."""

import json

import numpy as np
import pandas as pd
import pytest
from motor import FREQUENCY, policies
from passages import catalogue, plain, said, woven
from rereading import assert_same, reading_of
from scipy import stats

import shoal as api
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.errors import ShoalError
from shoal.spec.load import load_spec

ROWS = policies(3000).assign(Split=np.tile(["test", "train", "train"], 1000))
ROWS["Premium"] = ROWS["Years"] * np.where(ROWS["Age"] < 30, 0.8, 0.5)
TEST = ROWS["Split"] == "test"
KEYS = FREQUENCY | {"holdout": "Split = test", "validation": "none", "interactions": "none"}
BY_ZONE = KEYS | {"group": "Zone"}


def deviance(claims, expected):
    logpmf = stats.poisson.logpmf
    return 2 * np.mean(logpmf(claims, claims) - logpmf(claims, expected))


@pytest.mark.slow
def test_the_fit_is_that_of_the_other_rows_alone():
    keys = KEYS | {"covariates": ["Age"], "interactions": "auto"}
    odd = ROWS.copy()
    odd.loc[TEST, "Age"] += 30
    odd.loc[:30:3, "Zone"] = "Abroad"
    held, alone = api.analyse(odd, **keys), api.analyse(ROWS[~TEST], **keys | {"holdout": None})
    assert held.to_dict()["groups"] == alone.to_dict()["groups"]
    assert held.to_dict()["holdout"]["unseen"] == 11


def test_the_scores_follow_from_the_published_estimates(tmp_path, shoal):
    ROWS.to_csv(tmp_path / "p.csv", index=False)
    options = [word for key, value in BY_ZONE.items() for word in (f"--{key}", value)]
    done = shoal("fit", tmp_path / "p.csv", *options, "--out", tmp_path / "out")
    results = json.loads((tmp_path / "out" / "results.json").read_bytes())
    found, test, train = results["holdout"], ROWS[TEST], ROWS[~TEST]
    sums = train.groupby("Zone")[["Claims", "Years"]].sum()
    rates = {
        "model": test["Zone"].map({g["group"]: g["estimate"] for g in results["groups"]}),
        "glm": test["Zone"].map(sums["Claims"] / sums["Years"]),
        "null": train["Claims"].sum() / train["Years"].sum(),
    }
    expected = {name: deviance(test["Claims"], r * test["Years"]) for name, r in rates.items()}
    assert found["deviance"] == pytest.approx(expected, rel=5e-4)
    assert (found["measure"], found["rows"], results["rows"]["used"]) == ("poisson", 1000, 2000)
    assert sum(band["actual"] for band in found["lift"]) == pytest.approx(test["Claims"].sum())
    assert f"{found['deviance']['model']:.5g}" in done.out and 0 < found["gini"] < 1


def test_effects_that_reverse_on_the_held_out_rows_fail_on_page_one():
    high = (ROWS["Zone"] == "North") ^ TEST
    rows = ROWS.assign(Claims=np.random.default_rng(0).poisson(ROWS["Years"] * (0.2 + high)))
    made = catalogue(rows, **BY_ZONE)
    assert made.analysis.verdict == "fail"
    assert "higher than that of the null model" in said(made, "summary")


def test_too_few_rows_do_not_pass():
    made = catalogue(ROWS, **BY_ZONE | {"holdout": "0.002"})
    assert made.analysis.verdict == "review"
    assert "cannot tell one model from another" in said(made, "summary")


def test_the_review_has_every_chart_and_a_tariff_is_an_offset_of_the_glm():
    made = catalogue(ROWS, **BY_ZONE, expected="Premium")
    text = plain(woven(made, "rating"))
    for name in ("tbl-holdout", "fig-lorenz", "fig-lift", "fig-holdout-variables"):
        assert made.item(name) and f"@{name}" in text
    assert made.item("fig-double-lift") and "for the current tariff" in said(made, "summary")
    sums, test = ROWS[~TEST].groupby("Zone")[["Claims", "Premium"]].sum(), ROWS[TEST]
    offset = test["Premium"] * test["Zone"].map(sums["Claims"] / sums["Premium"])
    found = made.frame("holdout")[1].set_index("Predictor")["Deviance"]
    assert found["Plain GLM"] == pytest.approx(deviance(test["Claims"], offset), rel=5e-4)


def test_a_pure_premium_is_scored_whole_and_in_parts():
    found = api.analyse(ROWS, **BY_ZONE, value="Paid").to_dict()["holdout"]
    measures = [each["measure"] for each in (found, *found["parts"])]
    assert measures == ["tweedie", "poisson", "gamma"]
    assert sum(b["actual"] for b in found["lift"]) == pytest.approx(ROWS["Paid"][TEST].sum())


def test_suppression_leaves_only_the_scores():
    result = api.analyse(ROWS, **BY_ZONE, suppress=10, expected="Premium")
    found = result.to_dict()
    assert found["holdout"]["deviance"]["model"] > 0 and "by_variable" not in found["holdout"]
    assert "impact" not in found
    assert "held out of the fit" in said(Catalogue(result.analysis), "summary")
    with pytest.raises(ShoalError, match="Hold out more rows"):
        api.analyse(ROWS, **BY_ZONE | {"holdout": 0.002}, suppress=30)


def test_a_share_follows_the_seed_and_not_the_order_of_the_rows():
    def held(rows, **more):
        spec = load_spec(**KEYS | {"holdout": "20%"} | more)
        dataset = load(spec, rows).held
        frame = pd.concat([dataset.numbers, dataset.factors.astype(str)], axis=1)
        return sorted(frame.itertuples(index=False))

    assert len(held(ROWS)) == 600
    assert held(ROWS) == held(ROWS.sample(frac=1, random_state=0)) != held(ROWS, seed=2)


@pytest.mark.parametrize(
    "holdout", [0.3, "Split = test", "Value > 9000", "Zone not in North, East"]
)
def test_the_script_drops_the_same_rows(holdout, tmp_path):
    rows = ROWS.assign(Years=ROWS["Years"].mask(ROWS.index % 50 == 1, 0).round(1), Claims=0)
    rows.loc[rows["Years"] > 0, "Claims"] = ROWS["Claims"]
    rows.to_csv(path := tmp_path / "p.csv", index=False)
    more = {"holdout": holdout, "filter": "Age > 20", "covariates": ["Age", "Fuel"]}
    spec = load_spec(path, **KEYS | more)
    dataset = load(spec)
    assert_same(reading_of(spec, dataset), path, dataset)


@pytest.mark.parametrize(
    ("holdout", "message"),
    [
        ("20", "not between 0 and 1"),
        ("test", "not a condition or a share"),
        ("Age > 0", "holds out all"),
        ("Age > 200", "none"),
        ("Splat = test", "Did you mean 'Split'"),
    ],
)
def test_a_bad_holdout_is_refused(holdout, message):
    with pytest.raises(ShoalError, match=message):
        load(load_spec(**KEYS | {"holdout": holdout}), ROWS)

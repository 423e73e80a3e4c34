"""A stored model against later experience."""

import json

import numpy as np
import pandas as pd
import pytest
from motor import FREQUENCY, policies
from passages import plain, woven

import shoal as package
from shoal.analysis.monitoring.run import examine
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.render.project import spec_block
from shoal.scoring.storage import read_model


def later(by=1.0, n=8000, seed=1):
    """Policies whose true frequency is multiplied by a number, or a function of them."""
    rows = policies(n, seed)
    rate = rows.Rate * (by(rows) if callable(by) else by)
    return rows.assign(Claims=np.random.default_rng(seed).poisson(rate * rows.Years))


def statuses(result):
    return {check.id: check.status for check in result.checks}


def test_intervals_match_totals_simulated_from_the_posterior(rated, folder, rows):
    """The fit's own draws and likelihood share no code with the stored model."""
    some = rated.observations.take(np.arange(1500))
    simulated = rated.parts[0].recommended.thin(2000).simulate(np.random.default_rng(0), some)
    totals = simulated * some.weight
    found = package.monitor(folder, rows[:1500]).analysis.monitoring.experience[0]
    west = found.segments.set_index("level").loc["West"]
    for own, chosen in ((found.overall.iloc[0], slice(None)), (west, rows.Zone[:1500] == "West")):
        drawn = totals[:, chosen].sum(axis=1)
        ends = np.quantile(drawn, [0.025, 0.5, 0.975])
        assert [own.lower, own.expected, own.upper] == pytest.approx(ends, abs=0.35 * drawn.std())


@pytest.mark.slow
def test_false_alarms_are_rare_on_data_from_the_model(rated, folder, rows):
    model, rng = read_model(folder), np.random.default_rng(0)
    rates = rated.parts[0].recommended.thin(30).mean(rated.observations)
    verdicts = []
    for rate in rates:
        dataset = load(model.spec, rows.assign(Claims=rng.poisson(rate * rows.Years)), model.bands)
        verdicts.append(examine(model, model.spec, dataset)[2][0].status)
    # At the promised 5%, six or more of 30 have a chance of 0.3%.
    assert len(verdicts) - verdicts.count("pass") < 6


def test_each_kind_of_change_is_named(folder):
    level = package.monitor(folder, later(1.35))
    assert statuses(level) == {"level": "fail", "segments": "pass", "mix": "pass"}
    assert "a new base rate may serve" in level.checks[0].remedy
    segment = package.monitor(folder, later(lambda rows: np.where(rows.Use == "Farm", 2, 0.9)))
    assert (segment.verdict, segment.checks[0].place) == ("fail", "Use Farm")
    rows = later()
    mixed = package.monitor(folder, rows[(rows.Fuel == "Diesel") | (rows.index % 4 == 0)])
    assert (mixed.verdict, mixed.checks[0].id) == ("review", "mix")
    assert mixed.frame("monitor-mix").Variable[0] == "Fuel"
    rows = later(lambda rows: np.where(rows.index % 8 == 7, 1.8, 0.89))
    timed = package.monitor(folder, rows.assign(Year=2020 + rows.index % 8), time="Year")
    assert [check.place for check in timed.checks if check.id == "periods"] == ["Year 2027"]


def test_good_and_bad_years_widen_the_intervals_and_a_filter_lasts(quick, folder, tmp_path):
    shocks = np.exp([0.3, -0.3, 0.2, -0.2, 0.4, -0.4])
    rows = later(lambda rows: shocks[rows.index % 6], n=5000)
    rows["Year"] = 2015 + rows.index % 6
    conditions = ["Year < 2021", "Fuel = Petrol"]
    model = quick(rows, **FREQUENCY, time="Year", filter=conditions).save(tmp_path)
    bad_year = later(1.35).assign(Year=2021)
    found = package.monitor(model, bad_year)
    assert statuses(found)["level"] == "pass"
    assert found.analysis.rows["used"] == (bad_year.Fuel == "Petrol").sum()
    said = plain(woven(Catalogue(found.analysis), "monitoring"))
    assert "for good and bad periods" in said
    assert "Year < 2021, which is not applied" in said


@pytest.fixture(scope="module")
def cumulative():
    """Six years of 1,000 policies. In the last two, claims are up by half."""
    rows = later(lambda rows: np.where(rows.index >= 4000, 1.5, 1), n=6000)
    return rows.assign(Year=2019 + rows.index // 1000, Batch=rows.index // 1000)


@pytest.mark.parametrize(
    "settings", [{}, {"time": "Year"}, {"time": "Year", "filter": "Year <= 2022"}]
)
def test_the_fitted_rows_of_a_cumulative_file_are_left_out(quick, cumulative, tmp_path, settings):
    model = quick(cumulative[:4000], **FREQUENCY, **settings).save(tmp_path)
    # A time finds them in any order. Without one they must stand together, but need not be first.
    given = cumulative.iloc[np.roll(np.arange(6000), 500)]
    found = package.monitor(model, given.sort_values("Age") if settings else given)
    assert (found.analysis.account.used, found.verdict) == (2000, "fail")
    assert list(found.analysis.account.reasons.values()) == [4000]
    assert package.monitor(model, cumulative[:4000]).analysis.monitoring.same_data
    if settings:
        assert (
            package.monitor(model, cumulative, filter="Year > 2020").analysis.account.used == 4000
        )
        said = woven(Catalogue(package.monitor(model, cumulative[:3000]).analysis), "monitoring")
        assert "None of these rows is later" in plain(said)


@pytest.mark.parametrize(
    ("condition", "cause"),
    [("Year <= 2022", "2,000 later rows.*Year > 2022"), ("Batch < 4", "keeps only the rows")],
)
def test_a_filter_that_chose_the_period_is_not_applied_again(
    quick, cumulative, tmp_path, condition, cause
):
    model = quick(cumulative[:5000], **FREQUENCY, filter=condition).save(tmp_path)
    with pytest.raises(package.ShoalError, match=cause):
        package.monitor(model, cumulative)
    found = package.monitor(model, cumulative, filter="Year > 2022")
    assert (found.analysis.account.used, found.verdict) == (2000, "fail")


def test_a_rise_in_severity_is_told_from_frequency(awkward):
    given, _, model = awkward
    dearer = given[given.Zone != "Isles"].assign(Paid=given.Paid * 1.3, Age=given.Age + 0.5)
    found = package.monitor(model, dearer[dearer.Age > 0])
    assert found.verdict == "fail"
    assert "per claim" in found.checks[0].message
    ratios = found.frame("monitor-overall")["Actual ÷ expected"]
    assert list(ratios) == pytest.approx([1.3, 1, 1.3], abs=0.04)
    assert "(new)" not in set(found.frame("monitor-segments").Segment)


def test_the_command_writes_a_document_and_strict_fails(folder, tmp_path, shoal):
    rows = later(1.35, n=3000)
    rows.assign(Day=pd.date_range("2024-01-01", periods=3000, freq="2h")).to_csv(
        tmp_path / "later.csv"
    )
    options = ["--time", "Day", "--to", "html", "--strict", "--out", tmp_path / "out"]
    done = shoal("monitor", folder, tmp_path / "later.csv", *options)
    assert (done.status, "Refit the model" in done.out) == (1, True), done.err
    assert "Verdict: fail. Refit the model" in (tmp_path / "out" / "report.html").read_text("utf-8")
    results = json.loads((tmp_path / "out" / "results.json").read_bytes())
    own = results["monitoring"]["experience"][0]
    assert (results["kind"], results["monitoring"]["refit"]) == ("monitoring", True)
    assert [period["level"] for period in own["periods"]] == ["2024 Q1", "2024 Q2", "2024 Q3"]
    assert own["overall"][0]["actual"] == rows.Claims.sum()
    assert (
        "the model's own folder" in shoal("monitor", tmp_path / "out", tmp_path / "later.csv").err
    )


def test_the_model_is_neither_changed_nor_replaced(folder, rows):
    refused = [({"out": folder}, "would replace the model"), ({"group": "Zone"}, "stored model's")]
    for options, cause in [
        *refused,
        ({"suppress": 5}, "no effect"),
        ({"value": "Paid"}, "is of count"),
    ]:
        with pytest.raises(package.ShoalError, match=cause):
            package.monitor(folder, rows, **options)
    assert set(spec_block(package.monitor(folder, rows[:1500]).spec)) == {"monitor", "data"}

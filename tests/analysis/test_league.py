"""Ranks, standings, the funnel and the common mix, against closed forms and known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shoal import ShoalError, analyse
from shoal.analysis.funnel import Funnel
from shoal.analysis.league import ranks, standings
from shoal.analysis.standardisation import standardised
from shoal.document.catalogue import Catalogue
from shoal.scoring.axes import Labelled, RiskRows
from shoal.topics.league.prose import League

QUICK = {"validation": "none", "sampler": {"chains": 2, "draws": 500}}
RATES = {"count": "Deaths", "exposure": "People"} | QUICK
BY_AGE = np.array([0.002, 0.01, 0.05])


def areas():
    """Simulated. Old is old and otherwise ordinary; Ill is young, with twice the usual risk."""
    names = ["Old", "Ill", *"ABCDEF"]
    people = np.array([[1, 3, 16], [16, 3, 1], *[[7, 7, 6]] * 6]) * 5_000.0
    risk = np.array([1, 2, *[1] * 6])[:, None] * BY_AGE
    deaths = np.random.default_rng(3).poisson(people * risk)
    index = pd.MultiIndex.from_product([names, ["young", "middle", "old"]], names=["Area", "Age"])
    return pd.DataFrame({"People": people.ravel(), "Deaths": deaths.ravel()}, index).reset_index()


@pytest.fixture(scope="module")
def by_age():
    return analyse(areas(), group=["Area", "Age"], **RATES)


def test_a_rank_interval_holds_only_the_places_that_a_group_can_take():
    means = np.array([0.0, 0.1, 50, -50])
    found = ranks(means, np.random.default_rng(0).normal(means, 1, (2000, 4)))
    assert [list(column) for column in found.values()] == [[3, 2, 1, 4], [2, 2, 1, 4], [3, 3, 1, 4]]


def test_those_named_are_right_all_at_once():
    """Each of 50 independent groups is above with a chance of 99.6%, and 0.996³ is under 99%."""
    gaps = np.random.default_rng(0).normal(stats.norm.ppf(0.996), 1, (100_000, 50))
    chance, standing = standings(gaps)
    assert chance == pytest.approx(0.996, abs=0.0015)
    assert (standing == "above").sum() == 2


@pytest.mark.parametrize(
    ("funnel", "draw"),
    [
        (Funnel(0.3, 0.3, "poisson"), lambda rng, n: rng.poisson(0.3 * n) / n),
        (Funnel(0.3, 0.21, "binomial"), lambda rng, n: rng.binomial(n, 0.3) / n),
        (Funnel(5, 50, "gamma"), lambda rng, n: rng.gamma(n / 2, 10) / n),
        (Funnel(-1, 4, "normal"), lambda rng, n: rng.normal(-1, 2 / np.sqrt(n))),
    ],
)
def test_one_ordinary_group_in_twenty_lies_outside_the_inner_limits(funnel, draw):
    rng = np.random.default_rng(0)
    size = rng.integers(20, 400, 20_000)
    seen, (lower, upper) = draw(rng, size), funnel.limits(size, 0.95)
    assert [(seen < lower).mean(), (seen > upper).mean()] == pytest.approx([0.025] * 2, abs=0.006)


def test_a_common_mix_finds_the_area_that_crude_rates_hide(by_age):
    league = by_age.league.query("factor == 'Area'").set_index("group")
    assert (league.crude.idxmax(), league.crude.idxmin()) == ("Old", "Ill")
    assert list(league.loc["Ill", ["rank", "rank_upper", "standing"]]) == [1, 1, "above"]
    data = areas()
    share = data.groupby("Age").People.transform("sum") / data.People.sum()
    textbook = (data.Deaths / data.People * share).groupby(data.Area).sum()
    assert league.estimate.to_dict() == pytest.approx(textbook.to_dict(), rel=0.08)
    said = League(Catalogue(by_age.analysis).context)
    assert said.named().startswith("Ill is above") and said.mix() == "age"
    assert by_age.to_dict()["league"][0]["standardised"]


def test_a_few_kinds_of_row_can_stand_for_many(by_age, monkeypatch):
    tariff = by_age.analysis.tariff
    rows = RiskRows.of(by_age.analysis.observations)
    levels = RiskRows(3, {"Age": Labelled(np.arange(3), rows.labels["Age"].labels)}, {})
    given = tariff, levels, rows, np.full(rows.size, 1 / rows.size)
    exact = standardised(*given)[0]
    monkeypatch.setattr("shoal.analysis.standardisation._NUMBERS", 1)
    monkeypatch.setattr("shoal.analysis.standardisation._FEWEST", 3)
    assert standardised(*given)[0] == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("family", "own", "benchmark"),
    [("poisson", 0.15, None), ("poisson", 0, 0.05), ("means", 0.15, None)],
)
def test_ordinary_groups_seen_in_different_years_lie_within_the_funnel(family, own, benchmark):
    """Simulated. No area differs in the long run, but each is seen in three years of eight, and
    the years improve. One point in 500 should lie outside the limits."""
    rng = np.random.default_rng(0)
    area, step = np.divmod(np.arange(40 * 3).repeat(2), 3)
    year = area % 6 + step
    effect = np.linspace(0.4, -0.4, 8)[year] + rng.normal(0, own, (40, 8))[area, year]
    data = pd.DataFrame({"Area": area, "Year": 2010 + year, "People": 5_000.0})
    data["Deaths"] = rng.poisson(data.People * 0.05 * np.exp(effect) / np.exp(effect).mean())
    keys = {"group": "Area", "time": "Year", "family": family, "benchmark": benchmark}
    league = analyse(data, **keys, **RATES).league
    assert league.adjusted.between(league.funnel_lower, league.funnel_upper).sum() >= 38
    assert league.adjusted.std() < league.crude.std() / 1.5
    assert (league.standing == "unclear").sum() >= 38


def test_a_benchmark_and_a_withheld_group():
    data = pd.DataFrame({"Area": list("ABCDE"), "People": [1e4] * 4 + [50.0]})
    data["Deaths"] = [400, 300, 200, 100, 2]
    result = analyse(data, group="Area", benchmark=0.02, suppress=5, **RATES)
    league = result.league
    assert list(league.group) == list("ABCD") and league.rank_upper.max() == 4
    assert list(league.standing) == ["above", "above", "unclear", "below"]
    expected = stats.poisson.ppf([0.001, 0.999], 200) / 1e4
    assert list(league.loc[0, ["funnel_lower", "funnel_upper"]]) == pytest.approx(expected, 0.01)
    assert "league-funnel" in result.figures and "E" not in set(result.frame("league")["Area"])


def test_a_benchmark_in_per_cent_is_refused():
    with pytest.raises(ShoalError, match=r"0\.05 for 5%"):
        analyse(areas(), group="Area", count="Deaths", trials="People", benchmark=5)

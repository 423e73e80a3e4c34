"""Calendar periods, and the months of the year."""

import numpy as np
import pandas as pd
import pytest

from shoal import analyse, monitor
from shoal.data.times import as_years
from shoal.models.terms.period import period_number

RATES = {"group": "g", "count": "n", "exposure": "e", "time": "date", "validation": "none"}
RATES |= {"sampler": {"chains": 2, "draws": 500}}


def test_every_day_lies_in_its_calendar_month_and_quarter():
    days = pd.Series(pd.date_range("1899-01-01", "2025-12-31"))
    years, of = as_years(days).to_numpy(), days.dt
    assert (period_number(years, 12) == 12 * of.year + of.month - 1).all()
    assert (period_number(years, 4) == 4 * of.year + of.quarter - 1).all()
    twelfths = (2020 + np.arange(24) / 12).round(4)
    assert (period_number(twelfths, 12) == 12 * 2020 + np.arange(24)).all()


def monthly(months, level):
    """Simulated: 20 groups that are alike. `level` gives each month's rate over 0.05."""
    rng = np.random.default_rng(0)
    g, month = np.indices((20, months)).reshape(2, -1)
    rows = pd.DataFrame({"g": g, "month": month, "e": rng.uniform(2000, 6000, len(g))})
    rows["date"] = [f"{2018 + m // 12}-{m % 12 + 1:02}-01" for m in month]
    return rows.assign(n=rng.poisson(rows.e * 0.05 * level(month)))


def level_check(result, later, folder):
    result.save(folder)
    return next(check for check in monitor(folder, later).checks if check.id == "level")


def test_neither_a_group_nor_a_later_quarter_is_blamed_for_the_winter(tmp_path):
    rows = monthly(41, lambda month: 1 + 0.3 * np.cos(month * np.pi / 6))
    # Three years and two months, of which four groups have only the last winter.
    result = analyse(rows.query("month < 38 and (g < 16 or month >= 35)"), **RATES)
    assert result.groups["estimate"].to_numpy() == pytest.approx(0.05, rel=0.04)
    assert (result.league.standing == "unclear").sum() >= 19
    winter = rows.query("month in (36, 37)").assign(date=lambda x: "2022" + x.date.str[4:])
    assert level_check(result, winter, tmp_path).status == "pass"


@pytest.mark.parametrize("months", [3, 12])
def test_totals_dated_by_their_first_day_are_not_expected_at_that_month_s_level(tmp_path, months):
    rows = monthly(72, lambda month: 1 + 0.5 * np.sin((month + 2) * np.pi / 6))
    result = analyse(rows.query("month < 48"), **RATES)
    later = rows.query("month >= 48").groupby(["g", rows.month // months], as_index=False)
    result.save(tmp_path)
    checks = monitor(
        tmp_path, later.agg({"g": "first", "date": "first", "e": "sum", "n": "sum"})
    ).checks
    assert [check.id for check in checks if check.status != "pass"] == []


def test_months_that_the_fit_never_saw_are_not_expected_at_the_last_one_s_level(tmp_path):
    season = np.array([0.7, 1.1, 0.8, 1.2, 0.8, 1.4, *[0.85] * 6])
    rows = monthly(60, lambda month: season[month % 12])
    result = analyse(rows.query("month < 48 and month % 12 < 6"), **RATES)
    autumn = rows.query("month >= 54")
    assert level_check(result, autumn, tmp_path).status == "pass"
    found = monitor(tmp_path, autumn.assign(n=autumn.n * 4))
    assert found.verdict == "fail"
    assert found.analysis.monitoring.unseen_months == (6, 7, 8, 9, 10, 11)
    spring = rows.query("48 <= month < 54")
    assert monitor(tmp_path, spring.assign(n=spring.n * 6 // 5)).verdict == "fail"


def test_a_fit_to_quarters_allows_for_the_months_within_them(tmp_path):
    rows = monthly(60, lambda month: 1 + 0.4 * np.sin(month * np.pi / 6))
    quarters = rows.groupby(["g", rows.month // 3], as_index=False)
    quarters = quarters.agg(
        dict.fromkeys(["g", "date", "month"], "first") | {"e": "sum", "n": "sum"}
    )
    analyse(quarters.query("month < 48"), **RATES).save(tmp_path)
    months = monitor(tmp_path, rows.query("48 <= month < 54"))
    assert {check.id: check.status for check in months.checks}["periods"] == "pass"
    one = quarters.query("month == 48")
    assert monitor(tmp_path, one.assign(n=one.n * 6 // 5)).verdict == "fail"


def test_the_groups_own_trends_do_not_count_as_chance(tmp_path):
    slope = np.repeat(np.linspace(-0.08, 0.08, 20), 108)
    rows = monthly(108, lambda month: np.exp(slope * (month // 12 - 3.5))).query("month % 6 == 0")
    analyse(rows.query("month < 96"), **RATES).save(tmp_path)
    # Every group is back at its long-run rate, and then one without a trend is 35% above it.
    later = rows.query("month >= 96").assign(e=100_000, n=5_000)
    assert monitor(tmp_path, later).verdict == "pass"
    found = monitor(tmp_path, later.assign(n=(later.n * np.where(later.g == 10, 1.35, 1)).round()))
    assert (found.verdict, found.checks[0].place) == ("fail", "g 10")


def test_a_trend_does_not_excuse_a_tariff_that_it_has_left_behind(tmp_path):
    rows = monthly(132, lambda month: 1.06 ** (month // 12)).query("month % 12 == 0")
    result = analyse(rows.query("month < 120"), **RATES)
    assert level_check(result, rows.query("month == 120"), tmp_path).status == "fail"

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from shoal.catastrophe.findings import part_years
from shoal.catastrophe.study import group_table
from shoal.errors import ShoalError
from shoal.spec.catastrophe import Catastrophe


def test_years_without_events_are_zeros(events_of):
    events = events_of(t=[2000] * 8 + [2003] * 4)
    assert events.tally().tolist() == [[4, 0, 0, 2], [4, 0, 0, 2]]
    assert events.frequency.moments.mean.tolist() == [1.5, 1.5]
    assert events.annual.y.sum() == events.severity.y.sum() == 78


def test_a_stated_period_adds_quiet_years(events_of):
    events = events_of({"period": "1990-2009"})
    assert (len(events.years), events.frequency.moments.overall) == (20, 1)


def test_an_event_with_no_amount_counts_for_frequency_alone(events_of):
    losses = np.arange(1.0, 41)
    losses[[0, 10, 20, 30]] = np.nan
    events = events_of(x=losses)
    assert (events.frequency.y.sum(), len(events.severity)) == (40, 36)
    assert events.tally()[0, 0] == 4
    # The first peril has 2 events a year, and its 16 known losses average 21.
    assert events.annual.moments.mean[0] == pytest.approx(2 * 21)


def test_events_with_no_amount_reach_a_threshold_as_often_as_the_rest(events_of):
    losses = np.arange(1.0, 41)
    losses[[0, 10, 20, 30]] = np.nan
    events = events_of({"threshold": 15}, x=losses)
    # Of the first peril's 16 known losses 11 reach it, and so do 3 of its 4 others.
    assert (events.frequency.y.sum(), len(events.severity)) == (27, 24)
    assert (events.threshold, events.first) == (15, 2000)


def test_the_smallest_loss_stands_for_an_unstated_threshold(events_of):
    assert events_of(x=[0.0, *range(1000, 1020)]).threshold == 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": {"time": None}}, "--time"),
        ({"settings": {"cap": 5}}, "use --max-loss"),
        ({"settings": {"weight": "t"}}, "Remove --weight"),
        ({"catastrophe": {"period": "1950-1960"}}, "outside the period 1950 to 1960"),
        ({"catastrophe": {"max_loss": 39}}, "row 40 is larger"),
        ({"catastrophe": {"threshold": 35}}, "six distinct losses"),
        ({"catastrophe": {"trend_to": 2100}}, "from 2000 to 2014"),
        ({"x": [-1.0, *range(1, 20)]}, "--exclude nonpositive"),
        ({"t": [2000] * 20}, "has one year"),
        ({"t": range(44_000, 44_020)}, "day serials"),
        ({"g": range(201)}, "up to 200 groups"),
        ({"x": range(5001)}, "up to 500"),
    ],
)
def test_refusals(events_of, arguments, message):
    with pytest.raises(ShoalError, match=message):
        events_of(**arguments)


@pytest.mark.parametrize(
    "settings",
    [
        {"period": "2020-2010"},
        {"layers": "500"},
        {"threshold": 5, "max_loss": 5},
        {"return_periods": 10_000},
    ],
)
def test_settings_that_cannot_hold(settings):
    with pytest.raises(ValidationError):
        Catastrophe(**settings)


def dates(start, end, n):
    return pd.date_range(start, end, periods=n).strftime("%Y-%m-%d")


def test_a_part_year_counts_as_its_fraction(events_of):
    events = events_of(t=dates("2020-05-10", "2023-07-22", 60))
    assert events.observed == pytest.approx([0.70, 1, 1, 0.61], abs=0.01)
    assert events.frequency.moments.mean.sum() == pytest.approx(60 / 3.31, rel=0.01)
    assert events.annual.y @ events.annual.weight == pytest.approx(events.severity.y.sum())


def test_a_quiet_season_or_a_stated_period_is_no_part_year(events_of):
    summers = [day for year in range(2020, 2024) for day in dates(f"{year}-6-1", f"{year}-9-1", 15)]
    assert events_of(t=summers).observed.tolist() == [1] * 4
    stated = events_of({"period": "2020-2023"}, t=dates("2020-05-10", "2023-07-22", 60))
    assert stated.observed.tolist() == [1] * 4


def test_a_period_of_dates_counts_its_fractions(events_of):
    days = dates("2018-01-01", "2023-12-31", 73)
    events = events_of({"period": "2018-07-01..2023-06-30"}, t=days)
    assert events.observed == pytest.approx([184 / 365, 1, 1, 1, 1, 181 / 365])
    assert len(events.listed) == ((days >= "2018-07-01") & (days <= "2023-06-30")).sum()
    by_year = events_of({"period": "2000-07-01..2009-12-31"})
    assert (len(by_year.listed), by_year.observed[0]) == (40, pytest.approx(184 / 366))


def test_a_season_makes_a_part_year_misleading(events_of):
    summers = [day for year in range(2020, 2024) for day in dates(f"{year}-7-1", f"{year}-9-1", 15)]
    found = part_years(events_of({"period": "2020-06-15..2023-12-31"}, t=summers))
    # Four seasons fall in 3.55 years.
    assert (found.status, found.measurement) == ("review", pytest.approx(4 / 3.546 - 1, abs=0.002))
    assert "--period 2021-2023" in found.remedy
    assert part_years(events_of({"period": "2020-06-15..2024-06-14"}, t=summers)).status == "pass"
    assert part_years(events_of(t=dates("2020-05-10", "2023-07-22", 60))).status == "pass"


def test_the_table_of_groups_counts_events_with_no_amount_as_the_rates_do(events_of):
    loss = np.arange(1.0, 41)
    loss[[0, 2, 4, 39]] = np.nan
    events = events_of(x=loss, g=[*np.arange(39) % 2, 2])
    rate = np.ones((10, 3))
    table = group_table(events, rate, rate)
    assert table["events"].tolist() == [20, 19, 1, 40]
    assert table["events"].iloc[-1] == events.tally().sum()
    np.testing.assert_array_equal(table["largest"], [39, 38, np.nan, 39])

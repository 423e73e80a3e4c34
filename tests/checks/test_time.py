"""Drift and the back-test."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from checking import case_of, count_sample, result

from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.finding import Untested
from shoal.checks.observed import CheckedRows
from shoal.checks.protocol import Traits
from shoal.models.observations import Observations
from shoal.spec import Spec


def over_time(growth, periods=12, step=1):
    observations = count_sample(8, 12)
    time = 2001.0 + np.tile(np.arange(12), 8) % periods
    mean = 40 * (1 + growth * (time - time.mean())) * np.where(time > 2010, step, 1)
    y = np.random.default_rng(3).poisson(mean)
    return case_of(replace(observations, y=y * 1.0, time=time), family="poisson")


def test_a_trend_is_measured():
    case = over_time(0.05)
    drift = result(case, "drift")
    assert (drift.status, drift.measurement) == ("review", pytest.approx(0.05 * 11, abs=0.1))


@pytest.mark.parametrize(("slope", "fewest", "most"), [(0, 0, 3), (0.05, 32, 40)])
def test_trends_that_differ_are_found_though_each_alone_is_faint(slope, fewest, most):
    """Each group's estimate is its own average, so no fit is needed."""
    rng, (group, time), found = np.random.default_rng(0), np.divmod(np.arange(200), 10), 0
    for _ in range(40):
        y = rng.normal(1 + slope * (-1) ** group * (time - 4.5), 0.2).clip(min=0.01)
        observations = replace(Observations.of("mean", y, group), time=time * 1.0)
        figures = SimpleNamespace(estimate=observations.moments.mean)
        model = SimpleNamespace(traits=Traits(), figures=figures)
        found += (
            result(
                CheckContext(CheckedModel(model, CheckedRows(observations, Spec()))), "drift"
            ).status
            == "review"
        )
    assert fewest <= found <= most


def test_a_late_step_breaks_the_forecast():
    backtest = result(over_time(0, step=1.5), "backtest")
    assert (backtest.status, backtest.evidence["total"]["start"].item()) == ("review", 2011)
    assert backtest.measurement == pytest.approx(0.5, abs=0.2)


def test_good_and_bad_years_are_found_though_no_one_year_stands_out():
    case = over_time(0)
    year = case.observations.time.astype(int) + case.observations.group
    rows = replace(case.observations, y=40.0 + np.where(year % 2, 11, -11))
    found = result(CheckContext(replace(case.subject, data=CheckedRows(rows, case.spec))), "scan")
    assert (found.status, "Periods vary more" in found.message) == ("review", True)


def test_level_data_pass():
    case = over_time(0)
    assert [result(case, check).status for check in ("drift", "backtest", "scan")] == ["pass"] * 3


def test_two_periods_are_too_few_and_no_time_is_no_check():
    case = over_time(0, periods=2)
    assert all(isinstance(result(case, check), Untested) for check in ("drift", "backtest"))
    assert result(case_of(count_sample(), family="poisson"), "drift") is None

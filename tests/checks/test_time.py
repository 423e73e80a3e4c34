"""Drift and the back-test."""

from dataclasses import replace

import numpy as np
import pytest
from checking import case_of, count_sample, result

from shoal.checks.finding import Untested


def over_time(growth, periods=12):
    sample = count_sample(8, 12)
    time = 2001.0 + np.tile(np.arange(12), 8) % periods
    y = np.random.default_rng(3).poisson(40 * (1 + growth * (time - time.mean())))
    return case_of(replace(sample, y=y * 1.0, time=time), family="poisson")


def test_a_trend_is_measured_and_breaks_the_forecast():
    case = over_time(0.05)
    drift, backtest = result(case, "drift"), result(case, "backtest")
    assert (drift.status, backtest.status) == ("review", "review")
    assert drift.measurement == pytest.approx(0.05 * 11, abs=0.1)
    assert backtest.evidence["total"]["start"].item() == 2011


def test_level_data_pass():
    case = over_time(0)
    assert [result(case, check).status for check in ("drift", "backtest")] == ["pass", "pass"]


def test_two_periods_are_too_few_and_no_time_is_no_check():
    case = over_time(0, periods=2)
    assert all(isinstance(result(case, check), Untested) for check in ("drift", "backtest"))
    assert result(case_of(count_sample(), family="poisson"), "drift") is None

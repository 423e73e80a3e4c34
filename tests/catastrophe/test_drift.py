import numpy as np
import pandas as pd
import pytest

from shoal.catastrophe.drift import frequency_drift, severity_drift


def against_a_flat_rate(counts):
    rate = np.mean(counts)
    columns = {"events": counts, "fitted": rate, "variance": rate, "observed": 1}
    return frequency_drift(pd.DataFrame(columns))


def test_steady_years_are_seldom_flagged():
    rng = np.random.default_rng(0)
    drifts = [against_a_flat_rate(rng.poisson(5, 40)) for _ in range(400)]
    assert np.mean([drift.p < 0.05 for drift in drifts]) < 0.07
    assert 0.02 < np.mean([drift.p_dispersion < 0.05 for drift in drifts]) < 0.08


def test_a_rise_is_drift_and_not_clustering():
    counts = np.random.default_rng(0).poisson(np.linspace(3, 14, 42))
    drift = against_a_flat_rate(counts)
    assert (drift.overall, drift.recent) == (counts.mean(), counts[-10:].mean())
    assert drift.p < 0.001
    assert drift.p_dispersion > 0.05


def test_bad_years_are_clustering_and_not_drift():
    drift = against_a_flat_rate(np.tile([1, 12, 2, 1], 10))
    assert drift.p > 0.05
    assert drift.p_dispersion < 0.001


def test_inflation_is_found_but_a_change_of_mix_is_not(events_of):
    year, noise = np.arange(300) // 10, np.random.default_rng(0).lognormal(0, 0.5, 300)
    growth, p = severity_drift(events_of(t=year, x=noise * 1.05**year))
    assert (growth, p) == pytest.approx((0.05, 0), abs=0.007)
    assert severity_drift(events_of(t=year, g=year > 14, x=noise * 100 ** (year > 14)))[1] > 0.05

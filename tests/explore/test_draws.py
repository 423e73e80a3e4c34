import numpy as np
import pytest
from scipy import stats

from shoal.explore.draws import mode, on_axes, on_axis, shortest, simulation_errors


@pytest.mark.parametrize(
    ("distribution", "peak"),
    [
        (stats.norm(5, 2), 5),
        (stats.gamma(4), 3),
        (stats.lognorm(0.8), np.exp(-0.64)),
        (stats.invgamma(1.5), 0.4),
        (stats.cauchy(3), 3),
        (stats.expon(), 0),
    ],
)
def test_the_map_is_the_known_peak(distribution, peak):
    draws = distribution.rvs(15_000, random_state=1)
    assert abs(mode(draws) - peak) < 0.12 * np.ptp(distribution.ppf([0.25, 0.75]))


@pytest.mark.parametrize("sigma", [0.5, 2, 6])
def test_one_huge_draw_barely_moves_the_map_which_stays_in_the_hdi(sigma):
    draws = np.random.default_rng(3).lognormal(0, sigma, 4000)
    spoilt = np.r_[draws, 1e9, np.inf]
    low, high = shortest(np.sort(spoilt), 0.95)
    assert low <= mode(spoilt) <= high
    assert abs(mode(spoilt) - mode(draws)) < 0.02 * np.median(draws)


def test_the_hdi_of_an_exponential_starts_at_zero():
    ordered = stats.expon.ppf(np.linspace(0, 1, 10_001)[:-1])
    assert shortest(ordered, 0.95) == pytest.approx((0, -np.log(0.05)), abs=0.01)


def test_simulation_errors_match_repeated_runs():
    runs = np.random.default_rng(4).normal(size=(2000, 200))
    of_median, of_mode = (error.mean() for error in simulation_errors(runs, 2000))
    assert of_median == pytest.approx(np.median(runs, axis=0).std(), rel=0.2)
    assert of_mode == pytest.approx(np.std([mode(run) for run in runs.T]), rel=0.3)


def test_every_draw_is_binned_or_counted_as_off_the_axis():
    framed = on_axis(np.r_[np.random.default_rng(5).normal(size=500), 1e9, np.inf, np.nan])
    assert framed.off == 3
    assert framed.bins(30)[1].sum() == 500
    assert framed.high < 10


def test_axes_turn_logarithmic_only_where_linear_ones_lose_much():
    rng = np.random.default_rng(6)
    tame, wild = rng.gamma(5, size=2000), rng.lognormal(0, 4, 2000)
    assert [f.log for f in on_axes([tame, tame])] == [False, False]
    assert [f.log for f in on_axes([tame, wild])] == [True, True]
    assert [f.log for f in on_axes([tame - 9, wild])] == [False, False]


def test_the_curve_is_the_density():
    x, height = on_axis(np.random.default_rng(7).normal(size=20_000)).curve()
    assert height == pytest.approx(stats.norm.pdf(x), abs=0.015)


def test_constant_draws_have_an_axis_and_a_map():
    assert on_axis(np.full(20, 3.0)).off == 0
    assert mode(np.full(20, 3.0)) == 3

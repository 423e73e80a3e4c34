"""Against a compound Poisson with exponential losses, whose annual total has a closed form."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from tails import MEAN, THRESHOLD, years

from shoal.catastrophe.simulation import draw_counts, mean_and_error, return_levels
from shoal.models.observations import TOTAL

PERIODS = np.array([2, 10, 200])


def exceeds(total):
    n = np.arange(1, 40)
    return stats.poisson.pmf(n, 3) @ stats.gamma.sf(total - n * THRESHOLD, n, scale=MEAN)


@pytest.fixture(scope="module")
def simulated():
    return years(1)


def within_error(found, truth, error):
    return np.all(np.abs(found - truth) < 3.5 * error) and np.all(error < 0.02 * np.asarray(truth))


def test_value_at_risk_and_tvar(simulated):
    levels = return_levels(simulated[TOTAL].total, PERIODS, bounded=True)
    var = np.array([optimize.brentq(lambda x, n=n: exceeds(x) - 1 / n, 0, 1e4) for n in PERIODS])
    tvar = var + PERIODS * [integrate.quad(exceeds, v, 1e4)[0] for v in var]
    assert within_error(levels.loss, var, levels.error)
    assert within_error(levels.tvar, tvar, levels.tvar_error)


@pytest.mark.parametrize(("group", "rate"), [(TOTAL, 3), (1, 2)])
def test_largest_event(simulated, group, rate):
    levels = return_levels(simulated[group].largest, PERIODS, bounded=False)
    truth = THRESHOLD + MEAN * np.log(rate / -np.log1p(-1 / PERIODS))
    assert within_error(levels.loss, truth, levels.error)
    assert levels.tvar.isna().all()


def test_mean_and_layer(simulated):
    mean, error = mean_and_error(simulated[TOTAL].total)
    assert within_error(mean, 3 * (THRESHOLD + MEAN), error)
    ceded, error = mean_and_error(simulated[TOTAL].in_layers[0])
    assert within_error(ceded, 3 * MEAN * (np.exp(-1.4) - np.exp(-3.4)), error)


def test_totals_are_summed_year_by_year(simulated):
    assert np.array_equal(simulated[TOTAL].total, simulated[0].total + simulated[1].total)


def test_a_maximum_holds_every_event():
    limited = years(2, 20_000, ceiling=110)[TOTAL]
    mean, error = mean_and_error(limited.total)
    assert limited.largest.max() == 110
    assert within_error(mean, 3 * (THRESHOLD + MEAN * (1 - np.exp(-1))), error)


def test_monte_carlo_errors_match_the_scatter_between_seeds():
    runs = [return_levels(years(seed, 10_000)[TOTAL].total, PERIODS, True) for seed in range(60)]
    for figure, error in (("loss", "error"), ("tvar", "tvar_error")):
        scatter = np.std([run[figure] for run in runs], axis=0, ddof=1)
        assert np.mean([run[error] for run in runs], axis=0) == pytest.approx(scatter, rel=0.25)


def test_counts_carry_overdispersion_and_doubt_about_the_rate():
    rates = np.array([[2.0], [6.0]])
    counts = draw_counts(rates, 2 * rates, 200_000, np.random.default_rng(0))
    assert (counts.mean(), counts.var()) == pytest.approx((4, 8 + 4), rel=0.02)

"""The scan's tail probabilities, against SciPy's distributions and against simulation."""

import numpy as np
import pytest
from scipy import stats

from shoal.checks.totals import amount_scores, count_scores


def score(count, mean, variance, trials=None):
    given = (np.array([value], float) for value in (count, mean, variance))
    return count_scores(*given, trials and np.array([trials], float))[0]


@pytest.mark.parametrize(
    ("given", "tail"),
    [
        ((9, 2, 2), stats.poisson.sf(8, 2)),
        ((0, 7, 7), stats.poisson.cdf(0, 7)),
        ((30, 6, 18), stats.nbinom.sf(29, 3, 1 / 3)),
        ((9, 2, 1.6, 10), stats.binom.sf(8, 10, 0.2)),
        ((40, 47.5, 2.375, 50), stats.binom.cdf(40, 50, 0.95)),
    ],
)
def test_counts_are_judged_by_their_exact_tails(given, tail):
    assert stats.norm.sf(abs(score(*given))) == pytest.approx(tail, rel=1e-3)
    assert np.sign(score(*given)) == np.sign(given[0] - given[1])


def test_no_claims_where_few_were_expected_is_no_surprise():
    assert score(0, 0.4, 0.4) == 0


@pytest.mark.parametrize("claims", [0.3, 3, 40])
def test_sums_of_few_claims_are_flagged_no_more_often_than_stated(claims):
    rng, ones = np.random.default_rng(0), np.ones(200_000)
    totals = rng.gamma(2 * rng.poisson(claims, len(ones)), 500)
    scores = amount_scores(totals, 1000 * claims * ones, 1.5e6 * claims * ones)
    assert (np.abs(scores) > stats.norm.isf(0.0005)).mean() < 0.0013

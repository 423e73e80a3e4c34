import numpy as np
import pytest
from scipy import special, stats

from analyses.abundance import single
from analyses.abundance.latent import Posterior
from analyses.abundance.model import MIXINGS, Assumptions, definition
from analyses.abundance.study import run
from analyses.abundance.survey import plain_survey
from shoal.inference.sampling import sample
from shoal.spec import Sampler

COUNTS = np.array([[0, 0, 0], [1, 0, 0], [2, 3, 1], [9, 12, 7], [0, 0, 0], [0, 4, 4]])
SIZES = np.arange(3000)


@pytest.fixture(scope="module")
def study(shipped):
    return run(shipped("mallard"), surveys=50, draws=150)


def one_draw(mixing):
    draws, _ = sample(definition(plain_survey(COUNTS), Assumptions(mixing)), Sampler(draws=10), 1)
    return {name: values[0] for name, values in draws.items()}


def joint(draw, mixing):
    """P(N, counts) by site and N, the long way."""
    mean, p = np.exp(draw["abundance"][0]), special.expit(draw["detection"][0])
    size = draw["spread"] ** -2
    prior = stats.poisson.pmf(SIZES, mean)
    if mixing == "Negative binomial":
        prior = stats.nbinom.pmf(SIZES, size, size / (size + mean))
    if mixing == "Zero-inflated Poisson":
        prior = draw["inflation"] * (SIZES == 0) + (1 - draw["inflation"]) * prior
    return prior * stats.binom.pmf(COUNTS[..., None], SIZES, p).prod(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("mixing", MIXINGS)
def test_the_finite_sum_equals_the_sum_over_abundance(mixing):
    draw = one_draw(mixing)
    expected = np.log(joint(draw, mixing).sum(axis=1))
    np.testing.assert_allclose(draw["log_likelihood"], expected, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("mixing", MIXINGS)
def test_abundances_are_drawn_from_their_conditional(mixing):
    draw, n = one_draw(mixing), 20_000
    weights = joint(draw, mixing)
    exact = (weights / weights.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :100]
    repeated = {name: np.broadcast_to(v, (n, *v.shape)) for name, v in draw.items()}
    drawn = Posterior(plain_survey(COUNTS), repeated).abundance(np.random.default_rng(1))
    # Kolmogorov's bound at a chance of one in 100,000.
    assert np.abs((drawn[..., None] <= SIZES[:100]).mean(axis=0) - exact).max() < 2.5 / np.sqrt(n)


@pytest.mark.slow
def test_maximum_likelihood_matches_unmarked(study):
    pcount = [-1.853228, -1.231996, -0.756129, 0.307056, -0.409105, -0.007704]
    np.testing.assert_allclose(study.coefficients[:6], pcount, atol=1e-3)
    assert study.coefficients[6] == pytest.approx(254.600055, abs=1e-5)


@pytest.mark.slow
def test_abundance_swings_while_the_fitted_counts_do_not(study):
    fits = study.fits
    assert fits["estimate"].max() > 3 * fits["estimate"].min()
    assert fits["rmse"].max() < 1.02 * fits["rmse"].min()


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        # Olkin, Petkau and Zidek (1981).
        ([16, 18, 22, 25, 27], 99),
        ([16, 18, 22, 25, 28], 190),
        ([4, 4, 4], 4),
        ([1, 9, 2, 12], np.inf),
    ],
)
def test_one_site_alone(counts, expected):
    assert single.estimate(np.array(counts)) == pytest.approx(expected, abs=1)

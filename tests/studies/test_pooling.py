import numpy as np
import pytest

from analyses.pooling.exact import posterior_means
from analyses.pooling.study import run


@pytest.fixture(scope="module")
def study():
    return run(replicates=8000, sampled=2)


# From a separate quadrature of 40,000 replicates.
@pytest.mark.parametrize(
    ("scenario", "hierarchical", "unpooled", "mean", "variance"),
    [("Similar", 0.246, 0.499, 0.102, 0.046), ("Unrelated", 0.4975, 0.4975, 199.998, 0.099)],
)
def test_scenarios_match_the_reference(study, scenario, hierarchical, unpooled, mean, variance):
    rows = study.replicates[study.replicates["scenario"] == scenario]
    fifth = rows["fifth_hierarchical"]
    for values, expected in (
        (rows["hierarchical"], hierarchical),
        (rows["unpooled"], unpooled),
        (fifth, mean),
        ((fifth - fifth.mean()) ** 2, variance),
    ):
        assert values.mean() == pytest.approx(expected, abs=4 * values.sem())


def test_the_reports_family_agrees_with_quadrature(study):
    assert all(fit.converged for fit in study.convergence)
    # Four Monte Carlo errors, at a posterior SD of 0.32 and 1,000 effective draws.
    assert study.sampled["gap"].abs().max() < 0.04


def test_the_gain_fades_as_the_means_move_apart(study):
    saved = study.curve["saved"]
    assert saved.iloc[0] > 0.5
    assert abs(saved.iloc[-1]) < 0.001
    assert (saved.diff().dropna() < 0.001).all()


def test_equal_averages_are_left_alone():
    assert posterior_means(np.full((1, 5), 0.7), 0.3) == pytest.approx(0.7, abs=1e-5)

import numpy as np
import pytest
from scipy import stats

from shoal.catastrophe.thresholds import stability


def test_the_shape_of_a_pareto_is_the_same_above_every_threshold():
    table = stability(1 + stats.genpareto(0.5, scale=2).ppf((np.arange(4000) + 0.5) / 4000))
    ample = table[table.events > 100]
    assert len(ample) > 5 and list(ample["shape"]) == pytest.approx([0.5] * len(ample), abs=0.03)
    assert list(ample.scale) == pytest.approx(list(2 + 0.5 * (ample.threshold - 1)), rel=0.03)


def test_the_fitted_mean_excess_follows_the_observed(hurricanes):
    table = hurricanes.catastrophe.mean_excess.query("threshold < 10_000")
    assert (np.abs(table.weibull - table.observed) < 3 * table.error).all()
    assert (table.lognormal > table.weibull).all()

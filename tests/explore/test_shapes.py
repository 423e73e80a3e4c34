import numpy as np
import pytest
from matplotlib.cbook import boxplot_stats
from scipy import stats

from shoal.explore.shapes import box, normal_quantiles, tail


def test_the_box_is_matplotlibs():
    values = np.random.default_rng(1).standard_t(2, 200)
    ours, theirs = box(values), boxplot_stats(values)[0]
    assert (ours.low, ours.first, ours.median, ours.third, ours.high) == pytest.approx(
        [theirs[key] for key in ("whislo", "q1", "med", "q3", "whishi")]
    )
    assert sorted(ours.outliers) == sorted(theirs["fliers"])


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        (stats.norm, None),
        (stats.expon, "right"),
        (stats.gumbel_l, "left"),
        (stats.laplace, "heavy"),
        (stats.uniform, "light"),
    ],
)
def test_tails_are_named(distribution, expected):
    assert tail(distribution.ppf((np.arange(300) + 0.5) / 300)) == expected


def test_a_thinned_qq_plot_keeps_the_extremes_and_follows_its_line():
    values = np.random.default_rng(2).normal(10, 3, 100_000)
    normal, kept, line = normal_quantiles(values, 80)
    assert len(kept) <= 80
    assert (kept[0], kept[-1]) == (values.min(), values.max())
    assert line == pytest.approx(10 + 3 * normal, abs=0.15)

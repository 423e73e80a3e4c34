from itertools import combinations_with_replacement as pairs

import numpy as np
import pytest

from shoal.explore.modality import _HEIGHTS, excess_mass, second_peak


def test_the_statistic_equals_a_search_of_all_intervals():
    x = np.sort(np.random.default_rng(1).normal([0] * 5 + [6] * 5))
    gains = []
    for height in _HEIGHTS / (x[7] - x[2]):
        mass = {(a, b): (b - a + 1) / 10 - height * (x[b] - x[a]) for a, b in pairs(range(10), 2)}
        two = max(mass[p] + mass[q] for p in mass for q in mass if p[1] < q[0])
        gains.append(two - max(mass.values()))
    assert excess_mass(x) == pytest.approx(max(gains))


@pytest.mark.parametrize("distribution", ["normal", "uniform", "lognormal", "standard_cauchy"])
def test_one_peak_is_seldom_taken_for_two(distribution):
    samples = getattr(np.random.default_rng(2), distribution)(size=(200, 60))
    assert np.mean([second_peak(values) < 0.05 for values in samples]) < 0.09


@pytest.mark.parametrize("n", [60, 100_000])
def test_two_peaks_are_found(n):
    assert second_peak(np.random.default_rng(3).normal(np.arange(n) % 2 * 6)) < 0.01


def test_few_or_rounded_values_are_not_judged():
    rng = np.random.default_rng(4)
    assert np.isnan(second_peak(rng.normal(size=19)))
    assert np.isnan(second_peak(rng.normal(size=500).round()))

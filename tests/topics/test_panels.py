import numpy as np
import pytest

from shoal.topics.common.panels import _breaks, _ticks, spread_out, unique_labels


def test_labels_keep_their_order_and_do_not_meet():
    moved = spread_out(np.array([5.0, 0.0, 5.1, 4.9, 10.0]), 1.0, 0, 10)
    assert moved == pytest.approx([5, 0.5, 6, 4, 9.5])


def test_shortened_labels_stay_distinct():
    labels = [f"{'a' * 30}{middle}{'z' * 30}" for middle in "12"] + ["short"]
    assert len(set(unique_labels(labels, 20))) == 3
    assert unique_labels(labels, 20)[-1] == "short"


@pytest.mark.parametrize("log", [False, True])
def test_every_axis_has_a_few_distinct_ticks(log):
    rng = np.random.default_rng(1)
    for low, ratio in zip(
        10 ** rng.uniform(-12, 12, 300), 1 + 10 ** rng.uniform(-3, 8, 300), strict=True
    ):
        breaks = _breaks(low, low * ratio, log, 4, False)
        assert 2 <= len(set(_ticks(breaks))) == len(breaks) <= 5
        assert low <= min(breaks) < max(breaks) <= low * ratio

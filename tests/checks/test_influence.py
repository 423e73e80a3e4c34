import numpy as np
import pytest
from checking import case_of, result

from shoal.checks import observed
from shoal.models.observations import Observations


@pytest.mark.parametrize("scanned", [observed.SCANNED, 500], ids=["all rows", "a sample"])
def test_the_row_named_moves_an_estimate_most_and_not_just_an_average(monkeypatch, scanned):
    """Simulated. One row is nearly all of a thin group's average, but that has little weight."""
    monkeypatch.setattr(observed, "SCANNED", scanned)
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(22), [*[200] * 20, 5, 15])
    y = rng.lognormal(0, 0.3, 22)[group] * rng.gamma(1, 1000, len(group))
    y[group == 20], y[-1], y[0] = (9, 10, 11, 12, 6000), 20_000, 25_000
    observations = Observations.of("mean", y, group)
    found = result(case_of(observations, family="means"), "influence")
    assert found.evidence["rows"]["row"].iloc[0] == observations.rows[-1]


def test_a_row_that_holds_a_third_of_the_total_is_named_however_long_the_tails():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(40), 3)
    y = rng.lognormal(8, 3, len(group)).clip(max=200_000)
    y[7] = np.delete(y, 7).sum() / 2
    found = result(case_of(Observations.of("mean", y, group), family="means"), "influence")
    assert (found.status, found.figures["row"]) == ("review", 8)
    assert "33% of the total" in found.message and "implausible" not in found.message

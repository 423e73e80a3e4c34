import pytest
from checking import case_of, count_sample, result

from shoal.checks.fitted import Fitted


@pytest.fixture(autouse=True)
def fewer_replicates(monkeypatch):
    monkeypatch.setattr("shoal.checks.calibration.REPLICATES", 25)


def test_a_sound_model_covers_the_truth():
    found = result(case_of(count_sample(), family="poisson", validation="full"), "calibration")
    assert found.status == "pass"
    assert found.measurement == pytest.approx(0.95, abs=0.04)


def test_a_fit_that_counts_each_row_four_times_is_caught(monkeypatch):
    case = case_of(count_sample(), family="poisson", validation="full")
    refit = Fitted.refit
    monkeypatch.setattr(
        Fitted, "refit", lambda model, rows: refit(model, rows.take([*range(len(rows))] * 4))
    )
    found = result(case, "calibration")
    assert found.status == "review"
    assert found.measurement < 0.8

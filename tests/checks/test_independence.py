"""The check that rows of one patient or policy are independent. The data are simulated."""

import numpy as np
import pandas as pd
import pytest
from checking import case_from, result

from shoal.checks.independence import design_effect


def visits(seed, correlation, patients=1500, each=5):
    """Normal rows of unit variance, `each` to a patient, in ten clinics."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), each)
    shared, own = rng.normal(size=patients)[patient], rng.normal(size=len(patient))
    y = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    return pd.DataFrame({"Clinic": patient % 10, "Patient": patient, "Cost": 50 + 5 * y})


def effect(gap, level, unit, variance=1.0):
    ones = np.ones(len(gap))
    return design_effect(gap, variance * ones, ones, level, unit)


@pytest.mark.parametrize("correlation", [0, 0.2, 0.8])
def test_the_widening_is_the_root_of_kishs_design_effect(correlation):
    rows = visits(0, correlation, patients=20_000)
    found = effect(*(rows[name].to_numpy() for name in ("Cost", "Clinic", "Patient")))
    assert found.widening == pytest.approx(np.sqrt(1 + 4 * correlation), rel=0.03)


@pytest.mark.parametrize("claim_rate", [0.02, 0.3, 1])
def test_independent_rows_are_seldom_flagged_however_skewed(claim_rate):
    flagged = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        unit = rng.integers(0, 150, 600)
        y = rng.lognormal(0, 1.5, 600) * (rng.random(600) < claim_rate)
        found = effect(y, unit % 6, unit)
        flagged += found.p < 0.01 and found.widening > 1.15
    assert flagged <= 6


def test_one_very_large_unit_does_not_hide_the_rest():
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(1000), 5)
    claims = rng.poisson(np.append(300, rng.lognormal(0, 1, 999))[unit])
    found = effect(claims * 1.0, unit % 4, unit)
    assert found.p < 1e-4 and found.widening > 2


def test_rows_with_a_blank_identifier_are_not_one_unit():
    rows = visits(0, 0.8)
    level, blank = rows["Clinic"].to_numpy(), np.full(len(rows), -1)
    assert effect(rows["Cost"].to_numpy(), level, blank).widening == pytest.approx(1)


def test_a_column_that_the_spec_does_not_name_is_found_wherever_its_rows_lie():
    settings = {"group": "Clinic", "value": "Cost", "sampler": {"draws": 200}}
    alike = visits(1, 0.5).sample(frac=1, random_state=0)
    found = result(case_from(alike, **settings), "independence")
    assert (found.status, found.place) == ("review", "Patient")
    assert found.measurement == pytest.approx(np.sqrt(3), rel=0.1)
    assert "--weight" in found.remedy
    assert result(case_from(visits(1, 0), **settings), "independence").status == "pass"

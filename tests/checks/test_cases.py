"""Files on which earlier checks cried wolf, or kept silent. All are made up."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from checking import case_from, result

from shoal import analyse

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def statuses(case, *checks):
    return {result(case, check).status for check in checks}


def test_a_small_group_with_no_claims_is_ordinary():
    rng, town = np.random.default_rng(0), np.repeat(np.arange(150), 5)
    claims = rng.poisson(0.12 * rng.lognormal(0, 0.8, 150)[town])
    case = case_from(pd.DataFrame({"Town": town, "Claims": claims}), group="Town", count="Claims")
    assert (case.observations.moments.mean == 0).sum() > 50
    assert statuses(case, "population", "scan", "fit") == {"pass"}


def test_a_small_class_with_no_losses_is_ordinary():
    rng, code = np.random.default_rng(0), np.repeat(np.arange(40), 7)
    payroll = np.geomspace(0.01, 100, 40)[code]
    loss = rng.gamma(rng.poisson(payroll * rng.lognormal(0, 0.6, 40)[code]), 5_000)
    rows = pd.DataFrame({"Class": code, "Payroll": payroll, "Loss": loss})
    case = case_from(rows, group="Class", value="Loss", exposure="Payroll")
    assert (case.observations.moments.mean == 0).sum() > 5
    assert statuses(case, "population", "scan", "fit") == {"pass"}


def test_one_giant_among_small_groups_is_named_and_predicted_well():
    rng, school = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    mean = np.append(200, rng.lognormal(-1, 0.8, 59))[school] * rng.gamma(10, 0.1, len(school))
    rows = pd.DataFrame({"School": school, "Claims": rng.poisson(mean)})
    case = case_from(rows, group="School", count="Claims")
    assert result(case, "challengers").measurement < 1.2
    found = result(case, "population")
    assert (found.status, found.place) == ("review", "School 0")
    assert "--exposure" in found.remedy


def test_nesting_that_is_not_declared_costs_little_or_is_named():
    rows, keys = CASES / "nested_unflagged.csv", {"group": ["pond", "transect"], "value": "y"}
    quick = keys | {"validation": "none", "sampler": {"chains": 2, "draws": 500}}
    nested, crossed = (analyse(rows, nested=how, **quick).groups for how in (True, False))
    assert ((crossed["estimate"] - nested["estimate"]).abs() < nested["sd"]).all()
    found = result(case_from(pd.read_csv(rows), interactions="none", **keys), "nesting")
    assert found.settings == {"group": ["pond", "transect"], "nested": True}


@pytest.mark.slow
def test_one_great_event_stays_with_its_peril_and_is_no_failure(monkeypatch):
    # Large data have no challengers fitted unless the model fails, and this test needs none.
    monkeypatch.setattr("shoal.checks.observed.COSTLY_LEVELS", 0)
    keys = {"group": "peril", "value": "loss", "time": "year"}
    study = analyse(CASES / "one_big_quake.csv", catastrophe={"simulations": 20_000}, **keys)
    estimates = study.groups.set_index("group")["estimate"]
    assert (estimates.idxmax(), estimates["Flood"]) == ("Quake", pytest.approx(11, rel=0.2))
    seen = study.groups.set_index("group")["observed"]
    assert (estimates / seen).between(1 / 4, 4).all() and study.verdict == "review"


def test_a_list_that_starts_and_ends_within_a_year_gives_the_yearly_rate():
    keys = {"group": "Region", "value": "Loss", "time": "Date", "validation": "none"}
    study = analyse(CASES / "part_years.csv", catastrophe={"simulations": 20_000}, **keys)
    assert study.groups["frequency"].sum() == pytest.approx(18.5, abs=0.5)

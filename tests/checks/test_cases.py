"""Files on which earlier checks cried wolf, or kept silent. All are made up."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shoal import analyse

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def test_a_small_group_with_no_claims_is_ordinary():
    rng, town = np.random.default_rng(0), np.repeat(np.arange(150), 5)
    claims = rng.poisson(0.12 * rng.lognormal(0, 0.8, 150)[town])
    result = analyse(pd.DataFrame({"Town": town, "Claims": claims}), group="Town", count="Claims")
    assert (result.groups["observed"] == 0).sum() > 50
    statuses = {check.id: check.status for check in result.checks}
    assert [statuses[id_] for id_ in ("population", "scan", "fit")] == ["pass"] * 3


def test_nesting_that_is_not_declared_costs_little_or_is_named():
    keys = {"group": ["pond", "transect"], "value": "y"}
    nested = analyse(CASES / "nested_unflagged.csv", nested=True, validation="none", **keys).groups
    crossed = analyse(CASES / "nested_unflagged.csv", validation="none", **keys).groups
    assert ((crossed["estimate"] - nested["estimate"]).abs() < nested["sd"]).all()
    rigid = analyse(CASES / "nested_unflagged.csv", interactions="none", **keys)
    (found,) = (check for check in rigid.checks if check.id == "nesting")
    assert found.settings == {"group": ["pond", "transect"], "nested": True}


def test_one_great_event_stays_with_its_peril_and_is_no_failure():
    keys = {"group": "peril", "value": "loss", "time": "year", "catastrophe": True}
    result = analyse(CASES / "one_big_quake.csv", **keys)
    estimates = result.groups.set_index("group")["estimate"]
    assert (estimates.idxmax(), estimates["Flood"]) == ("Quake", pytest.approx(11, rel=0.2))
    (found,) = (check for check in result.checks if check.id == "influence" and check.place)
    assert (result.verdict, found.place, found.settings) == ("review", "Quake", {})

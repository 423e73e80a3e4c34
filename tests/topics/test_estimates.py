import numpy as np
import pandas as pd
import pytest
from passages import catalogue, numbers, said
from reading import DATA

from shoal.document.tabulation import cell_text
from shoal.errors import ShoalError

STATES = pd.read_csv(DATA / "hachemeister.csv")
SETTINGS = {"group": "state", "value": "average_claim", "weight": "claims", "family": "means"}


@pytest.fixture(scope="module")
def states():
    return catalogue(STATES, predict=("9",), **SETTINGS)


def test_a_reviewer_can_redo_the_credibility_arithmetic(states):
    table = states.frame("credibility")[1]
    z = table["Credibility"]
    redone = z * table["Own mean"] + (1 - z) * table["Complement"]
    np.testing.assert_allclose(redone, states.frame("estimates")[1]["Estimate"][:5], rtol=0.005)


def test_the_benchmark_is_actuars(states):
    premiums = states.frame("benchmark")[1]["Bühlmann–Straub premium"]
    np.testing.assert_allclose(premiums, [2055.165, 1523.706, 1793.444, 1442.967, 1603.285], 1e-6)
    assert numbers(said(states, "benchmark"))[:3] == [1683.7, 139_120_026, 89_639]


def test_a_new_group_comes_last_and_is_widest(states):
    table = states.frame("estimates")[1]
    assert table["State"].iloc[-1] == "New state"
    assert (table["Upper 95%"] - table["Lower 95%"]).idxmax() == 5
    assert "no rows for state 9" in said(states, "predictions")


def test_totals_add_up_to_the_file(states):
    actual = states.frame("totals")[1]["Actual"]
    expected = pytest.approx(STATES.average_claim @ STATES.claims)
    assert (actual[:-1].sum(), actual.iloc[-1]) == (expected, expected)


@pytest.mark.parametrize("scale", [1e9, 1e-6])
def test_tables_keep_useful_digits_at_any_scale(scale):
    scaled = catalogue(STATES.assign(average_claim=STATES.average_claim * scale), **SETTINGS)
    table = scaled.item("tbl-summary")
    printed = cell_text(table)[list(table.data).index("Estimate")]
    np.testing.assert_allclose([numbers(x)[0] for x in printed], table.data["Estimate"], rtol=1e-3)


def test_a_column_named_like_one_of_ours_keeps_its_labels():
    made = catalogue(STATES.rename(columns={"state": "Volume"}), **SETTINGS | {"group": "Volume"})
    for name in ("summary", "credibility", "benchmark", "totals"):
        assert made.frame(name)[1].iloc[:5, 0].tolist() == list("12345")


def test_groups_of_distance_keep_their_labels_beside_the_distance_from_the_population():
    settings = SETTINGS | {"group": "Distance", "validation": "standard"}
    made = catalogue(STATES.rename(columns={"state": "Distance"}), **settings)
    table = made.frame("population")[1]
    assert set(table["Distance name"]) <= set("12345")
    assert table["Distance"].dtype == float


def test_an_item_that_does_not_apply_is_refused_with_those_that_do(states):
    assert "tariff" not in states.table_names
    with pytest.raises(ShoalError, match=r"no table 'tariff'.*credibility"):
        states.table("tariff")

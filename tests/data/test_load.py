import pickle

import numpy as np
import pandas as pd
import pytest
from reading import DATA, read

from shoal.data import table
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec


def test_the_fish():
    spec = Spec(data=DATA / "fish.csv", group="Species", value="Weight", exclude="nonpositive")
    account = load(spec).account
    assert (account.source, account.read, account.used) == ("fish.csv", 159, 158)
    assert account.totals == {"Weight": pytest.approx(pd.read_csv(spec.data)["Weight"].sum())}
    assert account.excluded_rows.to_numpy().tolist() == [
        [42, "Weight is zero or negative", "Roach", "0"]
    ]


def test_unused_columns_and_folders_reach_nothing(tmp_path):
    data = read(tmp_path, "For Secret\nname,g,x\nSecret,a,1\nSecret,a,\n\nSecret: draft\n")
    assert b"Secret" not in pickle.dumps(data)
    assert tmp_path.name.encode() not in pickle.dumps(data)


def test_a_group_that_loses_over_a_tenth_is_named(tmp_path):
    text = "g,x\n" + "Storm,\n" * 379 + "Storm,1\n" * 70 + "Hail,\n" + "Hail,1\n" * 9 + "Wind,\n"
    assert read(tmp_path, text).account.lost == {"Storm": (379, 449), "Wind": (1, 1)}


def test_covariates_take_their_kind_from_the_cells(tmp_path):
    text = "g,x,sex,age,code,day\na,1,F,30,1,2020-01-01\nb,2,M,40,2,2021-01-01\n"
    covariates = ["Sex", "age", {"column": "code", "kind": "categorical"}, "day"]
    data = read(tmp_path, text, covariates=covariates, time="day")
    assert data.covariates.to_dict("list") == {
        "Sex": ["F", "M"],
        "age": [30, 40],
        "code": ["1", "2"],
        "day": [2020, 2021],
    }


def test_missing_roles_bring_a_list_and_a_command():
    with pytest.raises(ShoalError) as error:
        load(Spec(data=DATA / "fish.csv"))
    assert "Species  labels\n  Weight   numbers" in str(error.value)
    assert "--group Species --value Weight --out report" in str(error.value)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"value": "G"}, "both --group and --value"),
        ({"covariates": "x"}, "both --value and --covariate"),
        ({"covariates": "g"}, "both --group and --covariate"),
        ({"covariates": ["t", "t"]}, "twice as --covariate"),
        ({"expected": "x"}, "both --value and --expected"),
    ],
)
def test_one_column_cannot_play_two_parts(tmp_path, settings, message):
    with pytest.raises(ShoalError, match=message):
        read(tmp_path, "g,x,t\n1,1,1\n", **settings)


def test_a_volume_may_also_be_a_covariate_or_the_tariff(tmp_path):
    data = read(tmp_path, "g,n,e\na,1,2\n", count="n", exposure="e", expected="e", covariates="e")
    assert data.covariates["e"].tolist() == data.numbers["expected"].tolist() == [2]


def test_numbers_that_would_overflow_or_vanish(tmp_path):
    with pytest.raises(ShoalError, match="row 3: x is too large"):
        read(tmp_path, "g,x\na,1\na,-1.797e308\n")
    with pytest.raises(ShoalError, match="too near zero"):
        read(tmp_path, "g,x\na,0\na,1e-170\n")
    assert read(tmp_path, "g,x\na,1\na,1e-170\n").account.used == 2


def test_the_limit_is_on_levels_and_not_on_their_combinations():
    row = np.arange(20_001)
    frame = pd.DataFrame({"a": row % 200, "b": row // 200, "x": 1.0})
    assert load(Spec(group=["a", "b"], value="x"), frame).account.used == 20_001
    with pytest.raises(ShoalError, match="more than 20,000 groups"):
        load(Spec(group=["a", "b"], nested=True, value="x"), frame)


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_the_limit_on_rows(tmp_path, monkeypatch, end):
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    assert read(tmp_path, f"g,x{end}" + f"a,1{end}" * 3).account.used == 3
    with pytest.raises(ShoalError, match="more than 3 rows"):
        read(tmp_path, f"g,x{end}" + f"a,1{end}" * 4)


def test_a_missing_file(tmp_path):
    with pytest.raises(ShoalError, match="Cannot read"):
        load(Spec(data=tmp_path / "absent.csv", group="g", value="x"))

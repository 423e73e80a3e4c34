"""A claims file joined to policies. The small tables here are made up."""

import numpy as np
import pandas as pd
import pytest
from rereading import assert_same, reading_of

from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec.load import load_spec

POLICIES = "id,g,e\n1,a,1\n2,a,0.5\n3,b,1\n4,b,1\n"


def joined(folder, claims, policies=POLICIES, **settings):
    """The rows, having checked that `model.py` reads the same."""
    files = {"data": policies, "claims": claims}
    for key, given in files.items():
        if isinstance(given, str):
            files[key] = folder / f"{key}.csv"
            files[key].write_text(given, encoding="utf-8")
    keys = {"key": "id", "group": "g", "value": "x", "exposure": "e"}
    spec = load_spec(**files | keys | settings)
    dataset = load(spec)
    assert_same(reading_of(spec, dataset), spec.data, dataset, spec.claims)
    return dataset


def fates(dataset):
    found = dataset.account.claims
    assert found.read == sum(fate.claims for fate in (found.used, *found.left_out))
    return {fate.outcome: (fate.claims, fate.amount) for fate in (found.used, *found.left_out)}


def test_counts_and_amounts_come_from_the_claims(tmp_path):
    dataset = joined(tmp_path, "id,x\n1,10\n3,5\n1,20\n9,7\n,2\n3,\n4,\n")
    assert dataset.numbers["count"].tolist() == [2, 0, 2, 1]
    np.testing.assert_array_equal(dataset.numbers["value"], [30, 0, 5, np.nan])
    assert fates(dataset) == {"used": (5, 35), "matches no policy": (2, 9)}
    found, unpriced = dataset.account.claims, dataset.account.unpriced
    assert (found.unmatched_rows, found.policies_with_several) == ("rows 5 and 6", 2)
    assert (found.no_amount, unpriced.count, unpriced.total) == (2, 2, 5)


def test_frequency_and_severity_alone(tmp_path):
    claims = "id,x\n1,10\n1,\n3,5\n4,\nP77,1\n"
    counts = joined(tmp_path, claims, value=None, exposure=None)
    assert counts.numbers.to_dict("list") == {"count": [2, 0, 1, 1]}
    assert fates(counts)["matches no policy"] == (1, None)
    severity = joined(tmp_path, claims, exposure=None)
    assert severity.numbers.to_dict("list") == {"value": [10, 5], "count": [1, 1]}


def test_keys_match_as_people_save_them(tmp_path):
    policies = "id,g,e\n1,a,1\n100000,a,1\n007,b,1\nAB-1,b,1\n1234,b,1\nNA,b,1\n"
    keys = ["1.0", '" 1"', "1", "1e+05", "7", "ab-1", '"1,234"', "NA"]
    dataset = joined(tmp_path, "ID,x\n" + "".join(f"{key},1\n" for key in keys), policies)
    assert dataset.numbers["count"].tolist() == [3, 1, 1, 1, 1]
    assert dataset.account.reasons == {"id is missing": 1}


def test_keys_that_the_policies_tell_apart_stay_apart(tmp_path):
    long = 12345678901234567890
    keys = [long, long + 1, "01", "1", "aB", "Ab"]
    policies = "id,g,e\n" + "".join(f"{key},a,1\n" for key in keys)
    dataset = joined(tmp_path, f"id,x\n{long + 1},1\n01,1\nAb,1\n", policies)
    assert dataset.numbers["count"].tolist() == [0, 1, 1, 0, 0, 1]
    with pytest.raises(ShoalError, match="lost their last digits"):
        joined(tmp_path, "id,x\n1.23457E+19,1\n1,1\n", policies)


def test_any_format_and_layout_gives_the_same_rows(tmp_path):
    plain = joined(tmp_path, "id,x\n1,1200.5\n3,5\n1,20\n")
    frame = pd.DataFrame({"id": [1.0, 3.0, 1.0], "x": [1200.5, 5, 20]})
    frame.to_parquet(tmp_path / "claims.parquet")
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        pd.read_csv(tmp_path / "data.csv").to_excel(writer, sheet_name="Policies", index=False)
        frame.to_excel(writer, sheet_name="Claims", index=False, startrow=2)
    export = "Claims paid\n\nID;X\n1;1.200,50 €\n3;5,00 €\n1;20,00 €\nTotal;1.225,50 €\n"
    for claims, policies in [(export, POLICIES), (tmp_path / "claims.parquet", book), (book, book)]:
        dataset = joined(tmp_path, claims, policies)
        assert dataset.numbers.equals(plain.numbers) and fates(dataset) == fates(plain)
    with pytest.raises(ShoalError, match="--claims-sheet"):
        joined(tmp_path, book, book, value=None)
    counts = joined(tmp_path, book, book, value=None, claims_sheet="Claims")
    assert counts.numbers["count"].tolist() == [2, 0, 1, 0]


def test_rows_that_share_a_key_share_its_claims_by_exposure(tmp_path):
    policies = "id,t,g,e\n" + "".join(f"{k},1,a,0.25\n{k},2,b,0.75\n" for k in range(200))
    claims = "id,t,x\n" + "".join(f"{k},1,10\n" for k in range(200))
    dataset = joined(tmp_path, claims, policies)
    by_group = dataset.numbers["count"].groupby(dataset.factors["g"]).sum()
    assert by_group.sum() == 200 and abs(by_group["a"] - 50) <= 2
    found = dataset.account.claims
    assert (found.duplicate_keys, found.duplicate_key_rows) == (200, 400)
    exact = joined(tmp_path, claims, policies, key=["id", "t"])
    assert exact.numbers["count"].tolist() == [1, 0] * 200
    assert not exact.account.claims.duplicate_keys


def test_claims_of_filtered_policies_are_only_counted(tmp_path):
    accounts = [
        joined(tmp_path, f"id,x\n1,10\n2,5\n3,{secret}\n3,{secret}\n", filter="g = a").account
        for secret in ("7", "hidden 99", "")
    ]
    assert accounts[0].claims == accounts[1].claims == accounts[2].claims
    assert accounts[0].recipe == accounts[1].recipe == accounts[2].recipe
    assert [(fate.claims, fate.amount) for fate in accounts[0].claims.left_out] == [(2, None)]


def test_settings_apply_to_single_claims(tmp_path):
    claims = "id,x\n1,10\n1,-4\n3,-99\n3,5\n4,pending\n"
    with pytest.raises(
        ShoalError, match=r"(?s)claims.csv cannot be used.*row 6.*--missing pending"
    ):
        joined(tmp_path, claims)
    dataset = joined(tmp_path, claims, missing="x=-99", exclude=["invalid", "nonpositive"])
    assert dataset.numbers["count"].tolist() == [1, 0, 2, 1]
    assert fates(dataset) == {"used": (4, 15), "x is zero or negative": (1, -4)}


def test_the_policies_own_count_is_compared(tmp_path):
    policies = "id,g,e,n\n1,a,1,2\n2,a,1,1\n3,b,1,\n4,,1,1\n"
    dataset = joined(tmp_path, "id,x\n1,10\n1,20\n4,3\n", policies, count="n")
    assert dataset.numbers["count"].tolist() == [2, 0, 0]
    assert dataset.account.claims.counts_differ == 1
    assert fates(dataset)["its policy was left out"] == (1, 3)


@pytest.mark.parametrize(
    ("claims", "settings", "message"),
    [
        ("id,x\nP1,1\n", {}, "No claim .* such as 'P1', and the policies '1', '2' and '3'"),
        ("policy,x\n1,1\n", {}, "claims.csv has no column 'id'"),
        ("id,x\n", {}, "no claims"),
        ("id,x\n1,\n", {}, "No claim has an amount"),
        ("id,x,peril\n1,1,a\n", {"group": "peril"}, "Only --key and --value"),
        ("id,x\n1,1\n", {"key": None}, "--claims needs --key"),
        ("id,x\n1,1\n", {"trials": "e"}, "Remove --trials"),
        (None, {}, "Add --claims"),
    ],
)
def test_what_cannot_be_joined_is_refused(tmp_path, claims, settings, message):
    with pytest.raises(ShoalError, match=message):
        joined(tmp_path, claims, **settings)

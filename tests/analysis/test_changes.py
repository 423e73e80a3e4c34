import openpyxl
import pandas as pd
import passages
import pytest
from claims import KEYS, OPTIONS, claims, write_claims

import shoal as package
from shoal.analysis.changes import compare, movements, settings_differences
from shoal.document.catalogue import Catalogue
from shoal.spec import Spec


def said(result):
    return passages.said(Catalogue(result.analysis), "changes")


def test_a_movement_is_measured_against_the_interval_on_its_own_side():
    before = pd.DataFrame({"group": list("abc"), "estimate": 10.0, "lower": 8.0, "upper": 18.0})
    now = before.assign(group=list("abd"), estimate=[14.0, 6.0, 1.0])
    table = movements(before, now).set_index("group")
    assert table["movement"].dropna().to_dict() == {"a": 0.5, "b": -2.0}
    assert pd.isna(table.loc["c", "now"]) and pd.isna(table.loc["d", "before"])


def test_settings_differ_key_by_key_and_a_key_that_is_new_to_shoal_is_no_change():
    before = Spec(group="A", title="Old").model_dump(mode="json")
    del before["link"]
    now = Spec(group=["A", "B"], title="New", priors={"a0": 2}).model_dump(mode="json")
    assert set(settings_differences(before, now)) == {
        ("group", "A", "A, B"),
        ("priors.a0", "not set", "2.0"),
    }


def test_with_nothing_changed_the_report_says_so(finished):
    result = package.analyse(finished.parent / "claims.csv", previous=finished, **KEYS)
    assert "The data are the same. The settings are the same." in said(result)
    assert "has moved. No finding is new, and none has cleared." in said(result)
    assert not {"changes", "movements"} & set(result.tables)
    assert compare(package.analyse(finished.parent / "claims.csv", **KEYS).analysis) is None


def test_moved_new_and_gone_groups_are_named(finished):
    frame = claims(raised=50).replace({"Region": {"NA": "North"}})
    result = package.analyse(frame, previous=finished, seed=2, **KEYS)
    for words in (
        "The data have changed",
        "The settings differ in seed.",
        "left its previous 95% interval: =1+1",
        "is new: North.",
        "has gone: NA.",
    ):
        assert words in said(result)
    table = result.frame("movements")
    assert table.iloc[0]["Group"] == "=1+1"
    assert table.iloc[0]["Change"] == pytest.approx(50, abs=3)
    assert list(table.iloc[:, -1]) == ["Outside", "Inside", "Inside", "Inside", "New", "Gone"]


def test_the_previous_folder_can_be_the_one_that_is_written(finished, shoal):
    data = write_claims(finished.parent, raised=50)
    assert shoal("fit", data, *OPTIONS, "--previous", finished, "--out", finished).status == 0
    rows = list(openpyxl.load_workbook(finished / "results.xlsx")["movements"].values)
    assert (rows[1][0], rows[1][-1]) == ("=1+1", "Outside")
    assert shoal("verify", finished).status == 0


def test_a_change_of_data_and_settings_is_split_into_parts_that_add_up(finished):
    """Region 01 changes only by a prior, and the first region only by its data."""
    prior = {"groups": {"01": {"mean": 60, "sd": 1}}}
    result = package.analyse(claims(raised=50), previous=finished, priors=prior, **KEYS)
    moved = pd.DataFrame(result.to_dict()["changes"]["groups"]).set_index("group")
    assert moved.loc["=1+1", "by_data"] == pytest.approx(0.5, abs=0.06)
    assert abs(moved.loc["=1+1", "by_settings"]) < 0.03
    assert moved.loc["01", "by_settings"] < -0.3
    assert abs(moved.loc["01", "by_data"]) < 0.03
    assert list(moved.by_data + moved.by_settings) == pytest.approx(list(moved.share))
    assert list(moved.share) == pytest.approx(list(moved.now / moved.before - 1))
    assert {"Change, %", "From data", "From settings"} <= set(result.frame("movements"))
    assert "the new settings then move it by" in said(result)


def test_rows_that_the_filter_now_removes_play_no_part_in_the_split(finished):
    frame = pd.concat([claims(), claims(raised=1e4).assign(Name="No consent")])
    result = package.analyse(frame, previous=finished, filter="Name != No consent", seed=2, **KEYS)
    assert result.frame("movements")["From data"].abs().max() < 0.01


def test_settings_that_no_longer_apply_leave_the_change_whole(finished):
    frame = claims(raised=5).rename(columns={"Paid": "Cost"})
    result = package.analyse(frame, previous=finished, **KEYS | {"value": "Cost"})
    assert "so the change is not split" in said(result)
    assert "From data" not in result.frame("movements")


@pytest.mark.slow
def test_findings_are_new_cleared_or_no_longer_tested(tmp_path):
    frame, keys = claims().fillna(-999), KEYS | {"validation": "standard"}
    frame.loc[[3, 20, 40], "Paid"] = -999
    coded = package.analyse(frame, **keys).save(tmp_path / "coded")
    mended = package.analyse(frame, missing="-999", previous=coded, **keys)
    assert "Cleared: codes for no value" in said(mended)
    again = package.analyse(frame, previous=mended.save(tmp_path / "mended"), **keys)
    changed = {row["id"]: row["change"] for row in again.to_dict()["changes"]["findings"]}
    assert changed["missing-code"] == "new"
    unchecked = said(package.analyse(frame, previous=coded, **KEYS))
    assert "no longer tested: " in unchecked and "Cleared" not in unchecked

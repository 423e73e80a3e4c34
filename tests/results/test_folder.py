import csv
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from claims import KEYS, LABELS, OPTIONS, SECRET, claims, results_in, snapshot

import shoal as package
from shoal.results.workbook import write_sheets


def test_results_json_is_format_1(finished):
    results = results_in(finished)
    assert results["format_version"] == 1
    assert results["rows"] == {"read": 61, "used": 60, "excluded": 1}
    assert results["groups"] == results["models"][results["recommended"]]["groups"]
    assert results["requested"] in results["models"] and results["verdict"] == "pass"
    assert ("convergence", "pass") in [(c["id"], c["status"]) for c in results["checks"]]
    means = claims().groupby("Region")["Paid"].mean()
    assert {group["group"] for group in results["groups"]} == set(LABELS)
    for group in results["groups"]:
        assert group["observed"] == pytest.approx(means[group["group"]])
        assert group["lower"] < group["estimate"] < group["upper"]
        assert (group["n"], group["statistic"]) == (12, "mean")
        assert 0.9 < group["credibility"] < 1


def test_the_csv_and_the_draws_agree_with_the_json(finished):
    groups = results_in(finished)["groups"]
    rows = list(csv.DictReader((finished / "groups.csv").read_text("utf-8").splitlines()))
    assert [row["group"] for row in rows] == [g["group"].replace("=", "'=") for g in groups]
    assert [float(row["estimate"]) for row in rows] == [group["estimate"] for group in groups]
    with xr.open_datatree(finished / "posterior.nc") as tree:
        for group in groups:
            draws = tree["posterior"]["expected"].sel(group=group["group"])
            assert np.quantile(draws, 0.975) == pytest.approx(group["upper"])


def test_the_workbook_holds_every_table_as_numbers_and_no_formula(finished):
    book = openpyxl.load_workbook(finished / "results.xlsx")
    result = package.analyse(finished.parent / "claims.csv", **KEYS)
    assert book.sheetnames == ["contents", *result.tables]
    assert all(c.data_type != "f" for sheet in book for row in sheet.iter_rows() for c in row)
    cells = [cell for row in book["estimates"].values for cell in row]
    assert set(LABELS) <= set(cells)
    assert all(
        pytest.approx(estimate, rel=1e-14) in cells for estimate in result.groups["estimate"]
    )


def test_long_names_and_odd_cells_fit_in_a_workbook(tmp_path):
    frame = pd.DataFrame({"=A1": [np.inf, None, True, "http://x", np.int64(3)]})
    write_sheets({f"{'n' * 40}-{part}": ("=B1", frame) for part in "ab"}, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert len(book.sheetnames) == 3
    assert [row[0] for row in book.worksheets[2].values] == [
        "=A1",
        "inf",
        None,
        True,
        "http://x",
        3,
    ]


def test_no_file_holds_an_unused_column_or_an_absolute_path(finished):
    with zipfile.ZipFile(finished / "results.xlsx") as book:
        texts = [*snapshot(finished).values(), *map(book.read, book.namelist())]
    for text in texts:
        assert SECRET.encode() not in text and bytes(finished.parent) not in text
    assert json.loads((finished / "run.json").read_bytes())["data_path"] == "../claims.csv"


def test_output_that_would_replace_the_data_or_is_a_file_is_refused(finished, shoal):
    data, before = finished / "groups.csv", snapshot(finished)
    assert "would replace groups.csv" in shoal("fit", data, *OPTIONS, "--out", finished).err
    assert "is not a folder" in shoal("fit", data, *OPTIONS, "--out", data / "below").err
    assert snapshot(finished) == before


def test_several_factors_give_each_groups_levels(tmp_path):
    frame = claims().assign(n=["x", "-y"] * 30 + ["x"])
    out = package.analyse(frame, **KEYS | {"group": ["Region", "n"]}).save(tmp_path)
    levels = [group["levels"] for group in results_in(out)["groups"]]
    assert len(levels) == 10 and {"Region": "=1+1", "n": "-y"} in levels
    assert set(pd.read_csv(out / "groups.csv")["n (level)"]) == {"x", "'-y"}


def test_the_terminal_and_the_json_say_what_the_data_lack():
    rows = pd.DataFrame({"g": list("abcde") * 20, "x": range(100, 200), "n": 1, "e": 1.0})
    rows.loc[:5, "x"], rows.loc[90:, "x"] = -99, None
    result = package.analyse(rows, group="g", value="x", count="n", exposure="e", validation="none")
    for said in (" ".join(repr(result).split()), " ".join(result.to_dict()["cautions"])):
        assert "--missing -99" in said and "(10%)" in said

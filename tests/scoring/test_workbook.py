"""`tariff.xlsx`, calculated by a spreadsheet engine; and the tariff in the document."""

import formualizer
import numpy as np
import openpyxl
import pandas as pd
import pytest
from passages import plain, woven

from shoal.document.catalogue import Catalogue


def calculated(path, rows, scratch):
    """The estimates once `rows` are typed over the examples. Saving drops every stored result."""
    book = openpyxl.load_workbook(path)
    sheet = book["Calculator"]
    headings = [cell.value for cell in sheet[1]]
    for column, name in enumerate(headings[: headings.index("Estimate")], 1):
        for row, value in enumerate(rows[name], 2):
            sheet.cell(row, column, value).data_type = "s" if isinstance(value, str) else "n"
    book.save(scratch / "typed.xlsx")
    engine = formualizer.load_workbook(str(scratch / "typed.xlsx"))
    engine.evaluate_all()
    place = headings.index("Estimate") + 1
    return [engine.get_value("Calculator", row + 2, place) for row in range(len(rows))]


def check(result, folder, rows, scratch):
    assert calculated(folder / "tariff.xlsx", rows, scratch) == pytest.approx(
        list(result.predict(rows).estimate), rel=1e-9
    )


def test_formulas_give_the_scores_of_curves_and_pairs(result, folder, rows, tmp_path):
    some = rows[:12].astype({"Age": float})
    some.loc[:3, "Age"] = [10, 18, 33.3, 99]
    some.loc[3:5, "Use"] = ["Taxi", "private ", "Taxi"]
    check(result, folder, some, tmp_path)


def test_formulas_apply_bands_and_merges(awkward, tmp_path):
    given, found, folder = awkward
    some = given[10:22].reset_index(drop=True)
    some.loc[:3, "Zone"] = ["Isles", "Far", "Moors", "West"]
    some.loc[:3, "Use"] = ["=F*rm?", "007", "Private", "=F*"]
    some.loc[4:7, "Age"] = [24, 25, 60, 5]
    some.loc[7:8, ["Value", "Power"]] = [[10, 900], [1e6, 1]]
    check(found, folder, some, tmp_path)
    examples = pd.read_excel(folder / "tariff.xlsx", dtype={"Use": str}, engine="openpyxl")
    assert np.allclose(examples.Estimate, found.predict(examples).estimate, rtol=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"value": "Signed", "covariates": ["Age"], "nested": True},
        {"count": "Any", "family": "binomial"},
        {"value": "Cost", "cap": 2500},
    ],
    ids=["additive and nested", "odds", "capped"],
)
def test_formulas_of_other_models(quick, rows, tmp_path, settings):
    noise = np.random.default_rng(0).normal(size=len(rows))
    given = rows.assign(
        Signed=np.log(rows.Rate) + 1 + noise, Any=(rows.Claims > 0) * 1, Cost=rows.Paid
    )
    given = given[given.Claims == 1] if "cap" in settings else given[:1500]
    found = quick(given, group=["Zone", "Use"], **settings)
    check(found, found.save(tmp_path / "out"), given[:12], tmp_path)
    scored, groups = found.predict(given), found.groups
    gaps = scored.groupby(["Zone", "Use"]).estimate.mean().values - groups.estimate
    assert (gaps.abs() / groups.sd).max() < 0.05
    assert ("plus one add-on" in plain(woven(Catalogue(found.analysis), "rating"))) == (
        "nested" in settings
    )


def test_the_printed_tables_multiply_out(result, folder):
    factors = result.frame("rating").set_index("Level").Multiplier
    others = result.frame("multipliers").set_index(["Table", "At"]).Multiplier
    pair = (
        pd.read_excel(folder / "tariff.xlsx", "5 Use × Age", engine="openpyxl")
        .set_index(["Use", "Age"])
        .Multiplier
    )
    by_hand = others["Base", ""] * factors["West"] * factors["Business"] * others["Age", "18"]
    by_hand *= others["Fuel", "Diesel"] * pair["Business", 18]
    row = pd.DataFrame([{"Zone": "West", "Use": "Business", "Age": 18, "Fuel": "Diesel"}])
    assert by_hand == pytest.approx(result.predict(row).estimate[0])
    said = plain(woven(Catalogue(result.analysis), "rating"))
    assert "off-balance of" in said
    assert "clear of chance for Use × Age" in said


def test_each_chart_has_the_volume_the_actual_and_the_relativity(result, rows):
    charts = result.figure("variables")
    assert list(charts) == ["Zone", "Use", "Fuel", "Age"]
    zones, sums = (
        charts["Zone"].data.set_index("level"),
        rows.groupby("Zone")[["Claims", "Years"]].sum(),
    )
    assert np.allclose(zones.volume, sums.Years)
    assert np.ptp(zones.actual / (sums.Claims / sums.Years)) < 1e-9
    assert np.allclose(zones.relativity, result.frame("rating").Multiplier[:5])
    assert (zones.fitted / zones.actual).drop("Isles").between(0.93, 1.07).all()

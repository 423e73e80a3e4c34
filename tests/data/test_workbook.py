import zipfile
from datetime import date

import pytest
import xlsxwriter
from openpyxl import Workbook
from reading import levels

from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec

ROWS = [["g", "x"], ["a", 1], ["b", 2]]


def book(folder, merged=None, **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged or ():
        sheet.merge_cells(cells)
    workbook.save(folder / "book.xlsx")
    return {"data": folder / "book.xlsx", "group": "g", "value": "x"}


def test_typed_and_written_cells_share_a_column(tmp_path):
    rows = [[], ["Events"], [], ["g", "x", "t"], [1, 1.125, date(2020, 1, 1)]]
    rows += [["01", "$502,766,415\u00a0", "2021-01-01"], [1, None, date(2020, 1, 1)]]
    data = load(Spec(**book(tmp_path, Notes=[["Read me"]], Events=rows), time="t"))
    assert data.numbers.to_dict("list") == {"value": [1.125, 502_766_415], "time": [2020, 2021]}
    assert levels(data) == ["01", "1"]
    assert (data.account.sheet, data.account.excluded_rows["row"].tolist()) == ("Events", [7])


def test_two_fitting_sheets_need_a_choice(tmp_path):
    settings = book(tmp_path, Motor=ROWS, Home=[*ROWS, ["c", 4]])
    with pytest.raises(ShoalError, match=r"Motor, Home.*--sheet"):
        load(Spec(**settings))
    assert load(Spec(**settings, sheet="home")).account.used == 3
    assert load(Spec(**settings, sheet="1")).account.used == 2
    with pytest.raises(ShoalError, match="Did you mean 'Motor'"):
        load(Spec(**settings, sheet="Moter"))


def test_a_merged_label_covers_its_rows_and_a_merged_amount_counts_once(tmp_path):
    rows = [["g", "x"], ["a", 1], [None, 2], ["b", 4], ["c", None]]
    data = load(Spec(**book(tmp_path, merged=["A2:A3", "B4:B5"], Only=rows)))
    assert data.factors["g"].tolist() == ["a", "a", "b"]


def test_blanks_totals_and_notes_are_skipped(tmp_path):
    rows = [*ROWS, [], ["c", 4], ["Total", 7], ["Source: the ledger"]]
    account = load(Spec(**book(tmp_path, Only=rows))).account
    assert account.skipped == ("Row 4: blank", "Row 6: a total of other rows", "Row 7: a note")
    assert account.totals == {"x": 7}


def test_a_broken_workbook_is_explained(tmp_path):
    settings = book(tmp_path, Only=ROWS)
    settings["data"].write_bytes(settings["data"].read_bytes()[:200])
    with pytest.raises(ShoalError, match="cannot be opened as a workbook"):
        load(Spec(**settings))


@pytest.mark.parametrize("label", [7, date(2020, 1, 1)])
def test_a_merged_number_or_date_is_a_label_like_any_other(tmp_path, label):
    rows = [["g", "x"], [label, 1], [None, 2], [None, 3], ["b", 4]]
    data = load(Spec(**book(tmp_path, merged=["A2:A4"], Only=rows)))
    assert data.factors["g"].tolist() == [str(label)] * 3 + ["b"]


def test_a_merged_amount_written_as_text_counts_once(tmp_path):
    rows = [["g", "x"], ["a", "$1,200.50"], ["a", None], ["b", 4]]
    assert load(Spec(**book(tmp_path, merged=["B2:B3"], Only=rows))).account.totals == {"x": 1204.5}


def test_an_amount_merged_over_separate_exposures_is_refused(tmp_path):
    rows = [["g", "x", "e"], ["a", 10, 1], ["a", None, 1], ["b", 4, 1]]
    with pytest.raises(ShoalError, match=r"row 3: x is merged.*Unmerge"):
        load(Spec(**book(tmp_path, merged=["B2:B3"], Only=rows), exposure="e"))


def test_long_identifiers_stay_apart_or_are_refused(tmp_path):
    ids = [4000123412341234, 4000123412341235]
    data = load(Spec(**book(tmp_path, Only=[["g", "x"], *([i, 1] for i in ids)])))
    assert levels(data) == list(map(str, ids))
    with pytest.raises(ShoalError, match="lost their last digits"):
        load(Spec(**book(tmp_path, Only=[["g", "x"], [123456789012345678, 1]])))


def with_formulas(folder, *results):
    """A workbook from a writer that stores 0 for a formula unless it is given the result."""
    with xlsxwriter.Workbook(folder / "book.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["g", "a", "b"])
        sheet.write(0, 1, "x")
        for row, result in enumerate(results, 1):
            sheet.write_formula(row, 1, f"={row}-1", None, result)
    return Spec(data=folder / "book.xlsx", group="g", value="x")


def test_formulas_that_were_never_calculated_are_refused(tmp_path):
    with pytest.raises(ShoalError, match=r"never calculated.*rows 2 and 3"):
        load(with_formulas(tmp_path, 0, 0))
    with pytest.raises(ShoalError, match=r"never calculated.*row 4"):
        load(Spec(**book(tmp_path, Only=[*ROWS, ["c", "=1+2"]])))


def test_formulas_with_results_or_out_of_the_way_are_no_obstacle(tmp_path):
    assert load(with_formulas(tmp_path, 0, 1)).numbers["value"].tolist() == [0, 1]
    rows = [["g", "x", "y"], ["a", 1, "=B2"], ["b", 2, "=B3"], ["Total", "=SUM(B2:B3)"]]
    assert load(Spec(**book(tmp_path, Only=rows))).account.totals == {"x": 3}


def test_a_filter_on_uncalculated_formulas_says_so(tmp_path):
    rows = [["g", "x", "ok"], ["a", 1, "=B2>0"], ["b", 2, "=B3>0"]]
    with pytest.raises(ShoalError, match="never calculated"):
        load(Spec(**book(tmp_path, Only=rows), filter="ok = true"))


def test_merged_cells_in_an_opendocument_file(tmp_path):
    def cell(value, down=1):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return (
            f'<table:table-cell table:number-rows-spanned="{down}" office:value-type={kind}>'
            f"<text:p>{value}</text:p></table:table-cell>"
        )

    def row(*cells, times=1):
        margin = '<table:table-cell table:number-columns-repeated="2"/>'
        start = f'<table:table-row table:number-rows-repeated="{times}">'
        return f"{start}{margin}{''.join(cells)}</table:table-row>"

    covered = "<table:covered-table-cell/>"
    rows = [row(times=2), row(cell("g"), cell("x")), row(cell(7, 3), cell(1))]
    rows += [row(covered, cell(2), times=2), row(cell("b"), cell(4, 2)), row(cell("c"), covered)]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Only">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    data = load(Spec(data=tmp_path / "book.ods", group="g", value="x"))
    assert data.factors["g"].tolist() == ["7", "7", "7", "b"]
    assert data.account.totals == {"x": 9}

import pytest
from reading import levels, read

from shoal.errors import ShoalError

ROWS = "a,1\na,2\nb,4\nb,8\n"


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (f"Claims by region\n\nG , X\n{ROWS}", ["Rows 1 and 2: lines above the header"]),
        (f"sep=,\ng,x\n{ROWS}", ["Row 1: a line above the header"]),
        ("g,x\na,1\n\na,2\n , \nb,4\nb,8\n", ["Rows 3 and 5: blank"]),
        (f"g,x\n{ROWS}Total,15\n", ["Row 6: a total of other rows"]),
        (f"g,x\n{ROWS}Average,3.75\n", ["Row 6: a statistic of other rows"]),
        (
            f"g,x\n{ROWS}Total,15\nMean,3.75\nStd. dev.,3.1\nMax,8\nCount,4\n",
            ["Rows 7 to 10: statistics of other rows", "Row 6: a total of other rows"],
        ),
        (f"g,x\nAll,15\n{ROWS}", ["Row 2: a total of other rows"]),
        (f"g,x\n{ROWS},15\n", ["Row 6: a total of other rows"]),
        (
            "g,x\na,1\na,2\na Total,3\nb,4\nb,8\nb Total,12\nGrand Total,15\n",
            ["Rows 4, 7 and 8: totals of other rows"],
        ),
        (
            "g,kind,x\na,p,1\na,q,2\na,Total,3\nb,p,4\nb,q,8\nb,Total,12\n",
            ["Rows 4 and 7: totals of other rows"],
        ),
        (f"g,x\n{ROWS}Source: ledger, May, draft\n", ["Row 6: a note"]),
        (f"g,x\n{ROWS}\nPrepared by,Finance\n", ["Row 6: blank", "Row 7: a note"]),
        (f"g,x\n,(kg)\n{ROWS}", ["Row 2: units under the header"]),
        ("g,x\na,1\na,2\ng,x\nb,4\nb,8\n", ["Row 4: the header again"]),
    ],
)
def test_layout_changes_no_figure(tmp_path, text, skipped):
    data = read(tmp_path, text)
    assert data.numbers["value"].tolist() == [1, 2, 4, 8]
    assert (data.account.read, list(data.account.skipped)) == (4, skipped)


def test_total_can_be_a_group(tmp_path):
    data = read(tmp_path, "g,x\nPartial,5\nTotal,5\nPartial,2\nTotal,90\nPartial,3\nTotal,70\n")
    assert (levels(data), data.account.used) == (["Partial", "Total"], 6)


def test_a_last_total_that_does_not_add_up_is_refused(tmp_path):
    with pytest.raises(ShoalError, match="row 6: called a total"):
        read(tmp_path, f"g,x\n{ROWS}Total,99\n")


def test_a_last_row_without_a_value_is_data(tmp_path):
    assert read(tmp_path, f"g,x\n{ROWS}b,\nc,\n").account.reasons == {"x is missing": 2}


def test_a_bad_first_cell_is_not_taken_for_units(tmp_path):
    with pytest.raises(ShoalError, match="row 2: x is not a number"):
        read(tmp_path, f"g,x\nc,lots\n{ROWS}")


def test_dashes_for_units_and_a_spreadsheet_s_error_cell(tmp_path):
    account = read(tmp_path, "g,x\n,-\na,1\na,#DIV/0!\nb,2\n").account
    assert account.skipped == ("Row 2: units under the header",)
    assert account.reasons == {"x is missing": 1}


@pytest.mark.parametrize("last", ["Max,7", "Average,4", "Average,3.75\nAverage,3.75", "Max,8\nc,1"])
def test_a_group_may_bear_the_name_of_a_statistic(tmp_path, last):
    assert read(tmp_path, f"g,x\n{ROWS}{last}\n").account.skipped == ()

import pytest
from reading import read

from shoal.errors import ShoalError

TWO_ROWS = "School,2022,,2023,\n,Passed,Entered,Passed,Entered\nAsh,40,60,44,61\nElm,20,50,25,48\n"
WIDE = "region,country,2020,2021,2022\nEast,A,10,12,11\nEast,B,20,22,19\nWest,C,5,6,7\n"


@pytest.mark.parametrize(
    "settings", [{"count": "Passed", "trials": "Entered"}, {"value": "Passed"}, {"value": "2022"}]
)
def test_a_header_of_two_rows_is_named(tmp_path, settings):
    with pytest.raises(ShoalError, match=r"(?s)header of two rows.*'2022 Passed'"):
        read(tmp_path, TWO_ROWS, group="School", **settings)


def test_two_rows_that_name_each_column_once_are_read(tmp_path):
    text = "School,Pupils,\n,Passed,Entered\nAsh,40,60\nElm,20,50\n"
    data = read(tmp_path, text, group="School", count="Passed", trials="Entered")
    assert data.account.totals == {"Passed": 60, "Entered": 110}


@pytest.mark.parametrize("value", ["2022", "sales"])
def test_a_wide_table_is_named(tmp_path, value):
    with pytest.raises(ShoalError, match=r"(?s)laid out wide.*2020 to 2022.*country  period"):
        read(tmp_path, WIDE, group="country", value=value)


def test_one_column_of_a_wide_table_is_read_where_groups_have_several_rows(tmp_path):
    assert read(tmp_path, WIDE, group="region", value="2022").account.totals == {"2022": 37}

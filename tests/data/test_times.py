import pytest
from reading import column

from shoal.errors import ShoalError

APRIL_10 = 1980 + 100 / 366


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1980", "2014.0"], [1980, 2014]),
        (["1", "12"], [1, 12]),
        (["19800410", "1980-04-10", "1980/4/10", "1980-04-10T23:00:00Z"], [APRIL_10] * 4),
        (["10 Apr 1980", "April 10th, 1980", "10-APR-1980"], [APRIL_10] * 3),
        (["10APR1980", "10Apr1980:09:30:00"], [APRIL_10] * 2),
        (["10/04/1980", "31/12/1981"], [APRIL_10, 1981 + 364 / 365]),
        (["04/10/1980", "12/31/1981"], [APRIL_10, 1981 + 364 / 365]),
        (["198102", "1981-02", "Feb 1981"], [1981 + 31 / 365] * 3),
        (["1981Q1", "Q2 1981"], [1981, 1981 + 90 / 365]),
        (["1981 FEB", "1981 February"], [1981 + 31 / 365] * 2),
        (["2021–22", "2022–23"], [2021, 2022]),
        (["2011-12", "1999/00"], [2011, 1999]),
        (["FY2021", "FY24", "fy 2021/22", "FY98-99", "2021 FY"], [2021, 2024, 2021, 1998, 2021]),
        (["2021H1", "2021-S1", "H1 2021", "1H21", "FY21 H1"], [2021] * 5),
        (["2021H2", "2021-S2", "Q3-21", "3Q21", "2021M07", "2021-T3"], [2021 + 181 / 365] * 6),
        (["Jan-23", "Feb-23", "Sept-98"], [2023, 2023 + 31 / 365, 1998 + 243 / 365]),
        (["2021-W01", "2021-01-04/2021-01-10"], [2021 + 3 / 365] * 2),
        (["10/04/80", "31/12/21"], [APRIL_10, 2021 + 364 / 365]),
        (["4/10/80", "12/31/21"], [APRIL_10, 2021 + 364 / 365]),
        (["10-Apr-80", "10APR80"], [APRIL_10] * 2),
    ],
)
def test_times_become_decimal_years(tmp_path, cells, expected):
    assert column(tmp_path, cells, "time") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["44197", "44300"], "day serials"),
        (["16171.0", "-1000", "9000"], "day serials"),
        (["01/02/2024", "03/04/2024"], "day or the month first"),
        (["2021-22", "2022-23", "2023-99"], "row 4: y is not a date"),
        (["31/12/45", "30/12/45"], "not times"),
        (["24/12/31", "24/11/30", "24/10/15"], "not times"),
        (["spring", "autumn"], "periods such as 2024Q1"),
        (["2024-01-31", "2024-01-30", "2024-02-31"], "row 4: y is not a date"),
    ],
)
def test_doubtful_times_are_refused(tmp_path, cells, message):
    with pytest.raises(ShoalError, match=message):
        column(tmp_path, cells, "time")

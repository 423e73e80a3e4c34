import numpy as np
import pytest
from reading import levels, read

from shoal.data.codes import suspect_codes
from shoal.errors import ShoalError

RNG = np.random.default_rng(0)
SCORES, AMOUNTS = RNG.normal(50, 5, 200).round(1), RNG.lognormal(8, 2, 2000).round(2)
AGES = RNG.integers(18, 81, 500)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (SCORES, {-99: 6}),
        (SCORES, {999.9: 1}),
        (SCORES, {-99: 3, -98: 2}),
        (SCORES - 50, {-999: 2}),
        (AMOUNTS, {-1: 4}),
        (AMOUNTS, {9999: 30}),
        (AGES, {99: 80}),
    ],
)
def test_codes_are_found(values, codes):
    column = np.concatenate([values, [np.nan], *([code] * n for code, n in codes.items())])
    assert suspect_codes(column) == codes


@pytest.mark.parametrize(
    "values",
    [
        np.append(AMOUNTS, [999, 9999, 99, 777]),
        np.minimum(RNG.integers(40, 110, 500), 99),
        RNG.integers(-1, 4, 300),
        RNG.integers(-120, 120, 5000),
        RNG.choice([49, 99, 149, 199, 299, 499, 799, 999, 1299], 400),
        RNG.lognormal(4, 1.5, 50_000).round(),
        [99, 99, 99],
    ],
)
def test_true_values_are_not_suspects(values):
    assert suspect_codes(np.array(values, dtype=float)) == {}


def test_a_code_is_missing_however_it_is_written(tmp_path):
    text = "g,x\na,1\na,-99\na,-99.0\na,N/K\n-99,5\nb,2\n"
    data = read(tmp_path, text, missing=[-99, "n/k"])
    assert data.numbers["value"].tolist() == [1, 2]
    assert data.account.reasons == {"g is missing": 1, "x is missing": 3}
    assert data.account.excluded_rows["x"].tolist() == ["-99", "-99.0", "N/K", "5"]


def test_a_code_can_belong_to_one_column(tmp_path):
    text = "g,x\n99,1\n1,99\n1,2\n"
    assert levels(read(tmp_path, text, missing="X=99")) == ["1", "99"]
    with pytest.raises(ShoalError, match="uses no column 'y'"):
        read(tmp_path, text, missing="y=99")


def test_a_code_meets_no_comparison_and_is_no_date(tmp_path):
    text = "g,x,age,t\na,1,999,2020-01-01\na,2,60,9999-12-31\na,3,70,2020-01-01\n"
    data = read(tmp_path, text, missing=["999", "9999-12-31"], filter="age > 50", time="t")
    assert data.numbers["value"].tolist() == [3]

import pickle

import pytest
from pydantic import ValidationError
from reading import read

from shoal.errors import ShoalError
from shoal.spec import Spec

TEXT = """g,x,Year,Paid in full,Day
a,1,1989.0,Ng,19891231
a,2,1990.0,"Roe, J",19900601
b,3,1991.0,Secret,19910101
"""


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ("Year >= 1990", [2, 3]),
        ("year=1990", [2]),
        ("Year not in 1989, 1800", [2, 3]),
        ("g != A", [3]),
        ('`Paid in full` in [ng, "Roe, J"]', [1, 2]),
        ("`Paid in full` in 'Roe, J', Secret", [2, 3]),
        ("g in b,\ra", [1, 2, 3]),
        ("Paid in full = Ng", [1]),
        ("Day <= 1990", [1, 2]),
        ("Day > 1990-06-01", [3]),
        (["x > 1", "g == 'a'"], [2]),
    ],
)
def test_conditions(tmp_path, conditions, kept):
    data = read(tmp_path, TEXT, filter=conditions)
    assert data.numbers["value"].tolist() == kept
    assert (data.account.read, data.account.lost) == (3, {})


def test_a_filter_s_column_stays_out_of_the_result(tmp_path):
    data = read(tmp_path, TEXT, filter="Paid in full = Ng")
    assert data.account.reasons == {"outside the filter Paid in full = Ng": 2}
    assert b"Secret" not in pickle.dumps(data)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("g = c", "no row has 'c'"),
        ("x > 1 and x < 3", "its own filter"),
        ("g > 1", "does not hold numbers"),
        ("x > 9", "Every row"),
    ],
)
def test_conditions_that_fit_nothing(tmp_path, condition, message):
    with pytest.raises(ShoalError, match=message):
        read(tmp_path, TEXT, filter=condition)


def test_an_empty_list_is_refused():
    with pytest.raises(ValueError, match="lists nothing"):
        Spec(filter="g not in []")


def test_signs_can_be_part_of_labels():
    assert Spec(filter="Age in <25, >35").conditions[0][1:] == ("Age", "in", ("<25", ">35"))


def test_an_expression_is_not_a_condition():
    with pytest.raises(ValidationError, match="not a condition"):
        Spec(filter="len(g)")

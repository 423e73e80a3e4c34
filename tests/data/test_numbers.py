import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import column, read

from shoal.errors import ShoalError


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["0,250", "1,375", "2,5"], ";", [0.25, 1.375, 2.5]),
        (["12,500,000", "1,250"], ",", [12_500_000, 1250]),
        (["$1,200.50", "(300)", "-$5", "$(7)", "$2.39 "], ",", [1200.5, -300, -5, -7, 2.39]),
        ([" $1,200.00 ", " $-   ", "$ -"], ",", [1200, 0, 0]),
        ([" 1.200,00 € ", " -   € "], ";", [1200, 0]),
        ([" 200.00 ", " -   ", "-"], ",", [200, 0]),
        (["12%", "0.5 %"], ",", [0.12, 0.005]),
        (["1.234,5 €", "1.000 €", "12-"], ";", [1234.5, 1000, -12]),
        (["1\u00a0234.5", "1'000", "−3", "1.5E+3", "１２"], ",", [1234.5, 1000, -3, 1500, 12]),
        (["12,34,567", "1,000"], ",", [1_234_567, 1000]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
    ],
)
def test_written_numbers(tmp_path, cells, separator, expected):
    assert column(tmp_path, cells, separator=separator) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1,250", "3,500"], ","), (["1,250", "3,500"], ";"), (["1.234"], ";"), (["1.250", "9"], ",")],
)
def test_a_doubtful_mark_is_never_guessed(tmp_path, cells, separator):
    with pytest.raises(ShoalError, match="--decimal"):
        column(tmp_path, cells, separator=separator)


def test_the_option_or_another_column_settles_a_doubt(tmp_path):
    assert column(tmp_path, ["1,250", "3,500"], decimal=".") == [1250, 3500]
    assert column(tmp_path, ["1,250", "3,500"], decimal=",") == [1.25, 3.5]
    assert read(tmp_path, "g;x;y\na;1,250;0,5\n").numbers["value"].tolist() == [1.25]
    assert read(tmp_path, "g\tx\ty\na\t1.250\t0,5\n").numbers["value"].tolist() == [1250]


@pytest.mark.parametrize("cell", ["2,5", "about 3", "inf", "1e999", "1.2.3", "(3", "12²", "5k"])
def test_an_unreadable_cell_is_named(tmp_path, cell):
    with pytest.raises(ShoalError, match="row 4: y is not a number"):
        column(tmp_path, ["1.5", "2.5", cell])
    assert column(tmp_path, ["1.5", "2.5", cell], exclude="invalid") == [1.5, 2.5]


def test_two_currencies_are_not_added(tmp_path):
    with pytest.raises(ShoalError, match="one currency"):
        column(tmp_path, ["$5", "€6"])


def test_a_column_of_text_is_named_whole(tmp_path):
    with pytest.raises(ShoalError, match="holds text such as 'red'"):
        column(tmp_path, ["red", "green"], exclude="invalid")


def test_a_count_has_no_decimals(tmp_path):
    assert column(tmp_path, ["1,250", "3"], "count") == [1250, 3]


def test_yes_and_no_are_counts(tmp_path):
    assert column(tmp_path, ["Yes", "no", "TRUE", "false", "1"], "count") == [1, 0, 1, 0, 1]


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=6), st.booleans())
def test_amounts_survive_either_convention(tmp_path_factory, cents, european):
    cells = [f"{c / 100:,.2f}" for c in cents]
    cells = [c.translate(str.maketrans(",.", ".,")) for c in cells] if european else cells
    assert column(tmp_path_factory.mktemp("t"), cells) == [c / 100 for c in cents]

import pytest
from reading import levels, read

from shoal.data import delimited_rows
from shoal.errors import ShoalError


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends(tmp_path, separator, end):
    text = "\ufeffg,x\na,1\nb,2".replace(",", separator).replace("\n", end)
    assert read(tmp_path, text).numbers["value"].to_dict() == {2: 1, 3: 2}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    text = "g,x\nZürich,1\n".encode(encoding)
    with pytest.raises(ShoalError, match=f"--encoding {encoding}"):
        read(tmp_path, text)
    assert levels(read(tmp_path, text, encoding=encoding)) == ["Zürich"]


def test_a_bad_byte_deep_in_the_file_names_the_encoding(tmp_path):
    with pytest.raises(ShoalError, match="--encoding"):
        read(tmp_path, b"g,x\n" + b"a,1\n" * 100_000 + b"Z\xfcrich,1\n")


def test_row_numbers_hold_across_blocks_and_ragged_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited_rows, "_BLOCK", 128)
    ends = {0: "", 1: ",,", 2: ',"two\nlines"', 3: ",", 4: ","}
    text = "title\ng,x,note\n" + "".join(f"a,{row}{ends[row % 5]}\n" for row in range(3, 200))
    values = read(tmp_path, text).numbers["value"]
    assert values.tolist() == values.index.tolist() == list(range(3, 200))


def test_an_unquoted_separator_is_not_misread(tmp_path):
    with pytest.raises(ShoalError, match="row 3: more cells than the header"):
        read(tmp_path, "g,x\na,900\nb,1,200\nc,3\n")


@pytest.mark.parametrize("row", ['"b,2,n', 'b,2,"5 inch'])
def test_an_open_quote_loses_no_rows_in_silence(tmp_path, row):
    with pytest.raises(ShoalError, match=r"Row 3 .* quotation mark"):
        read(tmp_path, f"g,x,note\na,1,n\n{row}\nc,3,n\nd,4,n\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "is empty"), ("g,x\n", "no rows"), ("<!DOCTYPE html><table>", "is a web page")],
)
def test_files_without_a_table(tmp_path, text, message):
    with pytest.raises(ShoalError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "rows",
    ['b,2,"\nc,3,"\nd,4,n\n', '",2,n\n",3,n\nd,4,n\n', 'b,2,"x\nc,3,n', 'b,2,"x\nc,3,n\nd,4,n\n'],
)
def test_ditto_marks_and_an_open_quote_at_the_end_lose_no_rows(tmp_path, rows, end):
    with pytest.raises(ShoalError, match=r"Row 3 .* quotation mark"):
        read(tmp_path, f"g,x,note\na,1,n\n{rows}".replace("\n", end))


def test_an_address_of_two_lines_is_one_cell(tmp_path):
    text = 'g,x,address\na,1,"12 High St\nLeeds, Yorkshire, LS1 4AP"\nb,2,n\n'
    assert read(tmp_path, text).numbers["value"].tolist() == [1, 2]


def test_a_bad_byte_in_a_late_footnote_names_the_encoding(tmp_path):
    with pytest.raises(ShoalError, match="--encoding"):
        read(tmp_path, b"g,x\n" + b"a,1\n" * 100_000 + b"Quelle: Z\xfcrich\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_states_the_encoding(tmp_path, encoding):
    assert levels(read(tmp_path, "\ufeffg\tx\r\nZürich\t1\r\n".encode(encoding))) == ["Zürich"]


@pytest.mark.parametrize(
    "text",
    [
        'g x\n"a b" 1.5\nc 2\n',
        '  g       x \n  "a b"   1.5\n  c       2\n\n',
        '"g" "x"\n"1" "a b" 1.5\n"2" "c" 2\n',
        'A title, with a comma\ng x\n"a b" 1,5\nc 2\n',
    ],
)
def test_columns_separated_by_spaces(tmp_path, text):
    data = read(tmp_path, text)
    assert (levels(data), data.numbers["value"].tolist()) == (["a b", "c"], [1.5, 2])


@pytest.mark.parametrize("row", ["b 7", "New York 5 7"])
def test_spaces_never_shift_a_row_s_cells(tmp_path, row):
    with pytest.raises(ShoalError, match="row 3: another number of cells"):
        read(tmp_path, f"g x y\na 1 2\n{row}\nc 3 4\n")


def test_identifiers_that_a_spreadsheet_rounded_are_refused(tmp_path):
    with pytest.raises(ShoalError, match="lost their last digits"):
        read(tmp_path, "g,x\n4.00012E+15,1\n4.00012E+15,2\n")


@pytest.mark.parametrize("text", ["g\tx\n1\t7\t1.5\n2\t8\t2\n", "g\tx\n7\t1.5\t\n8\t2\t\n"])
def test_a_spare_cell_between_tabs_is_a_row_name_or_is_empty(tmp_path, text):
    data = read(tmp_path, text)
    assert (levels(data), data.numbers["value"].tolist()) == (["7", "8"], [1.5, 2])


def test_digits_guarded_for_a_spreadsheet_are_those_digits(tmp_path):
    assert levels(read(tmp_path, 'g,x\n="007",1\n007,2\n="7",3\n')) == ["007", "7"]

"""Whatever is written is read back as it was meant, or refused with a message."""

import csv
import io
import operator
from contextlib import suppress
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import column, read

from shoal.cli.arguments import parser
from shoal.cli.options import given_keys
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.load import load_spec
from shoal.spec.selection import Condition

seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ORDER |= {"=": operator.eq, "!=": operator.ne}
LABEL = st.text("abé,;|\"' ", min_size=1, max_size=5).map(lambda text: " ".join(text.split()))


def glued(pieces, most):
    return st.lists(st.sampled_from(pieces.split("~")), max_size=most).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(
    rows=st.lists(st.tuples(LABEL.filter(bool), st.integers(-999, 999), LABEL), min_size=1),
    header=st.sampled_from([("g", "x", "note"), (" G", "X_", "a, b; c")]),
    titles=st.lists(st.sampled_from([[], ["Claims"], ["Run", "2024"]]), max_size=2),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_written_table_reads_back(folder, rows, header, titles, separator, end, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([*titles, header, *rows])
    data = read(folder, text.getvalue())
    assert list(zip(data.factors["g"], data.numbers["value"], strict=True)) == [r[:2] for r in rows]
    assert data.numbers.index[0] == len(titles) + 2


@seeded
@given(
    days=st.lists(st.dates(date(1700, 1, 1), date(2199, 12, 31)), max_size=4),
    form=st.sampled_from(["%F", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d%b%Y", "%F %T"]),
)
def test_a_written_date_reads_back(folder, days, form):
    days = [*days, date(2024, 3, 31)]
    years = column(folder, [day.strftime(form) for day in days], "time")
    for day, year in zip(days, years, strict=True):
        start, end = date(day.year, 1, 1), date(day.year + 1, 1, 1)
        assert year == pytest.approx(day.year + (day - start) / (end - start), abs=1e-9)


@seeded
@given(
    values=st.lists(st.integers(-3000, 3000) | st.integers(0, 3), min_size=1, max_size=6),
    sign=st.sampled_from(list(ORDER)),
    bound=st.integers(-3000, 3000) | st.integers(0, 3),
)
def test_a_filter_keeps_what_python_would(folder, values, sign, bound):
    values = [*values, bound - 1, bound, bound + 1]
    kept = column(folder, values, filter=f"y {sign} {bound}")
    assert kept == [value for value in values if ORDER[sign](value, bound)]


@seeded
@given(labels=st.lists(LABEL, min_size=1, max_size=4))
def test_quoted_labels_in_a_filter_read_back(labels):
    listed = ", ".join('"{}"'.format(label.replace('"', '""')) for label in labels)
    assert Condition.parse(f"g in {listed}").operands == tuple(labels)


@seeded
@given(
    rest=glued('a,1,2020\n~Total,3,\n~b~1~,~,~.~-~/~(~%~$~e9~2021~"~\n~\r~ ~\0~g,x,t\n', 12),
    time=st.sampled_from([None, "t"]),
)
def test_any_text_gives_sound_rows_or_a_message(folder, rest, time):
    with suppress(ShoalError):
        data = read(folder, f"g,x,t\na,2,2019\n{rest}", time=time, exclude="invalid")
        assert np.isfinite(data.numbers.to_numpy()).all() and data.factors["g"].notna().all()
        assert data.account.read == len(data.numbers) + sum(data.account.reasons.values())


@seeded
@given(
    key=st.sampled_from([*Spec.model_fields, "priors.mean", "nouns.row", "seed.x", "."]),
    text=glued("[~]~{~}~: ~, ~a~1~!!bool ~*a~'~ in ~\r~\udce9~normal(0, 1)", 4),
)
def test_any_setting_gives_a_spec_that_can_be_recorded_or_a_message(key, text):
    arguments = parser().parse_args(["fit", "a.csv", f"--set={key}={text}"])
    with suppress(ShoalError):
        spec = load_spec(arguments.input, **given_keys(arguments))
        assert Spec.model_validate_json(spec.model_dump_json()) == spec


TIMES = glued("2024~24~0000~9999~99999~03~31~13~٣~-~/~.~ ~Q~H~W~M~FY~Mar~T10:30~1e9", 5)


@seeded
@given(cells=st.lists(TIMES, min_size=1, max_size=3), bound=TIMES, sign=st.sampled_from([">", "="]))
def test_any_times_give_years_or_a_message(folder, cells, bound, sign):
    text = "g,x,t\n" + "".join(f"a,{n},{cell}\n" for n, cell in enumerate(cells))
    for keys in ({"time": "t"}, {"filter": f"t {sign} '{bound}'"}):
        with suppress(ShoalError):
            numbers = read(folder, text, **keys).numbers
            assert (numbers.abs() <= 3000).all(axis=None)

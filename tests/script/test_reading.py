"""The generated `read` gives Shoal's own rows. The small tables here are made up."""

import ast
from dataclasses import replace
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from rereading import assert_same, reading_of, run

from shoal.analysis.cache import cached_analysis
from shoal.data.load import load
from shoal.script.reading import Reading, reading_code, write_reading
from shoal.spec import Spec
from shoal.spec.load import load_spec, spec_keys
from shoal.store import file_digest

ROOT = Path(__file__).parents[2]
PREMIUM = {"count": "n", "exposure": "e"}
EVENTS = "g,x,t\n" + "".join(
    f"{'ab'[i % 2]},{'' if i % 3 == 0 else i},{2000 + i * 7 % 20}\n" for i in range(40)
)
TABLES = {
    "labels that look missing": ("g,x\nNA,1\nNone,2\n01,3\n1,NA\n,5\n", {}),
    "titles, semicolons and a total": (
        "Claims\n\n G ;X;\na;1.000,5;\nb;2,25;\nb;3;\nTotal;1.005,75;\n\nSource: made up\n",
        {},
    ),
    "a total named in another column": ("k,g,x\n1,a,1\n2,a,2\n3,b,4\nTotal,b,7\n", {}),
    "an average": ("g,x\na,1\nb,2\nc,6\nAverage,3\n", {}),
    "spaces": ('g x\n"1" "a b" 1\n"2"  c   2\n', {}),
    "carriage returns": ("Title\r\rg,x\ra,1\rb,2\r", {}),
    "money": ('g,x\na,"$1,200.50"\na,($300)\nb,$ -\nb,−4\nb,-\n', {}),
    "percentages": ("g,x\na,12%\nb,1.5 %\n", {}),
    "answers": ("g,x\na,Yes\nb,no\nb,\n", {"family": "binomial"}),
    "spellings": ("g,x\nNorth,1\nnorth ,2\nNorth,3\nSt. Ives.,4\nst.  ives,5\nNORTH,\n", {}),
    "codes": ("g,x\na,-99.0\n-99,2\nb,3\nb,nil\nnil,1\n", {"missing": ["-99", "nil"]}),
    "merges": ("g,x\na,1\nB,2\nc,3\n,4\n", {"merge": {"g": {"ab": ["A", "b"], "rest": [""]}}}),
    "bands": (
        "g,x\n18,1\n25,2\n40,3\n70,4\n,5\n",
        {"bands": {"g": [25, 35, 50]}, "merge": {"g": {"old": ["35-49", "50+"]}}},
    ),
    "filters": (
        "g,x,t,k\na,1,2020-05-01,Yes\nb,2,2021-12-31,yes\nc,3,2022-01-01,yes\nd,4,2021-01-01,no\n"
        "e,5.0,2021-06-01,yes\n",
        {"filter": ["t <= 2021", "t > 2020-05-01", "k = YES", "x not in 5, 6"]},
    ),
    "covariates": ("g,x,k,z\na,1,u,2\nb,2,v,\nb,3,,4\nb,4,v,5\n", {"covariates": ["k", "z"]}),
    "time as a label too": ("g,x\n2020,1\n2021,2\n", {"time": "g"}),
    "open claims": ("g,x,n,e\na,,1,1\na,,0,1\nb,5,1,2\nb,0,0,0\nb,1,,1\n", PREMIUM),
    "invalid rows": (
        "g,x,n,e\na,1,1,1\na,1,0,1\na,1,1.5,1\nb,1,1,-1\nb,?!,1,1\nb,-2,1,1\nb,1,1,1,1\nb,0,0,1\n",
        PREMIUM | {"exclude": ["invalid", "nonpositive"]},
    ),
    "a threshold": (
        EVENTS,
        {"time": "t", "catastrophe": {"threshold": 15, "period": [2002, 2018]}},
    ),
}


def check(spec: Spec) -> Reading:
    dataset = load(spec)
    reading = reading_of(spec, dataset)
    assert_same(reading, spec.data, dataset, *filter(None, [spec.claims]))
    return reading


def spec_of(path: Path, text: str | None = None, **settings) -> Spec:
    if text is not None:
        path.write_bytes(text.encode(settings.get("encoding", "utf-8")))
    return Spec(data=path, **{"group": "g", "value": "x"} | settings)


ONE_FIT = [
    file
    for file in (ROOT / "_quarto.yml", *sorted(ROOT.glob("examples/*.yml")))
    if not spec_keys(file).keys() & {"audit", "monitor", "by"}
]


@pytest.mark.parametrize("file", ONE_FIT, ids=lambda p: p.stem)
def test_every_example(file):
    check(load_spec(file))


@pytest.mark.parametrize("name", TABLES)
def test_untidy_tables(tmp_path, name):
    text, settings = TABLES[name]
    check(spec_of(tmp_path / "t.csv", text, **settings))


@pytest.mark.parametrize(
    "times",
    [
        ["31/12/2020 10:30", "01/02/2021"],
        ["12/31/20", "1/2/21"],
        ["3rd Sept 2020", "2021-01-05"],
        ["05Oct2020", "06Aug2021"],
        ["20200229", "20211231"],
        ["2020Q4", "2021Q1"],
        ["H2 2020", "H1 2021"],
        ["FY20", "FY21"],
        ["2019/20", "2020/21"],
        ["Jan-23", "Dec-23"],
        ["2020-W53", "2021-W01"],
    ],
    ids=lambda times: times[0],
)
def test_times(tmp_path, times):
    check(spec_of(tmp_path / "t.csv", "g,x,t\na,1,{}\nb,2,{}\nb,3,\n".format(*times), time="t"))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    check(spec_of(tmp_path / "t.txt", "g\tx\nZürich\t1\nb\t2\n", encoding=encoding))


def test_a_workbook_with_merged_and_typed_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Claims")
    rows = [
        ["Title"],
        ["g", 2024, "t"],
        [7, 1.5, date(2020, 3, 1)],
        [None, "$2,000.00", "2021-01-01"],
    ]
    for row in [*rows, [1.1, 3, date(2022, 1, 1)], ["Total", 2004.5, date(2022, 1, 1)]]:
        sheet.append(row)
    sheet.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    reading = check(spec_of(tmp_path / "t.xlsx", value="2024", time="t"))
    assert run(reading, tmp_path / "t.xlsx")["g"].tolist() == ["7", "7", "1.1"]


@pytest.mark.parametrize("form", ["parquet", "dta", "sav"])
def test_typed_files(tmp_path, form):
    frame = pd.DataFrame({"g": [1, 2, None, 3], "x": [1.5, 2, 3, 4], "t": [2020.0] * 4})
    path = tmp_path / f"t.{form}"
    if form == "parquet":
        frame.assign(t=pd.period_range("2020", periods=4, freq="Q")).set_index("t").to_parquet(path)
    else:
        labels = {"g": {1: "North", 2: "South"}}
        getattr(pyreadstat, f"write_{form}")(frame, path, variable_value_labels=labels)
    check(spec_of(path, time="t"))


def test_a_data_frame_is_read_back_from_csv(tmp_path):
    days = pd.to_datetime(["2020-03-01", "2021-01-01", "2022-01-01"])
    frame = pd.DataFrame({"g": [1, 2, None], "k": [True, False, True], "x": [1, 2, 3], "t": days})
    spec = Spec(group=["g", "k"], value="x", time="t")
    frame.to_csv(tmp_path / "t.csv")
    reading = reading_of(spec, dataset := load(spec, frame))
    assert_same(reading, tmp_path / "t.csv", dataset)
    assert reading.path == ""


def test_a_clean_file_needs_four_lines(tmp_path):
    reading = check(spec_of(tmp_path / "t.csv", "g,x\na,1\nb,2\n"))
    assert len(reading.code.splitlines()[2:]) == 4
    assert (reading.imports, reading.path) == (("import pandas as pd",), "t.csv")


def test_the_rules_serve_another_file(tmp_path):
    reading = check(spec_of(tmp_path / "t.csv", "g,x\na,1\nb,2\nc,4\nTotal,7\n", filter="x > 1"))
    other = spec_of(tmp_path / "u.csv", "x,g\n5,d\n0,d\n,e\n6,e\n7,e\n18,Total\n", filter="x > 1")
    assert_same(reading, other.data, load(other))


def test_other_rows_from_the_recorded_file_stop_the_script(tmp_path):
    spec = spec_of(tmp_path / "t.csv", "g,x\na,1\nb,2\nb,\n")
    reading = write_reading(spec, replace(load(spec).account, used=1), file_digest(spec.data))
    with pytest.raises(AssertionError, match="not the rows"):
        run(reading, spec.data)


def test_rows_known_only_by_number_are_not_taken_from_another_file(tmp_path):
    reading = check(spec_of(tmp_path / "t.csv", "g,x\na,1\n\nb,2,3\nb,4\n", exclude="invalid"))
    with pytest.raises(SystemExit, match="another file"):
        run(reading, spec_of(tmp_path / "u.csv", "g,x\na,1\nb,2\nb,4\n").data)


def test_a_repair_that_cannot_be_repeated_stops_the_script(tmp_path):
    spec = spec_of(tmp_path / "t.csv", 'g,x\na,"1,200.5"\nb,"1,2,3"\n', exclude="invalid")
    with pytest.raises(SystemExit, match="Column 'x' mixes"):
        check(spec)


def test_no_label_value_or_count_is_given_away(tmp_path):
    rows = "Acme,1,y\nACME,2,y\n" * 61 + "Tiny,4,y\nSecret,987654,n\nSecret total,987841,y\n"
    spec = spec_of(tmp_path / "t.csv", f"g,x,ok\n{rows}", filter="ok = y", suppress=5)
    code = check(spec).code.lower()
    for private in ("acme", "tiny", "secret", "987", "123", "assert", str(tmp_path).lower()):
        assert private not in code


def test_users_text_stays_in_strings(tmp_path):
    name, label = "zq'''\\ #{x}", 'zq""" \\'
    pd.DataFrame({name: [label, "b", "c"], "x": [1, 2, 3]}).to_csv(tmp_path / "t.csv", index=False)
    merge = {name: {"zq\nnew": [label]}}
    code = check(spec_of(tmp_path / "t.csv", group=[name], merge=merge)).code
    strings = [n.value for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Constant)]
    assert code.count("zq") == sum(str(text).count("zq") for text in strings) > 0


def test_an_analysis_under_suppress_keeps_what_the_script_needs(tmp_path):
    rows = "".join(f"{'abcd'[i % 4]};{i * 7 % 11},5\n" for i in range(40))
    spec = spec_of(tmp_path / "t.csv", f"g;x\n{rows}", suppress=3, validation="none")
    assert_same(reading_code(cached_analysis(spec)), spec.data, load(spec))

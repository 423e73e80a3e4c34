from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from reading import DATA, levels

from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec


def test_every_source_gives_the_same_rows(tmp_path):
    settings = {"group": "state", "value": "damage_musd_2014", "time": "year"}
    frame = pd.read_csv(DATA / "hurricanes.csv", keep_default_na=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    text = load(Spec(data=DATA / "hurricanes.csv", **settings))
    others = [load(Spec(data=tmp_path / name, **settings)) for name in ("t.parquet", "t.xlsx")]
    for other in [*others, load(Spec(**settings), frame.set_index("state"))]:
        assert np.array_equal(other.numbers, text.numbers)
        assert other.factors["state"].tolist() == text.factors["state"].tolist()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([2.0, 10.0, np.nan], ["2", "10"]),
        (pd.array([2, 10, None], "Int64"), ["2", "10"]),
        (pd.Categorical(["b", "a", None], ["unused", "a", "b"]), ["a", "b"]),
        (pd.cut([1, 15, np.nan], [0, 5, 20]), ["(0, 5]", "(5, 20]"]),
        ([1, "x", None], ["1", "x"]),
        (pd.to_datetime(["2020-01-02", "2020-01-01", None]), ["2020-01-01", "2020-01-02"]),
        (pd.PeriodIndex(["2020Q2", "2020Q1", None], freq="Q"), ["2020Q1", "2020Q2"]),
    ],
)
def test_typed_labels(labels, expected):
    data = load(Spec(group="g", value="x"), pd.DataFrame({"g": labels, "x": [1, 2, 4]}))
    assert (levels(data), data.account.reasons) == (expected, {"g is missing": 1})


@pytest.mark.parametrize(
    "values",
    [
        [Decimal("1"), Decimal("0.00"), None],
        [1, "0", None],
        pd.array([True, False, None], "boolean"),
        pd.Categorical([1.0, 0.0, np.nan]),
        np.array([1, 0, np.nan], dtype=np.float32),
    ],
)
def test_typed_values(values):
    data = load(Spec(group="g", value="x"), pd.DataFrame({"g": "a", "x": values}))
    assert data.numbers["value"].tolist() == [1, 0]


def test_the_caller_s_frame_is_untouched():
    frame = pd.DataFrame({"g": "a", "x": [np.nan, 2], "n": [0.0, 1], "e": 1})
    before = frame.copy()
    assert load(Spec(group="g", value="x", count="n", exposure="e"), frame).account.used == 2
    pd.testing.assert_frame_equal(frame, before)


def test_durations_are_not_read_in_an_unknown_unit():
    frame = pd.DataFrame({"g": "a", "n": 1, "e": pd.to_timedelta([90, 365], unit="D")})
    with pytest.raises(ShoalError, match="'e' holds durations"):
        load(Spec(group="g", count="n", exposure="e"), frame)


def test_a_parquet_file_damaged_past_its_first_rows(tmp_path):
    path = tmp_path / "t.parquet"
    pd.DataFrame({"g": "a", "x": range(6000)}).to_parquet(path, row_group_size=2000)
    start = pq.read_metadata(path).row_group(2).column(1).data_page_offset
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 20)
    with pytest.raises(ShoalError, match="not a whole Parquet file"):
        load(Spec(data=path, group="g", value="x"))


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(("unit", "second"), [("Y", 2011), ("Q", 2010 + 90 / 365)])
def test_periods_in_parquet_are_the_periods_written(tmp_path, unit, second, indexed):
    frame = pd.DataFrame({"g": "a", "x": 1.0, "t": pd.period_range("2010", periods=30, freq=unit)})
    (frame.set_index("t") if indexed else frame).to_parquet(tmp_path / "t.parquet")
    spec = Spec(data=tmp_path / "t.parquet", group="g", value="x", time="t", filter="t < 2015")
    times = load(spec).numbers["time"].tolist()
    assert times[:2] == pytest.approx([2010, second]) and len(times) == {"Y": 5, "Q": 20}[unit]


def test_long_identifiers_held_as_floats_keep_their_digits():
    frame = pd.DataFrame({"g": [4000123412341234.0, 4000123412341235.0], "x": 1.0})
    labels = load(Spec(group="g", value="x"), frame).factors["g"].tolist()
    assert labels == ["4000123412341234", "4000123412341235"]

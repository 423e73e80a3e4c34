from datetime import date

import pandas as pd
import pyreadstat
import pytest
from reading import levels

from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec

FRAME = pd.DataFrame({"G": [1, 2, 2, 1], "X": [10.5, 20, None, 9], "K": [1, 1, 2, 2]})
LABELS = {"G": {1: "North", 2: "South"}, "K": {1: "low", 2: "high"}, "X": {9: "refused"}}


def spec_for(path, **settings) -> Spec:
    return Spec(data=path, **{"group": "g", "value": "x"} | settings)


@pytest.mark.parametrize("form", ["dta", "sav", "xport", "por"])
def test_each_format_is_known_and_read(tmp_path, form):
    path = tmp_path / ("table.por" if form == "por" else "table")
    getattr(pyreadstat, f"write_{form}")(FRAME, path)
    data = load(spec_for(path))
    assert data.numbers["value"].to_dict() == {1: 10.5, 2: 20, 4: 9}
    assert levels(data) == ["1", "2"]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_files_from_another_writer(tmp_path, version):
    frame = FRAME.assign(G=pd.Categorical(["b", "a", "a", "b"]), T=pd.Timestamp(2020, 1, 1))
    frame.to_stata(tmp_path / "t.dta", version=version, convert_dates={"T": "td"})
    data = load(spec_for(tmp_path / "t.dta", time="t"))
    assert data.factors["g"].tolist() == ["b", "a", "b"]
    assert set(data.numbers["time"]) == {2020}


@pytest.mark.parametrize("form", ["dta", "sav"])
def test_value_labels_are_labels_and_their_numbers_stay_numbers(tmp_path, form):
    path = tmp_path / f"table.{form}"
    getattr(pyreadstat, f"write_{form}")(FRAME, path, variable_value_labels=LABELS)
    data = load(spec_for(path, covariates="k"))
    assert levels(data) == ["North", "South"]
    assert data.covariates["k"].tolist() == ["low", "low", "high"]
    assert load(spec_for(path, value="k")).account.totals == {"K": 6}
    for condition in ("g = North", "g = 1"):
        assert load(spec_for(path, filter=condition)).account.totals == {"X": 19.5}


def test_declared_missing_values_are_missing(tmp_path):
    frame = FRAME.assign(T=date(2020, 1, 1))
    declared = {"X": [9.0], "G": [{"lo": 2, "hi": 5}]}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", missing_ranges=declared)
    numbers = load(spec_for(tmp_path / "t.sav", time="t")).numbers
    assert numbers.to_dict("list") == {"value": [10.5], "time": [2020]}
    tagged = FRAME.assign(X=[1.0, "a", 2.0, "a"])
    pyreadstat.write_dta(tagged, tmp_path / "t.dta", missing_user_values={"X": ["a"]})
    assert load(spec_for(tmp_path / "t.dta")).account.reasons == {"X is missing": 2}


def test_a_cut_file_is_explained(tmp_path):
    pyreadstat.write_dta(FRAME, path := tmp_path / "t.dta")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(ShoalError, match="whole Stata file"):
        load(spec_for(path))


def test_a_changed_catalogue_of_labels_changes_the_analysis(tmp_path):
    spec = spec_for(tmp_path / "t.sas7bdat")
    (tmp_path / "formats.sas7bcat").write_bytes(b"one")
    before = spec.analytic()
    (tmp_path / "formats.sas7bcat").write_bytes(b"other")
    assert spec.analytic() != before


@pytest.mark.parametrize("period", ["th", "tq", "tm", "tw"])
def test_stata_s_periods_are_not_their_numbers(tmp_path, period):
    starts = pd.to_datetime(["1959-07-02", "2014-07-02", "2014-07-02", "2015-07-02"])
    FRAME.assign(T=starts).to_stata(tmp_path / "t.dta", convert_dates={"T": period})
    data = load(spec_for(tmp_path / "t.dta", time="t", filter="t < 2015"))
    assert data.numbers["time"].tolist() == pytest.approx([1959.5, 2014.5], abs=0.02)

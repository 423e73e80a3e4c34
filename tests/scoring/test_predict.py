"""`shoal predict`, `shoal.load` and `result.predict`."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import shoal as package

FIGURES = ["estimate", "lower", "upper"]
ROW = {"Zone": "North", "Use": "Private", "Fuel": "Petrol", "Age": 40}


def text(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def test_the_folder_scores_as_the_fit_does_and_agrees_with_its_groups(result, folder, rows):
    shuffled = rows.sample(frac=1, random_state=0)
    scored = package.load(folder).predict(shuffled)
    pd.testing.assert_frame_equal(scored[rows.columns], shuffled)
    pd.testing.assert_frame_equal(scored, result.predict(shuffled))
    groups = pd.read_csv(folder / "groups.csv").set_index(["Zone", "Use"])
    totals = (scored.estimate * scored.Years).groupby([scored.Zone, scored.Use]).sum()
    assert ((totals / groups.volume - groups.estimate).abs() / groups.sd).max() < 0.03
    assert scored.Rate.between(scored.lower, scored.upper).mean() > 0.8
    assert (folder / "model.npz").stat().st_size < 3_200_000


def test_doubtful_rows_are_flagged_and_bad_ones_say_why(folder):
    changes = [{}, {"Zone": " nORTH"}, {"Zone": "Moors"}, {"Age": 95}, {"Age": "old"}]
    changes += [{"Age": None, "Zone": ""}, {"Zone": "Total"}]
    scored = package.load(folder).predict(pd.DataFrame([ROW | change for change in changes]))
    assert list(scored.loc[1, FIGURES]) == list(scored.loc[0, FIGURES])
    assert list(scored.unseen) == ["", "", "Zone", "", "", "", ""]
    assert list(scored.outside) == ["", "", "", "Age", "", "", ""]
    assert list(scored.reason[4:]) == [
        "Age is not a number",
        "Zone is missing; Age is missing",
        "Zone names a total of other rows",
    ]
    assert list(scored.estimate.isna()) == list(scored.reason != "")
    # The zones' true effects run from −0.3 to 0.5.
    assert scored.upper[2] / scored.lower[2] > np.exp(0.8) > scored.upper[0] / scored.lower[0]


def test_bands_merges_codes_and_spellings_are_the_stored_ones(awkward):
    row = {"Zone": "Far", "Use": "007", "Age": 30, "Value": 8000, "Power": 100}
    alike = [{}, {"Zone": "isles"}, {"Use": 7}, {"Age": 39.5}, {"Age": "25"}]
    others = [{"Age": 40}, {"Age": -99}, {"Value": 0}]
    scored = package.load(awkward[2]).predict(pd.DataFrame([row | x for x in alike + others]))
    assert scored.estimate[:5].nunique() == 1
    assert scored.estimate[5] != scored.estimate[0]
    assert (scored.unseen == "").all()
    assert list(scored.reason[6:]) == ["Age is missing", "Value is not above 0"]


def test_a_file_keeps_its_cells_however_it_was_saved(folder, tmp_path, shoal):
    lines = ["Renewals", "Policy;zone;Use;Fuel;Age;Premium;estimate"]
    lines += ['0012;North;Private;Petrol;40,5;0,50;"a;b"', "=1+1;South;Farm;Diesel;;0,25;-1,5", ""]
    (source := tmp_path / "rows.csv").write_text("\n".join(lines) + "\n", "utf-16")
    expected = package.load(folder).predict(pd.DataFrame([ROW | {"Age": 40.5}])).estimate[0]
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        done = shoal("predict", folder, source, "--current", "Premium", "--out", tmp_path / name)
        assert done.status == 0, done.err
    assert "Scored 1 of 2 rows" in done.out
    out = text(tmp_path / "out.csv")
    assert list(out.Policy) == ["0012", "'=1+1"]
    assert list(out["estimate (data)"]) == ["a;b", "-1,5"]
    assert (out.Age[0], out.reason[1], out.estimate[1]) == ("40,5", "Age is missing", "")
    assert float(out.change[0]) == pytest.approx(expected / 0.5 - 1)
    assert pd.read_parquet(tmp_path / "out.parquet").estimate[0] == pytest.approx(expected)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        ("0012", "s"),
        ("=1+1", "s"),
    ]
    assert sheet["H2"].value == pytest.approx(expected)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "dta"])
def test_typed_files_score_alike(folder, rows, tmp_path, shoal, suffix):
    some, path = rows[:30].assign(Day=pd.Timestamp("2024-03-01")), tmp_path / f"rows.{suffix}"
    {"xlsx": some.to_excel, "parquet": some.to_parquet, "dta": some.to_stata}[suffix](path)
    assert shoal("predict", folder, path, "--out", tmp_path / "out.csv").status == 0
    out = pd.read_csv(tmp_path / "out.csv")
    assert np.allclose(out[FIGURES], package.load(folder).predict(some)[FIGURES])
    assert (list(out.Age), out.Day[0]) == (list(some.Age), "2024-03-01")


def test_nested_levels_and_an_offset(quick, rows):
    given = rows.assign(Expected=rows.Years * (0.5 + rows.Age / 200))
    found = quick(
        given,
        group=["Zone", "Use"],
        nested=True,
        count="Claims",
        exposure="Years",
        expected="Expected",
    )
    scored = found.predict(given)
    totals = (scored.estimate * scored.Years).groupby([scored.Zone, scored.Use]).sum()
    assert np.allclose(totals / found.groups.volume.values, found.groups.estimate, rtol=0.01)
    new = found.predict(given[:2].assign(Use=["Taxi", "Farm"], Expected=[1, 0]))
    assert (new.unseen[0], new.reason[1]) == ("Use", "Expected is not above 0")


def test_only_its_own_file_is_overwritten(folder, tmp_path, shoal):
    source, out = tmp_path / "rows.csv", tmp_path / "out.csv"
    out.write_text("mine")
    for age in (40, 50):
        pd.DataFrame([ROW | {"Age": age}]).to_csv(source, index=False)
        assert shoal("predict", folder, source, "--out", out).status == 0
    assert {path.name for path in tmp_path.iterdir()} == {"rows.csv", "out.csv", "out.kept-1.csv"}
    assert ((tmp_path / "out.kept-1.csv").read_text(), text(out).Age[0]) == ("mine", "50")
    for taken in (source, folder / "groups.csv"):
        assert "would replace" in shoal("predict", folder, source, "--out", taken).err


def test_refusals_name_the_cause_and_write_nothing(folder, quick, rows, tmp_path, shoal):
    source, out = tmp_path / "rows.csv", tmp_path / "out.csv"
    rows[:9].drop(columns="Fuel").to_csv(source, index=False)
    hidden = quick(rows, group="Zone", count="Claims", exposure="Years", suppress=5)
    damaged = shutil.copytree(folder, tmp_path / "damaged")
    (damaged / "model.npz").write_bytes((folder / "model.npz").read_bytes()[:9999])
    causes = {
        folder: "has no column 'Fuel'",
        hidden.save(tmp_path / "hidden"): "without --suppress",
        Path(__file__).parents[1] / "fixtures" / "release-0.2.0": "Shoal 0.2.0 made it",
        damaged: "is damaged",
        tmp_path / "nowhere": "is not a folder that holds",
    }
    for model, cause in causes.items():
        done = shoal("predict", model, source, "--out", out)
        assert (done.status, cause in done.err, out.exists()) == (2, True, False), done.err
    assert not {"model.npz", "tariff.xlsx"} & {
        file.name for file in (tmp_path / "hidden").iterdir()
    }
    with pytest.raises(package.ShoalError, match="without --suppress"):
        hidden.predict(rows)


def test_scoring_imports_nothing_that_fits_or_draws(folder, rows, tmp_path):
    rows[:9].to_csv(tmp_path / "rows.csv", index=False)
    script = (
        "import sys; from shoal.cli import main; "
        "assert main(['predict', sys.argv[1], 'rows.csv', '--out', 'out.csv']) == 0; "
        "assert not {'pymc', 'pytensor', 'numba', 'matplotlib', 'xarray'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, folder], cwd=tmp_path, check=True)

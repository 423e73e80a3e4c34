"""`--by`: a folder for each level, an index, and no level in another's files."""

import errno
import json
import re
import shutil
from pathlib import PureWindowsPath

import pandas as pd
import pytest
from claims import OPTIONS, claims, results_in, snapshot
from planted import texts

import shoal as package
from shoal.results.levels import folder_name

EVIL = "../<i>Elsewhere"
BY = [*OPTIONS, "--by", "Office", "--chains", 2, "--draws", 400]


def offices():
    """Two offices with regions of their own, one that cannot be fitted, and a row with none."""
    north, south = claims(), claims(raised=50)
    south["Region"] = "Southern " + south["Region"]
    broken = claims().head(3).astype({"Paid": object}).assign(Paid=[1, "Qwerty", 3])
    parts = {"North": north, EVIL: south, "Broken": broken, "": claims().head(1)}
    return pd.concat(part.assign(Office=office) for office, part in parts.items())


@pytest.fixture
def run(shoal, tmp_path):
    def run(data, *more):
        data.to_csv(tmp_path / "claims.csv", index=False)
        return shoal("fit", tmp_path / "claims.csv", *BY, "--out", tmp_path / "out", *more)

    return run


def levels_in(out):
    return json.loads((out / "index.json").read_bytes())["levels"]


def test_labels_give_distinct_folders_that_any_system_allows():
    labels = ["North East", "north-east", "..", "/etc", "C:\\x", "CON", "nul.txt", "東京", "大阪"]
    labels += ["a.", "x" * 300, "x" * 301, "index.html", "Łódź", "-rf"]
    names = list(map(folder_name, labels))
    assert names[0] == "north-east" and len({name.casefold() for name in names}) == len(labels)
    for name in names:
        assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", name)
        assert PureWindowsPath(name).stem not in ("con", "nul")


def test_each_level_has_its_own_files_and_one_that_fails_stops_no_other(run, shoal, tmp_path):
    done, out = run(offices(), "--strict"), tmp_path / "out"
    assert done.status == 1 and "Done 3 of 3" in done.err
    broken, *fitted = levels_in(out)
    assert (broken["level"], broken["verdict"]) == ("Broken", "not fitted")
    assert "row 125" in broken["reason"] and "One row has no label" in done.out
    assert {p.name for p in tmp_path.iterdir()} == {"claims.csv", "out"}
    assert {p.name for p in out.glob("*/")} == {level["folder"] for level in fitted}
    page = (out / "index.html").read_text("utf-8")
    assert "<i>" not in page and page.index("Broken") < page.index("north/groups.csv")
    north = " ".join(texts(path) for path in (out / "north").iterdir())
    assert "Łódź" in north and not re.search("Southern|Elsewhere|Broken|Qwerty", north)
    assert results_in(out / "north")["rows"] == {"read": 61, "used": 60, "excluded": 1}
    mean = next(level["estimate"] for level in fitted if level["level"] == "North")
    assert mean == pytest.approx(claims().Paid.mean(), rel=0.01)
    assert shoal("verify", out / "north").status == 0


def test_only_levels_that_changed_are_redone_and_those_that_left_are_removed(run, tmp_path):
    data, out = offices(), tmp_path / "out"
    run(data)
    other = out / folder_name(EVIL)
    (out / "north" / "notes.txt").write_text("Mine")
    before, written = snapshot(other), (other / "run.json").stat().st_mtime_ns
    done = run(pd.concat([data.head(1), data]))  # This moves every later row down the file.
    assert done.err.count("(unchanged)") == 1 and results_in(out / "north")["rows"]["used"] == 61
    assert snapshot(other) == before and (other / "run.json").stat().st_mtime_ns == written
    (other / "groups.csv").unlink()
    run(data[data.Office != "North"])
    assert list(snapshot(out / "north")) == ["notes.txt"] and (other / "groups.csv").exists()


def test_a_run_that_is_stopped_resumes(run, tmp_path, monkeypatch):
    def stop_after_one(self, step):
        if step.startswith("Done 2"):
            raise KeyboardInterrupt

    data = offices().query("Office in ('North', @EVIL)")
    with monkeypatch.context() as patch:
        patch.setattr("shoal.cli.progress.Progress.__call__", stop_after_one)
        assert run(data).status == 130
    assert levels_in(tmp_path / "out")[-1]["verdict"] == "not yet written"
    assert run(data).err.count("(unchanged)") == 1


def test_a_full_disk_stops_the_run_and_withdraws_no_report(run, tmp_path, monkeypatch):
    def copy(source, target, real=shutil.copyfile):
        if "north" in target.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(source, target)

    assert run(offices()).status == 0
    before = snapshot(tmp_path / "out" / "north")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy)
        done = run(offices(), "--title", "Another")
    assert done.status == 2 and "Free some space" in done.err
    assert snapshot(tmp_path / "out" / "north") == before


def test_the_index_withholds_what_the_reports_do(run, tmp_path):
    data = offices().reset_index(drop=True).drop(range(2, 12))  # One region is left with two rows.
    done, out = run(data, "--suppress", 5), tmp_path / "out"
    north = next(level for level in levels_in(out) if level["level"] == "North")
    assert (north["estimate"], north["rows"]) == (None, None)
    published = (out / "index.html").read_text("utf-8") + (out / "index.json").read_text("utf-8")
    assert "Qwerty" in done.out and "Qwerty" not in published


def test_settings_that_suit_no_level_write_nothing(run, tmp_path):
    done = run(offices(), "--covariate", "Absent")
    assert done.status == 2 and "no column 'Absent'" in done.err
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_python_gives_each_levels_result_and_documents(tmp_path):
    keys = {"group": "Region", "value": "Paid", "family": "normal", "validation": "none"}
    data = offices().query("Office in ('North', 'Broken')")
    found = package.analyse(data, by="Office", brief=True, **keys)
    assert list(found) == ["North"] and list(found.index.level) == ["Broken", "North"]
    assert found["North"].groups.equals(package.analyse(claims(), **keys).groups)
    page = texts(found.report(tmp_path, "html") / "north" / "report.html")
    assert "Mean paid by region: North" in page and "Broken" not in page


@pytest.mark.slow
def test_quarto_makes_a_site_of_the_users_own_document(shoal, quarto, tmp_path):
    offices().to_csv(tmp_path / "claims.csv", index=False)
    shoal("init", project := tmp_path / "project", tmp_path / "claims.csv", *BY, "--brief")
    with (project / "report.qmd").open("a", encoding="utf-8") as document:
        document.write('\n# Mine {.brief}\n\n```{python}\nprint("At", report.spec.level)\n```\n')
    done, site = quarto(project, "render", "--profile", "site"), project / "_site"
    assert done.returncode == 0, done.stdout
    assert set(snapshot(site / "north")) == {"report.html", "report.pdf", "groups.csv"}
    assert "At North" in texts(site / "north" / "report.html")
    assert "north/report.html" in (site / "index.html").read_text("utf-8")
    again = quarto(project, "render", "--profile", "site")
    assert "Rendering North" not in again.stdout and (site / "north" / "report.pdf").exists()

import json
import re
import shutil
from pathlib import Path

import pytest
from claims import write_claims

from shoal import analyse
from shoal.analysis.changes import compare
from shoal.results import record
from shoal.results.verify import verify
from shoal.store import file_digest

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
RELEASED = FORMAT_1.with_name("release-0.2.0")
"""Written by that release, with a covariate and no family."""


def edit(path, change):
    contents = json.loads(path.read_bytes())
    change(contents)
    path.write_text(json.dumps(contents))


def move_an_estimate(folder, share):
    """As if the run had found another figure: by a share of its interval's half-width."""

    def change(results):
        group = results["groups"][0]
        group["estimate"] += share * (group["upper"] - group["estimate"])

    edit(folder / "results.json", change)
    sha = file_digest(folder / "results.json")
    edit(folder / "run.json", lambda run: run["files"].update({"results.json": sha}))


def test_an_untouched_run_reproduces_and_is_really_run(finished, shoal):
    done = shoal("verify", finished)
    assert done.status == 0 and done.out.count("same") == 5
    assert done.out.endswith("Reproduces.\n") and "Reusing" not in done.err


def test_changed_data_are_named(finished, shoal):
    write_claims(finished.parent, raised=1)
    done = shoal("verify", finished)
    assert done.status == 1 and done.out.endswith("The data and figures differ.\n")
    (finished.parent / "claims.csv").write_text("Other,Columns\n1,2\n")
    assert verify(finished).differing == ("data", "figures")


def test_moved_data_are_asked_for_and_taken_under_any_name(finished, shoal):
    moved = (finished.parent / "claims.csv").rename(finished.parent / "archived.csv")
    done = shoal("verify", finished)
    assert done.status == 2 and "--data" in done.err
    assert shoal("verify", finished, "--data", moved).status == 0


def test_data_far_from_the_folder_leave_no_path_and_are_still_found(finished):
    assert record._nearby(Path("/home/someone/claims.csv"), Path("/srv/out")) is None
    edit(finished / "run.json", lambda run: run.update(data_path=None))
    assert verify(finished).reproduces


def test_edited_settings_and_files_are_named(finished):
    (finished / "report.docx").write_text("edited")
    (finished / "groups.csv").write_text("edited")
    assert verify(finished).differing == ("files",)
    edit(finished / "run.json", lambda run: run["provenance"]["settings"].update(seed=2))
    assert verify(finished).differing == ("settings", "files", "figures")


def test_under_the_same_software_the_figures_must_be_exact(finished):
    move_an_estimate(finished, 0.001)
    outcome = verify(finished)
    assert not outcome.reproduces and outcome.differing == ("figures",)


@pytest.mark.parametrize(("share", "reproduces"), [(0.05, True), (0.5, False)])
def test_under_other_software_they_may_differ_by_noise_alone(finished, share, reproduces):
    move_an_estimate(finished, share)
    edit(finished / "run.json", lambda run: run["provenance"]["versions"].update(numpy="1.0"))
    outcome = verify(finished)
    assert outcome.reproduces == reproduces and "numpy was 1.0" in outcome.findings["versions"]
    assert ("Monte Carlo" in outcome.findings["figures"]) == reproduces


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read"),
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format_version": 1}', "damaged at"),
        ('{"format_version": 2}', "Upgrade Shoal"),
    ],
)
@pytest.mark.parametrize("name", ["run.json", "results.json"])
def test_a_folder_that_cannot_be_read_is_bad_input(tmp_path, shoal, name, text, message):
    file = shutil.copytree(FORMAT_1, tmp_path / "old") / name
    file.unlink() if text is None else file.write_text(text)
    done = shoal("verify", file.parent)
    assert done.status == 2 and message in done.err


def test_a_format_1_folder_still_verifies_and_serves_as_a_previous_run(shoal, tmp_path):
    outcome = verify(FORMAT_1)
    # The fixture is kept without its two binary files.
    assert outcome.differing == ("versions", "files") and "model" not in outcome.findings
    assert outcome.findings["files"].count("deleted") == 2
    spec = FORMAT_1 / "spec.yml"
    assert shoal("fit", spec, "--previous", FORMAT_1, "--out", tmp_path).status == 0


@pytest.mark.parametrize("name", ["groups.csv", "results.xlsx", "posterior.nc"])
def test_a_deleted_result_file_is_named(finished, shoal, name):
    (finished / name).unlink()
    done = shoal("verify", finished)
    assert done.status == 1 and f"{name} has been deleted" in done.out


def test_a_folder_of_the_old_default_model_says_that_the_model_has_changed(shoal):
    said = dict(re.findall(r"(?m)^(\w+): +(.*)", shoal("verify", RELEASED).out))
    assert [said[line] for line in ("data", "settings", "files")] == ["same"] * 3
    assert "default model has changed since Shoal 0.2.0" in said["model"]
    assert "stopped" not in said["figures"]


@pytest.mark.parametrize(
    ("release", "leading", "said"),
    [
        ("0.2.0", "normal", False),
        ("0.2.0", "means", True),
        ("0.10.0", "means", False),
    ],
)
def test_only_an_older_default_is_said_to_have_changed(finished, release, leading, said):
    edit(finished / "run.json", lambda run: run["provenance"]["versions"].update(shoal=release))
    edit(finished / "results.json", lambda results: results.update(recommended=leading))
    assert ("model" in verify(finished).findings) == said


def test_keys_that_the_spec_has_gained_are_no_change_of_settings():
    changes = compare(analyse(RELEASED / "spec.yml", previous=RELEASED).analysis)
    assert changes.same_data and changes.settings == ()

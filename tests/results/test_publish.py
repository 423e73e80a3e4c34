import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from shoal.analysis.archive import read_record
from shoal.errors import ShoalError
from shoal.results.publish import publish, remove_outdated
from shoal.results.record import run_record
from shoal.spec import Spec
from shoal.store import file_digest


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path, out):
    """Publish files that each hold the name of their analysis."""
    serial = count()

    def publish_as(analysis, names=("report.html", "results.json")):
        source = tmp_path / f"source-{next(serial)}"
        source.mkdir()
        for name in names:
            (source / name).write_text(analysis)
        return publish([source / name for name in names], run_record(Spec(), analysis, out), out)

    return publish_as


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != "run.json"}


def test_the_users_other_files_stay(run, out):
    run("one")
    (out / "notes.txt").write_text("mine")
    run("two")
    assert contents(out) == {"report.html": "two", "results.json": "two", "notes.txt": "mine"}


def test_a_file_in_the_way_that_is_not_as_shoal_left_it_is_kept(run, out):
    out.mkdir()
    (out / "results.json").write_text("mine")
    (out / "run.json").write_text("also mine")
    run("one")
    (out / "report.html").write_text("edited")
    (out / "results.json").write_text("edited too")
    assert "Kept your report.html as report.kept-1.html" in run("two").lines()
    assert contents(out) == {
        "report.html": "two",
        "results.json": "two",
        "report.kept-1.html": "edited",
        "results.kept-1.json": "mine",
        "results.kept-2.json": "edited too",
        "run.kept-1.json": "also mine",
    }


def test_a_document_stays_only_while_it_shows_the_same_analysis(run, out):
    run("one", ["report.pdf", "report.docx", "results.json"])
    run("one")
    assert (out / "report.pdf").exists()
    (out / "report.docx").write_text("edited")
    assert run("two").removed == ("report.pdf",)
    assert contents(out) == {"report.html": "two", "results.json": "two", "report.docx": "edited"}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", [(shutil, "copyfile"), (os, "fsync")])
def test_a_fault_part_of_the_way_leaves_the_folder_as_it_was(run, out, monkeypatch, fault, step):
    run("one")
    before, real, calls = (contents(out), read_record(out)), getattr(*step), count()

    def second_fails(*arguments):
        if next(calls):
            raise fault
        return real(*arguments)

    monkeypatch.setattr(*step, second_fails)
    with pytest.raises(ShoalError if isinstance(fault, OSError) else KeyboardInterrupt):
        run("two")
    assert (contents(out), read_record(out)) == before


def test_what_a_killed_run_left_is_cleared_and_a_namesake_is_not(run, out):
    for name in (".shoal-draft-x/.made-by-shoal", ".shoal-draft-mine/notes.txt"):
        (out / name).parent.mkdir(parents=True)
        (out / name).touch()
    run("one")
    assert [path.name for path in out.glob(".*/*")] == ["notes.txt"]


def test_a_link_in_the_way_is_kept_and_not_followed(run, out, tmp_path):
    run("one")
    (out / "report.html").symlink_to((out / "report.html").rename(tmp_path / "sent.html"))
    run("two")
    assert (out / "report.kept-1.html").is_symlink()
    assert (tmp_path / "sent.html").read_text() == "one"


def test_runs_at_once_leave_one_run_whole(run, out):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, "abcdefgh"))
    record = read_record(out)
    assert contents(out) == dict.fromkeys(record.files, record.provenance.data_sha256)
    assert record.files == {name: file_digest(out / name) for name in contents(out)}


@pytest.fixture
def renames(monkeypatch):
    """`renames(act)` calls `act` before each rename."""

    def watch(act, real=os.rename):
        monkeypatch.setattr(os, "rename", lambda *names: (act(), real(*names)))

    return watch


def test_a_kill_between_any_two_moves_mixes_nothing(run, out, tmp_path, renames, monkeypatch):
    run("one", ["report.pdf", "report.html", "results.json"])
    (out / "notes.txt").write_text("mine")
    states = []
    renames(lambda: states.append(shutil.copytree(out, tmp_path / f"killed-{len(states)}")))
    run("two")
    monkeypatch.undo()
    assert len(states) == 7
    for state in states:
        shutil.rmtree(out)
        state.rename(out)
        shown = {file.read_text() for file in out.glob("re*")}
        assert not shown or shown == {read_record(out).provenance.data_sha256}
        run("new")
        assert contents(out) == {"report.html": "new", "results.json": "new", "notes.txt": "mine"}


@pytest.mark.parametrize("failing", range(7))
def test_a_move_that_fails_puts_everything_back(run, out, renames, failing):
    run("one", ["report.pdf", "report.html", "results.json"])
    (out / "report.html").write_text("edited")
    before, calls = (contents(out), read_record(out)), count()

    def held():
        if next(calls) == failing:
            raise PermissionError(errno.EACCES, "Permission denied")

    renames(held)
    with pytest.raises(ShoalError, match="Permission denied"):
        run("two")
    assert (contents(out), read_record(out)) == before


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    out = tmp_path / "a" / "b"
    with pytest.raises(ShoalError):
        publish([tmp_path / "absent"], run_record(Spec(), "one", out), out)
    assert not list(tmp_path.iterdir())


def test_documents_with_a_private_record_go_only_if_outdated_and_unedited(tmp_path, out):
    out.mkdir()
    (out / "mine.pdf").write_text("mine")

    def render(analysis, *names):
        for name in names:
            (out / name).write_text(analysis)
        record = run_record(Spec(), analysis, out)
        return remove_outdated([out / name for name in names], record, tmp_path / "private")

    assert render("old", "b.pdf", "b.docx") == render("old", "b.html") == []
    (out / "b.docx").write_text("edited")
    assert render("new", "b.html") == ["b.pdf"]
    assert {path.name for path in out.iterdir()} == {"mine.pdf", "b.docx", "b.html"}

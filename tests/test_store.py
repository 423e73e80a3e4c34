import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from shoal import store
from shoal.errors import ShoalError
from shoal.folders import cache_folder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOAL_CACHE", str(tmp_path))


def fill(text):
    return lambda folder: (folder / "a.txt").write_text(text)


def read(key, text):
    return (store.entry("things", key, fill(text)) / "a.txt").read_text()


def test_an_entry_is_built_once():
    assert [read("k", "first"), read("k", "second"), read("j", "other")] == [
        "first",
        "first",
        "other",
    ]


@pytest.mark.parametrize("name", ["a.txt", ".manifest.json"])
@pytest.mark.parametrize("damage", [b"", b"fyrst", b"\xff\x00", None])
def test_a_damaged_entry_is_rebuilt(name, damage):
    file = store.entry("things", "k", fill("first")) / name
    file.unlink() if damage is None else file.write_bytes(damage)
    assert read("k", "second") == "second"


def test_of_two_at_once_one_builds_and_both_get_the_whole():
    builds = []

    def slow(folder):
        builds.append(folder)
        time.sleep(0.2)
        fill("done")(folder)

    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(lambda _: store.entry("things", "k", slow), range(2)))
    assert len(builds) == 1
    assert [(folder / "a.txt").read_text() for folder in folders] == ["done", "done"]


def test_a_killed_builder_leaves_no_entry_and_no_lock():
    script = (
        "import os; from shoal import store; "
        "store.entry('things', 'k', lambda f: ((f / 'a.txt').touch(), os.kill(os.getpid(), 9)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert read("k", "whole") == "whole"


def test_a_full_disk_is_a_message_and_leaves_nothing(tmp_path):
    def full(folder):
        fill("half")(folder)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ShoalError, match=r"No space left.*SHOAL_CACHE"):
        store.entry("things", "k", full)
    assert not list(tmp_path.rglob("a.txt"))


def test_the_least_recently_used_go_first_and_those_in_use_stay(tmp_path, monkeypatch):
    hours = {"in-use": 0, "recent": 2, "older": 3, "oldest": 4}
    for key, age in hours.items():
        os.utime(store.entry("things", key, fill("x" * 1000)), (0, time.time() - age * 3600))
    monkeypatch.setattr(store, "PRUNE_EVERY", -1)

    def left(limit):
        monkeypatch.setattr(store, "MAX_BYTES", limit)
        store.prune("things")
        return {file.parent.name for file in tmp_path.rglob("a.txt")}

    assert left(10_000) == set(hours)
    assert left(2_500) == {"in-use", "recent"}
    assert left(0) == {"in-use"}


def test_pruning_takes_only_what_shoal_made(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "PRUNE_EVERY", -1)
    places = [tmp_path / "things", tmp_path / "projects", cache_folder("things")]
    mine = [place / name for place in places for name in ("2019/notes.txt", "old.csv")]
    mine += [tmp_path / "things" / "k" / "notes.txt", tmp_path / "things" / "k.lock"]
    for file in mine:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    old, abandoned = store.entry("things", "k", fill("x")), store.scratch("projects")
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    store.prune("things")
    store.prune("projects")
    assert [file.read_text() for file in mine] == ["mine"] * len(mine)
    assert not old.exists() and not list(cache_folder("projects").glob("draft-*"))
    abandoned.cleanup()

import os

import pytest

from shoal import folders
from shoal.errors import ShoalError
from shoal.folders import cache_folder, open_own


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOAL_CACHE", str(tmp_path))


@pytest.fixture
def root():
    return cache_folder("analyses").parent


def test_the_cache_is_private_in_a_folder_that_is_open_to_all(tmp_path):
    (tmp_path / "analyses").mkdir()
    for folder in (tmp_path, tmp_path / "analyses"):
        folder.chmod(0o777)
    mask = os.umask(0)
    try:
        shelf = cache_folder("analyses")
    finally:
        os.umask(mask)
    assert shelf.parent.parent == tmp_path
    assert [f.stat().st_mode & 0o777 for f in (shelf, shelf.parent)] == [0o700, 0o700]
    assert tmp_path.stat().st_mode & 0o777 == 0o777


def test_a_cache_that_was_made_readable_is_closed_again(root):
    root.chmod(0o755)
    assert cache_folder("analyses").parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_a_cache_that_others_could_write_is_refused_until_it_is_gone(root, tmp_path, mode):
    root.chmod(mode)
    with pytest.raises(ShoalError, match="Other users can write"):
        cache_folder("analyses")
    root.rename(tmp_path / "gone")
    assert cache_folder("analyses").is_dir()


def test_a_folder_of_the_same_name_that_shoal_did_not_make_is_left_alone(root):
    (root / folders.TAG).unlink()
    root.chmod(0o755)
    with pytest.raises(ShoalError, match="did not make"):
        cache_folder("analyses")
    assert root.stat().st_mode & 0o777 == 0o755


def test_a_link_is_not_followed(root, tmp_path):
    root.symlink_to(root.rename(tmp_path / "elsewhere"))
    with pytest.raises(ShoalError, match="is a link"):
        cache_folder("analyses")


def test_nothing_of_another_users_is_used(root, tmp_path, monkeypatch):
    (root / "a.pickle").write_bytes(b"code")
    with open_own(root / "a.pickle") as file:
        assert file.read() == b"code"
    other = os.geteuid() + 1
    planted = root.rename(tmp_path / f"shoal-cache-{other}")
    monkeypatch.setattr(os, "geteuid", lambda: other)
    with pytest.raises(ShoalError, match="another user's"):
        cache_folder("analyses")
    with pytest.raises(ShoalError, match="Another user wrote"):
        open_own(planted / "a.pickle")


def test_a_file_given_as_the_cache_is_bad_input(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SHOAL_CACHE", str(tmp_path / "file"))
    with pytest.raises(ShoalError, match="SHOAL_CACHE"):
        cache_folder("analyses")

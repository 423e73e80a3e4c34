"""Where Shoal keeps what it can rebuild.

The cache holds the user's rows, pickles and machine code, and is pruned. The folder given for it
may be shared, or hold the user's own files. So Shoal works only in a subfolder that it made
itself, and that no other user can enter.
"""

import getpass
import os
import stat
import sys
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from shoal.errors import ShoalError, WriteError

TAG = "CACHEDIR.TAG"
"""Marks the folder as Shoal's. Backup programs know the name and first line, and skip it."""
_TAG_TEXT = "Signature: 8a477f597d28d172789f06886806bc55\n# Shoal's cache. It is safe to delete.\n"
_ELSEWHERE = "set SHOAL_CACHE to another folder"


def cache_folder(name: str) -> Path:
    """A folder of the user's private cache, which lies in `SHOAL_CACHE` if that is set."""
    given = Path(os.environ.get("SHOAL_CACHE") or user_cache_path("shoal")).absolute()
    root = given / f"shoal-cache-{_user()}"
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _claim(root)
        (root / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise unwritable(error) from error
    return root / name


def open_own(path: Path) -> BinaryIO:
    """Open a cached file whose contents will be run.

    Whoever can write to the folder above the cache could swap the cache after it was checked,
    so the owner is read from the open file.
    """
    file = path.open("rb")
    if not _owned(os.fstat(file.fileno())):
        file.close()
        raise ShoalError(f"Another user wrote {path}. Delete it, or {_ELSEWHERE}.")
    return file


def unwritable(cause: object) -> WriteError:
    """The error for a cache that is full or cannot be written to."""
    return WriteError(f"Cannot write to the cache: {cause}. Free some space, or {_ELSEWHERE}.")


def _claim(root: Path) -> None:
    """Take a folder that is empty or tagged, provided that no one else could have filled it."""
    status, posix = root.lstat(), sys.platform != "win32"
    if not (stat.S_ISDIR(status.st_mode) and _owned(status)):
        raise ShoalError(f"{root} is a link, or is another user's. Move it, or {_ELSEWHERE}.")
    names = [path.name for path in root.iterdir()]
    if names and TAG not in names:
        raise ShoalError(f"Shoal did not make {root}. Move it, or {_ELSEWHERE}.")
    if posix and status.st_mode & 0o022:
        raise ShoalError(
            f"Other users can write to {root}, so Shoal will load nothing from it. Delete it, or "
            f"{_ELSEWHERE}, on a disk that keeps permissions."
        )
    if posix and status.st_mode & 0o077:
        root.chmod(0o700)
    if names:
        (root / TAG).touch()  # Keep it fresh, or a cleaner of old files would delete it.
    else:
        (root / TAG).write_text(_TAG_TEXT, encoding="utf-8")


def _user() -> str | int:
    if sys.platform == "win32":
        return getpass.getuser()
    return os.geteuid()


def _owned(status: os.stat_result) -> bool:
    """Windows reports no owner. There, a folder made with mode 700 admits its maker alone."""
    return sys.platform == "win32" or status.st_uid == _user()

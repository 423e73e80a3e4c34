"""Cache entries: folders that are built once and atomically, and deleted when long unused."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from shoal.folders import cache_folder, unwritable

MAX_BYTES = 2_000_000_000
"""The size limit of each kind of entry. Any used in the last hour are kept regardless."""
MAX_AGE, MAX_DRAFT_AGE, IN_USE, PRUNE_EVERY = 30 * 86_400, 86_400, 3_600, 60
"""In seconds."""
MANIFEST, _DRAFT = ".manifest.json", "draft-"


def entry(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """The folder for `key`, which `build` fills if it is absent or damaged.

    Of processes that want the same entry, one builds it and the rest wait.
    """
    try:
        folder = cache_folder(kind) / key
        with FileLock(folder.with_name(f"{key}.lock")):
            if not _whole(folder):
                _build(folder, build)
            os.utime(folder)
        prune(kind)
    except OSError as error:
        raise unwritable(error) from error
    return folder


def existing(kind: str, key: str) -> Path | None:
    """The folder for `key`, if it has been built."""
    folder = cache_folder(kind) / key
    if not _whole(folder):
        return None
    os.utime(folder)
    return folder


def scratch(kind: str) -> tempfile.TemporaryDirectory[str]:
    """A private folder to work in. One that a killed run leaves is pruned a day later."""
    prune(kind)
    parent = cache_folder(kind)
    return tempfile.TemporaryDirectory(prefix=_DRAFT, dir=parent, ignore_cleanup_errors=True)


def digest(*parts: Any) -> str:
    """A key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(*packages: str) -> str:
    """A key for Shoal's own files in the named packages and modules; in all, if none is named."""
    own = _own_files()
    return digest([(path, sha) for top, path, sha in own if not packages or top in packages])


@cache
def _own_files() -> list[tuple[str, str, str]]:
    """Each of Shoal's files, in order: its top package or module, its path and its SHA-256."""
    root, found = Path(__file__).parent, []
    for folder, inside, names in root.walk():
        inside[:] = [name for name in inside if name != "__pycache__"]
        for name in names:
            parts = (*folder.parts[len(root.parts) :], name)
            top = parts[0].removesuffix(".py")
            found.append((top, "/".join(parts), file_digest(folder / name)))
    return sorted(found)


def prune(kind: str) -> None:
    """Drop entries that are old, then the least recently used until the rest fit.

    Only entries, drafts and their locks are touched, whatever else lies among them.
    """
    parent = cache_folder(kind)
    stamp, now = parent / ".pruned", time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < PRUNE_EVERY:
        return
    stamp.touch()
    total = 0
    # Another process may be pruning too.
    with suppress(FileNotFoundError):
        used = {path: path.stat().st_mtime for path in parent.iterdir() if not path.is_symlink()}
        for path in sorted(used, key=used.__getitem__, reverse=True):
            age = now - used[path]
            if (path / MANIFEST).exists():
                total += sum(file.stat().st_size for file in path.rglob("*"))
                if age > (IN_USE if total > MAX_BYTES else MAX_AGE):
                    shutil.rmtree(path, ignore_errors=True)
            elif path.name.startswith(_DRAFT) and age > MAX_DRAFT_AGE:
                shutil.rmtree(path, ignore_errors=True)
            elif path.suffix == ".lock" and age > MAX_AGE and path.with_suffix("") not in used:
                path.unlink()


def _contents(folder: Path) -> dict[str, str]:
    files = (f for f in folder.rglob("*") if f.is_file() and f.name != MANIFEST)
    return {file.relative_to(folder).as_posix(): file_digest(file) for file in files}


def _whole(folder: Path) -> bool:
    """Whether its files are exactly those that its manifest lists."""
    try:
        return bool(json.loads((folder / MANIFEST).read_bytes()) == _contents(folder))
    except (OSError, ValueError):
        return False


def _build(folder: Path, build: Callable[[Path], object]) -> None:
    draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=folder.parent))
    try:
        build(draft)
        (draft / MANIFEST).write_text(json.dumps(_contents(draft)))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

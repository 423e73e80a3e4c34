"""Make `quarto preview` render again when a report's data or settings change.

Quarto watches a document and the scripts that it uses, but not what those scripts read. So for as
long as the preview runs, this process watches the rest, and passes a change on by touching two of
Shoal's own scripts.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from shoal.errors import ShoalError
from shoal.folders import cache_folder
from shoal.process import running_quarto
from shoal.spec.quarto import metadata
from shoal.spec.settings import PATH_KEYS
from shoal.store import digest

_EVERY = 0.5
_WATCHED = ("references.lua", "engine.js")
"""A document's preview watches its filters, and a site's the files that `_quarto.yml` names."""


def start(documents: Sequence[Path], hooks: Path) -> None:
    """If this render is part of a preview, see that the documents are watched."""
    quarto = running_quarto()
    if documents and quarto and quarto.arguments[:1] == ["preview"]:
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(quarto.pid), hooks, *documents],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def watch(pid: int, hooks: Path, documents: list[Path]) -> None:
    """Watch until Quarto ends. Every render starts a watcher, so a lock keeps one a document."""
    import psutil

    quarto, locks, seen = psutil.Process(pid), [], {}
    for document in documents:
        with suppress(Timeout):
            lock = FileLock(cache_folder("locks") / f"{digest(pid, str(document))}.lock")
            locks.append(lock.acquire(blocking=False))
            seen[document] = _state(document)
    with suppress(psutil.NoSuchProcess):
        while seen and quarto.is_running() and quarto.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_EVERY)
            now = {document: _state(document) for document in seen}
            if now != seen:
                _pass_on(hooks)
            seen = now


def _state(document: Path) -> list[object]:
    """Changes when any file that the document's analysis reads does."""
    files: list[Path] = []
    # Settings that are at fault are watched too, since the next change may mend them.
    with suppress(ShoalError):
        settings = metadata(document)
        files += settings.files
        spec = settings.spec
        files += filter(None, (getattr(spec, key) for key in PATH_KEYS if key != "previous"))
    state: list[object] = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            state += [] if file == document.absolute() else [(status.st_mtime_ns, status.st_size)]
    return state


def _pass_on(hooks: Path) -> None:
    for name in _WATCHED:
        with suppress(FileNotFoundError):
            os.utime(hooks / name)


if __name__ == "__main__":
    watch(int(sys.argv[1]), Path(sys.argv[2]), list(map(Path, sys.argv[3:])))

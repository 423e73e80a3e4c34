"""Move a run's files into the user's folder, all or none, without harming the user's own files."""

import os
import secrets
import shutil
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from shoal.analysis.archive import RECORD, RunRecord, read_record
from shoal.errors import ShoalError, cannot_write
from shoal.folders import cache_folder
from shoal.store import digest, file_digest

_DRAFT, _MARK = ".shoal-draft-", ".made-by-shoal"


@dataclass(frozen=True)
class Published:
    """What happened to a folder."""

    folder: Path
    written: tuple[str, ...]
    removed: tuple[str, ...]
    """Shoal's own files that showed an earlier analysis, or that are now withheld."""
    set_aside: dict[str, str]
    """The old and new names of the user's own or edited files that were in the way."""

    def lines(self) -> list[str]:
        """What happened, as lines for the terminal."""
        return [
            f"Wrote {', '.join(self.written)} in {self.folder}",
            *(f"Removed {name}, which an earlier run wrote" for name in self.removed),
            *(f"Kept your {old} as {new}" for old, new in self.set_aside.items()),
        ]


def publish(
    files: Sequence[Path],
    record: RunRecord,
    out: Path,
    placed: Sequence[Path] = (),
    withheld: Sequence[str] = (),
    private: Path | None = None,
) -> Published:
    """Copy `files` to `out`, with a record of them and of the documents already `placed` there.

    Shoal's earlier copies of the `withheld` files are removed. If the record is one of those, it
    is kept in the `private` folder, since the next run needs it to tell which files are Shoal's.
    """
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        with drafting(out, _DRAFT) as draft:
            copies = [Path(shutil.copyfile(file, draft / file.name)) for file in files]
            return _swap(draft, copies, record, out, placed, withheld, private)
    except OSError as error:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise cannot_write(out, error) from error


@contextmanager
def drafting(folder: Path, prefix: str) -> Iterator[Path]:
    """A temporary subfolder, for one process at a time. Any that a killed run left is removed."""
    with FileLock(cache_folder("locks") / f"{digest(str(folder.resolve()), prefix)}.lock"):
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{prefix}*/{_MARK}"):
            shutil.rmtree(abandoned.parent, ignore_errors=True)
        # Not `tempfile`: on Windows, files moved out of its folders stay closed to other users.
        (draft := folder / f"{prefix}{secrets.token_hex(4)}").mkdir()
        try:
            (draft / _MARK).touch()
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _swap(
    draft: Path,
    copies: list[Path],
    record: RunRecord,
    out: Path,
    placed: Sequence[Path],
    withheld: Sequence[str],
    private: Path | None,
) -> Published:
    """Replace the earlier run's files with the `copies` in `draft`.

    A file is Shoal's only if the earlier record lists it and it is unchanged. Such a file stays if
    it shows the same analysis, and otherwise goes. Any other that is in the way is renamed.
    """
    public = _record_in(out)
    earlier = public or _record_in(private)
    ours = _unedited(out, earlier)
    fresh = {file.name: file_digest(file) for file in (*copies, *placed)}
    others = {name: sha for name, sha in ours.items() if name not in fresh}
    same = earlier is not None and earlier.analysis == record.analysis
    staying = {name: sha for name, sha in others.items() if same and name not in withheld}
    removed = tuple(name for name in others if name not in staying)

    stamp = draft / RECORD
    _write_record(stamp, record, fresh | staying)
    arriving = copies if RECORD in withheld else [stamp, *copies]
    owned = {*ours, *([RECORD] if public and not (out / RECORD).is_symlink() else [])}
    in_the_way = [file.name for file in arriving if file.name not in owned]
    aside = {name: free_name(out, name) for name in in_the_way if os.path.lexists(out / name)}
    for file in arriving:
        with file.open("r+b") as written:
            os.fsync(written.fileno())

    # Move every old file out before any new one arrives, with the record last out and first in.
    # Then even a killed process leaves the files of one run only, and a record that lists them.
    leaving = [name for name in (*removed, *(f.name for f in copies), RECORD) if name in owned]
    moves = [(out / old, out / name) for old, name in aside.items()]
    moves += [(out / name, draft / f"earlier-{name}") for name in leaving]
    moves += [(file, out / file.name) for file in arriving]
    # Rename in a second thread, where Ctrl-C cannot interrupt. It is quick and needs no space.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_move, moves).result()
    if RECORD not in withheld:
        return Published(out, (*fresh, RECORD), removed, aside)
    if private:
        private.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(stamp, private / RECORD)
    return Published(out, tuple(fresh), removed, aside)


def remove_outdated(documents: Sequence[Path], record: RunRecord, private: Path) -> list[str]:
    """Remove a report's unedited documents from an earlier analysis, and return their names.

    This is for a report that shares its folder with another, and so has no record there. Its record
    is kept in the `private` folder.
    """
    folder, earlier = documents[0].parent, _record_in(private)
    files = {file.name: file_digest(file) for file in documents}
    others = _unedited(folder, earlier, files)
    if earlier and earlier.analysis == record.analysis:
        files, others = files | others, {}
    for name in others:
        (folder / name).unlink()
    private.mkdir(parents=True, exist_ok=True)
    _write_record(private / RECORD, record, files)
    return list(others)


def _unedited(folder: Path, record: RunRecord | None, but: Container[str] = ()) -> dict[str, str]:
    """The recorded files that are as Shoal left them, with their digests."""
    present = {path.name for path in folder.iterdir() if path.is_file() and not path.is_symlink()}
    listed = {n: sha for n, sha in (record.files if record else {}).items() if n not in but}
    return {n: sha for n, sha in listed.items() if n in present and file_digest(folder / n) == sha}


def _write_record(path: Path, record: RunRecord, files: dict[str, str]) -> None:
    listed = record.model_copy(update={"files": files})
    path.write_text(listed.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _record_in(folder: Path | None) -> RunRecord | None:
    try:
        return read_record(folder) if folder else None
    except ShoalError:
        return None


def _move(moves: list[tuple[Path, Path]]) -> None:
    """Rename each file, or put all back if one cannot be, as when another program holds it."""
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


def free_name(folder: Path, name: str) -> str:
    """An unused name under which to keep a file that is in the way: `report.kept-1.html`."""
    names = (Path(name).with_stem(f"{Path(name).stem}.kept-{n}").name for n in count(1))
    return next(free for free in names if not os.path.lexists(folder / free))

"""Move a run's files into the user's folder: all of them or none, and harming nothing else."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from shoal.analysis.archive import RECORD, RunRecord, read_record
from shoal.errors import ShoalError
from shoal.folders import cache_folder
from shoal.store import digest, file_digest

_DRAFT = ".shoal-draft-"


@dataclass(frozen=True)
class Published:
    """What happened to a folder."""

    folder: Path
    written: tuple[str, ...]
    removed: tuple[str, ...]
    """Shoal's own documents of an earlier analysis, which would have contradicted this one."""
    set_aside: dict[str, str]
    """The old and new names of files that were in the way and were not as Shoal left them."""

    def lines(self) -> list[str]:
        """The same in words."""
        return [
            f"Wrote {', '.join(self.written)} in {self.folder}",
            *(f"Removed {name}, which showed an earlier analysis" for name in self.removed),
            *(f"Kept your {old} as {new}" for old, new in self.set_aside.items()),
        ]


def publish(
    files: Sequence[Path], record: RunRecord, out: Path, placed: Sequence[Path] = ()
) -> Published:
    """Copy `files` to `out`, with a record of them and of the documents already `placed` there."""
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        with FileLock(cache_folder("locks") / f"{digest(str(out.resolve()))}.lock"):
            out.mkdir(parents=True, exist_ok=True)
            for abandoned in out.glob(f"{_DRAFT}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=out) as draft:
                copies = [Path(shutil.copyfile(file, Path(draft, file.name))) for file in files]
                return _swap(copies, record, out, placed)
    except OSError as error:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise ShoalError(
            f"Cannot write to {out}: {error.strerror}. Free some space, or choose another folder."
        ) from error


def _swap(copies: list[Path], record: RunRecord, out: Path, placed: Sequence[Path]) -> Published:
    try:
        earlier = read_record(out)
    except ShoalError:
        earlier = None
    present = {path.name: path for path in out.iterdir() if path.is_file()}
    recorded = earlier.files if earlier else {}
    ours = {n: sha for n, sha in recorded.items() if n in present and file_digest(out / n) == sha}
    fresh = {file.name: file_digest(file) for file in (*copies, *placed)}
    others = {name: sha for name, sha in ours.items() if name not in fresh}
    same = earlier is not None and earlier.analysis == record.analysis

    stamp = copies[0].with_name(RECORD)
    listed = record.model_copy(update={"files": fresh | (others if same else {})})
    stamp.write_text(listed.model_dump_json(indent=2) + "\n", encoding="utf-8")
    in_the_way = [f.name for f in copies if f.name not in ours] + ([] if earlier else [RECORD])
    aside = {name: _free_name(out, name) for name in in_the_way if os.path.lexists(out / name)}
    for file in (*copies, stamp):
        with file.open("r+b") as written:
            os.fsync(written.fileno())

    # All that is old leaves before anything new arrives, and the record is last out and first in.
    # So even a kill leaves files of one run only, under a record that owns them.
    removed = () if same else tuple(others)
    leaving = [*removed, *(file.name for file in (*copies, stamp) if file.name in present)]
    moves = [(out / old, out / name) for old, name in aside.items()]
    moves += [(out / n, stamp.with_name(f"earlier-{n}")) for n in leaving if n not in aside]
    moves += [(file, out / file.name) for file in (stamp, *copies)]
    # The moves need no space and next to no time, and an interrupt reaches only the main thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_move, moves).result()
    return Published(out, (*fresh, RECORD), removed, aside)


def _move(moves: list[tuple[Path, Path]]) -> None:
    """Rename each file, or put all back if one cannot be, as when another program holds it."""
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


def _free_name(folder: Path, name: str) -> str:
    names = (Path(name).with_stem(f"{Path(name).stem}.kept-{n}").name for n in count(1))
    return next(free for free in names if not os.path.lexists(folder / free))

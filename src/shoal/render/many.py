"""`--by`: a folder for each level, and an index of them all."""

import importlib
import math
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shoal import store, words
from shoal.analysis.archive import RECORD
from shoal.analysis.cache import Progress, cached_analysis, level_digest, prebuilt_key
from shoal.content.style import Style
from shoal.document.brand import read_brand
from shoal.document.report import prebuilt_of
from shoal.errors import ShoalError, WriteError, cannot_write
from shoal.folders import unwritable
from shoal.render.batch import Drawn, Template, render_batch
from shoal.render.project import PACKAGE
from shoal.render.toolchain import Quarto, find_quarto
from shoal.results.folder import FILES, check_folders, result_files
from shoal.results.index import Index, read_index, unedited, withdraw, write_index
from shoal.results.levels import FAILED, Entry, entry_of, failure, folder_name, level_spec
from shoal.results.publish import publish
from shoal.results.record import run_record
from shoal.spec import Spec
from shoal.workers import cores, workers

if TYPE_CHECKING:
    import pandas as pd

BATCH = 6
"""Levels for one start of Quarto. More would save little, and keep the first reports waiting."""


@dataclass(frozen=True)
class Plan:
    """What is to be written. With no `out`, the levels are only fitted."""

    spec: Spec
    out: Path | None
    formats: tuple[str, ...] = ()
    frame: "pd.DataFrame | None" = None
    template: Template | None = None
    """By default, the job's own document."""
    published: tuple[str, ...] = (*FILES, RECORD)
    private: Path | None = None
    """Where the records are kept, if they are not published."""
    page: bool = True
    """Whether to write `index.html`, which a site may have already."""

    @property
    def style(self) -> Style:
        """The style of the user's `_brand.yml`, or else Shoal's own."""
        root = self.template and self.template.root
        return read_brand(root).style if root else Style()


@dataclass(frozen=True)
class _Work:
    """What every worker needs."""

    plan: Plan
    template: Template
    quarto: Quarto | None
    earlier: dict[str, Entry]
    """The entries of the previous run's index, by folder name."""


@dataclass(frozen=True)
class _Level:
    """A level's progress. With `drawn` it still has to be rendered; without, it is finished."""

    entry: Entry
    notes: list[str] = field(default_factory=list)
    sha: str = ""
    drawn: Drawn | None = None
    reused: bool = False


def write_levels(plan: Plan, progress: Progress) -> tuple[Index, list[str]]:
    """Do every level that is not already done, and give the index and any lines to print.

    The index is written as each level is finished, so a run that is killed loses little. A full
    disk stops the run: to count it against a level would withdraw that level's earlier report.
    """
    from shoal.data.levels import find_levels

    spec, out = plan.spec, plan.out
    assert spec.by
    _check_folders(spec, out)
    progress(f"Finding the levels of {spec.by}")
    found = find_levels(spec, plan.frame)
    before = out and read_index(out)
    earlier = {entry.folder: entry for entry in before.levels} if before else {}
    quarto = find_quarto(progress) if plan.formats else None
    work = _Work(plan, plan.template or Template.shipped(spec), quarto, earlier)
    entries = {}
    for label in found.labels:
        waiting = Entry(level=label, folder=folder_name(label))
        entries[label] = earlier.get(waiting.folder, waiting).model_copy(update={"level": label})
    notes: list[str] = []

    def index() -> Index:
        unlabelled = None if spec.suppress else found.unlabelled
        return Index(by=spec.by or "", unlabelled=unlabelled, levels=list(entries.values()))

    finished: dict[str, Entry] = {}
    for level in _finish(work, found.labels, progress):
        entry = finished[level.entry.level] = entries[level.entry.level] = level.entry
        outcome = entry.verdict + " (unchanged)" * level.reused
        progress(f"Done {len(finished)} of {len(entries)}. {entry.level}: {outcome}")
        notes += [f"{entry.folder}: {note}" for note in level.notes]
        # Nothing is touched until some level is fitted, as the settings may be at fault.
        if out and any(each.verdict != FAILED for each in finished.values()):
            listed = {each.folder for each in entries.values() if each.verdict != FAILED}
            for folder in earlier.keys() - listed:
                withdraw(earlier.pop(folder), out)
            try:
                notes += write_index(index(), spec, out, plan.style, plan.page)
            except OSError as error:
                raise cannot_write(out, error) from error
    if all(entry.verdict == FAILED for entry in entries.values()):
        first = entries[found.labels[0]]
        raise ShoalError(f"No level of {spec.by} has a report. For {first.level}: {first.reason}")
    return index(), notes


def _check_folders(spec: Spec, out: Path | None) -> None:
    check_folders(spec.model_copy(update={"previous": None}), out)
    if spec.previous and not read_index(spec.previous):
        raise ShoalError(f"{spec.previous} has no index.json. Name a folder that --by wrote.")


def _finish(work: _Work, labels: Sequence[str], progress: Progress) -> Iterator[_Level]:
    """Yield each level as it is finished. A free core renders a batch, or else fits a level."""
    n = min(cores(), len(labels))
    drawing = ["shoal.document.prebuilt"] * bool(work.quarto)
    for module in ("shoal.analysis.run", "shoal.results.summary", *drawing):
        importlib.import_module(module)  # Once, for all the workers.
    left, drawn = list(labels), list[_Level]()
    running: set[Future[Any]] = set()
    with workers(work, n if n > 1 else 0) as submit:
        while left or drawn or running:
            if len(running) < n and drawn and (len(drawn) >= BATCH or not left):
                size = BATCH if left else min(math.ceil((len(drawn) + len(running)) / n), BATCH)
                batch, drawn = drawn[:size], drawn[size:]
                progress(f"Rendering {words.listing(level.entry.level for level in batch)}")
                running.add(submit(_render, batch))
            elif len(running) < n and left:
                progress(f"Working on {left[0]}")
                running.add(submit(_prepare, left.pop(0)))
            else:
                ended, running = wait(running, return_when=FIRST_COMPLETED)
                for level in (level for future in ended for level in _outcome(future)):
                    if level.drawn:
                        drawn.append(level)
                    else:
                        yield level


def _outcome(future: Future[Any]) -> list[_Level]:
    try:
        return list(future.result())
    except BrokenExecutor:
        raise ShoalError(
            "A worker was killed, perhaps for want of memory. Run the command again to resume."
        ) from None


def _prepare(work: _Work, label: str) -> list[_Level]:
    """Fit and draw one level, unless its folder or the cache has it already."""
    plan = work.plan
    spec = level_spec(plan.spec, label)
    try:
        sha = level_digest(spec, plan.frame)
        key = store.digest(prebuilt_key(spec, sha), work.template.key, plan.formats, plan.published)
        was = work.earlier.get(folder_name(label))
        if plan.out and was and was.key == key and unedited(was, plan.out) == was.files:
            return [_Level(was, reused=True)]
        analysis = cached_analysis(spec, plan.frame, data_sha256=sha)
        level = _Level(entry_of(analysis).model_copy(update={"key": key}), sha=sha)
        if not plan.out:
            return [level]
        result_files(spec, sha, analysis)
        # A site's folder is emptied before each render, so the documents are kept in the cache too.
        if (kept := store.existing("documents", key)) or not plan.formats:
            documents = [kept / f"report.{name}" for name in plan.formats] if kept else []
            return [_published(work, level, documents)]
        # With no project, look for a brand in the package: it has none, so the default applies.
        prebuilt = prebuilt_of(spec, sha, lambda: analysis, work.template.root or PACKAGE)
        return [replace(level, drawn=Drawn(spec, prebuilt))]
    except WriteError:
        raise
    except Exception as error:  # Whatever one level's data do, the others go on.
        return [_Level(failure(label, error))]


def _render(work: _Work, batch: list[_Level]) -> list[_Level]:
    """Render and publish. If Quarto stops, each level is tried alone, to find which stopped it."""
    assert work.quarto
    try:
        with store.scratch("projects") as folder:
            drawn = [level.drawn for level in batch if level.drawn]
            made = render_batch(work.quarto, work.template, drawn, work.plan.formats, Path(folder))
            for level, files in zip(batch, made, strict=True):
                store.entry("documents", level.entry.key, partial(_copy, files))
            return [_published(work, *each) for each in zip(batch, made, strict=True)]
    except WriteError:
        raise
    except OSError as error:
        raise unwritable(error) from error
    except ShoalError as error:
        if len(batch) == 1:
            return [_Level(failure(batch[0].entry.level, error))]
    return [done for level in batch for done in _render(work, [level])]


def _copy(files: list[Path], folder: Path) -> None:
    for file in files:
        shutil.copy(file, folder)


def _published(work: _Work, level: _Level, documents: list[Path]) -> _Level:
    plan, entry = work.plan, level.entry
    assert plan.out
    spec, folder = level_spec(plan.spec, entry.level), plan.out / entry.folder
    if folder.is_symlink() or folder.is_junction():
        raise ShoalError(f"Its folder, {entry.folder}, is a link to somewhere else. Move the link.")
    check_folders(spec, folder)
    done = publish(
        [*documents, *(f for f in result_files(spec, level.sha) if f.name in plan.published)],
        run_record(spec, level.sha, folder),
        folder,
        withheld=[name for name in (*FILES, RECORD) if name not in plan.published],
        private=plan.private and plan.private / entry.folder,
    )
    was = work.earlier.get(entry.folder)
    files = unedited(was, plan.out) if was else {}
    files |= {name: store.file_digest(folder / name) for name in done.written}
    return _Level(entry.model_copy(update={"files": files}), done.lines()[1:])

"""`shoal upgrade`: bring a project into step with the installed Shoal, and lose nothing."""

import re
import shutil
from itertools import count
from pathlib import Path

from shoal.document.outline import FRONT_MATTER
from shoal.document.report import PASSAGE
from shoal.document.templates import job
from shoal.errors import ShoalError, cannot_write
from shoal.render import project
from shoal.results.publish import drafting
from shoal.spec.quarto import document_spec, project_file

_KEPT = "_before-upgrade"


def upgrade_project(folder: Path) -> list[str]:
    """Renew the support files, and any document that names what Shoal no longer has.

    Each file that is replaced is kept in a folder that Quarto ignores. Gives the lines to print.
    """
    if not (project_file(folder) and (folder / project.SUPPORT).is_dir()):
        raise ShoalError(f"{folder} holds no project of Shoal's. Name the folder of one.")
    support = {
        name: contents
        for name, contents in project.support_files().items()
        if name.startswith(project.SUPPORT) and not _holds(folder / name, contents)
    }
    documents = {
        path.relative_to(folder).as_posix(): _renewed(path)
        for path in sorted(folder.rglob("*.qmd"))
        if not re.search(r"(^|/)[._]", path.relative_to(folder).as_posix()) and _outdated(path)
    }
    if not (files := support | documents):
        return [f"{folder} is up to date."]
    names = (_KEPT + f"-{n}" * (n > 1) for n in count(1))
    kept = next(folder / name for name in names if not (folder / name).exists())
    try:
        _replace(folder, files, kept)
    except OSError as error:
        raise cannot_write(folder, error) from error
    lines = [f"Renewed {project.SUPPORT}/."] * bool(support)
    lines += [
        f"Wrote {name} anew, under its own front matter. Copy any words or cells of yours into it "
        f"from {kept / name}."
        for name in documents
    ]
    return lines + [f"Every file that was replaced is in {kept}."] * kept.exists()


def _replace(folder: Path, files: dict[str, bytes], kept: Path) -> None:
    """Put `files` in the project, and a copy of each that they replace in `kept`.

    All that needs space is done first, so a full disk changes nothing. After a kill, every file is
    whole, old or new, and the next run replaces the rest.
    """
    with drafting(folder, ".shoal-upgrade-") as draft:
        new, old = draft / "new", draft / "old"
        project.write_new(new, files)
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (folder / name).exists():
                (old / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / name, old / name)
        if old.exists():
            old.rename(kept)
        for name in files:
            (new / name).replace(folder / name)


def _holds(path: Path, contents: bytes) -> bool:
    return path.is_file() and path.read_bytes() == contents


def _outdated(path: Path) -> bool:
    """Whether it is a report that shows a passage which Shoal no longer supplies."""
    text = path.read_text("utf-8", errors="replace")
    return bool(re.search(rf"""report\.show\([^)]*["']{PASSAGE}""", text))


def _renewed(path: Path) -> bytes:
    own = FRONT_MATTER.match(path.read_text("utf-8"))
    shipped = project.document(job(document_spec(path)))
    return (FRONT_MATTER.sub(lambda _: own[0], shipped, 1) if own else shipped).encode()

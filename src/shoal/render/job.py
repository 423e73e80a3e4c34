"""One Quarto process that renders one format in a project of its own."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from shoal import store
from shoal.document.templates import job
from shoal.errors import ShoalError, suggest
from shoal.folders import unwritable
from shoal.render import project
from shoal.render.toolchain import Quarto
from shoal.spec import Spec


class Format(NamedTuple):
    """What Quarto calls a format, and the profile that configures it."""

    target: str
    profile: str = ""


FORMATS = {"html": Format("html"), "pdf": Format("typst"), "docx": Format("docx", "docx")}
_STYLES = Path(".quarto", "project-cache")
"""Where Quarto keeps its parse of the theme, which takes two seconds and holds nothing of the data.
A job's project is new each time, so this is carried from one to the next."""


def formats(names: str) -> tuple[str, ...]:
    """The formats in a list such as `html,pdf`."""
    listed = tuple(dict.fromkeys(name.strip().lower() for name in names.split(",")))
    for name in listed:
        if name not in FORMATS:
            raise ShoalError(f"'{name}' is not a format. {suggest(name, FORMATS)}")
    return listed


def report_project(spec: Spec, folder: Path) -> Path:
    """Fill `folder` with a project of one report. The caller does the work of the hooks."""
    configuration = project.configuration()
    for key in ("pre-render", "post-render", "output-dir"):
        del configuration["project"][key]
    files = {
        "_quarto.yml": project.as_yaml(configuration | {"shoal": "_spec.yml"}),
        "_spec.yml": project.as_yaml(project.spec_block(spec)),
        "report.qmd": project.document(job(spec)).encode(),
    }
    project.write_new(folder, project.support_files() | files)
    return folder


class Job:
    """Starts at once. Leaving its `with` block stops whatever is still running."""

    def __init__(self, quarto: Quarto, name: str, folder: Path, *only: str) -> None:
        self.name, self._folder, self._log = name, folder, folder / "quarto.log"
        target, profile = FORMATS[name]
        settings = (file.read_text("utf-8") for file in sorted(folder.glob("_[bq]*.y*ml")))
        self._styles = store.digest(str(quarto.path), Path(quarto.path).stat().st_mtime, *settings)
        if name == "html" and (kept := store.existing("styles", self._styles)):
            shutil.copytree(kept / _STYLES.name, folder / _STYLES, dirs_exist_ok=True)
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [quarto.path, "render", *only, "--to", target],
                cwd=folder,
                env=quarto.environment | {"QUARTO_PROFILE": profile},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._process.poll() is None:
            import psutil

            top = psutil.Process(self._process.pid)
            for process in (top, *top.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._process.wait()

    def document(self, source: Path = Path("report.qmd")) -> Path:
        """Wait for the finished file."""
        status, document = self._process.wait(), self._folder / source.with_suffix(f".{self.name}")
        if status == 0 and document.is_file():
            if self.name == "html" and (styles := self._folder / _STYLES).is_dir():
                store.entry(
                    "styles", self._styles, lambda to: shutil.copytree(styles, to / styles.name)
                )
            return document
        log = re.sub(r"\x1b\[[\d;]*m", "", self._log.read_text("utf-8", errors="replace"))
        if "No space left on device" in log:
            raise unwritable("no space is left on its device")
        if ours := re.search(
            r"^(?:ERROR: )?ShoalError: (.*?)\s*(?:^WARN|^ERROR|\Z)", log, re.M | re.S
        ):
            raise ShoalError(ours[1])
        ending = "\n".join(log.strip().splitlines()[-40:])
        raise ShoalError(f"Quarto could not write report.{self.name}. It ended with:\n{ending}")

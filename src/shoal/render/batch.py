"""Render several levels of `by` in one Quarto run, since starting it costs as much as a render."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import yaml

from shoal import store
from shoal.document.report import LEVELS, Report
from shoal.document.templates import job
from shoal.document.weave import weave
from shoal.render import project
from shoal.render.job import Job
from shoal.render.toolchain import Quarto
from shoal.spec import Spec
from shoal.spec.quarto import project_file
from shoal.spec.settings import PATH_KEYS

_LARGEST = 5_000_000
"""A larger file of a project is taken to be data, and is not copied."""
_MADE = ("_site", "_output", "_freeze", "__pycache__", "node_modules")
"""Folders that a program fills, and that no document reads."""


class Drawn(NamedTuple):
    """A level whose figures, tables and values are in the folder `prebuilt`."""

    spec: Spec
    prebuilt: Path


@dataclass(frozen=True)
class Template:
    """The document that every level is written with, and the project around it."""

    text: str
    files: dict[str, bytes]
    configuration: dict[str, object]
    place: Path = Path()
    """The document's folder within the project."""
    root: Path | None = None
    """The user's project, which may have a brand."""

    @classmethod
    def shipped(cls, spec: Spec) -> "Template":
        """Shoal's own document for this kind of analysis."""
        return cls(project.document(job(spec)), project.support_files(), project.configuration())

    @classmethod
    def of(cls, document: Path, spec: Spec, outputs: Sequence[Path]) -> "Template":
        """The user's document and the files of its project, without the data and `outputs`."""
        root, settings = Path.cwd(), project_file(Path.cwd())
        assert settings
        skipped = {path.resolve() for key in PATH_KEYS if (path := getattr(spec, key))}
        skipped |= {path.resolve() for path in (*outputs, settings)}
        files = {}
        for folder, inside, names in root.walk():
            inside[:] = sorted(n for n in inside if _is_source(folder / n, skipped))
            for path in (folder / name for name in sorted(names)):
                page = path.suffix in (".qmd", ".md") and not path.name.startswith("_")
                if not page and _is_source(path, skipped) and path.is_file():
                    files[path.relative_to(root).as_posix()] = path.read_bytes()
        configuration = yaml.load(settings.read_bytes(), yaml.SafeLoader)
        return cls(document.read_text("utf-8"), files, configuration, document.parent, root)

    @cached_property
    def key(self) -> str:
        """A digest of the document, files and configuration. The spec is left out."""
        files = {name: sha256(contents).hexdigest() for name, contents in self.files.items()}
        return store.digest(self.text, files, repr(self.configuration | {"shoal": None}))


def _is_source(path: Path, skipped: set[Path]) -> bool:
    if path.name.startswith(".") or path.name in _MADE or path.resolve() in skipped:
        return False
    if path.is_dir():  # Not a Python environment, nor a folder of results.
        return not any((path / mark).exists() for mark in ("pyvenv.cfg", "groups.csv"))
    return path.exists() and path.stat().st_size <= _LARGEST and not path.name.endswith(".local")


def render_batch(
    quarto: Quarto, template: Template, levels: Sequence[Drawn], names: Sequence[str], work: Path
) -> list[list[Path]]:
    """Each level's documents, in the formats named, made in the empty folder `work`."""
    own = template.text != project.document(job(levels[0].spec))
    # Shoal's own document has no cell to run, and weaving it here saves starting Python for each.
    sources = [template.place / f"level-{n}.{'qmd' if own else 'md'}" for n in range(len(levels))]
    unwanted = {"project", "website", "book", "shoal", *([] if own else ["engines"])}
    configuration = {k: v for k, v in template.configuration.items() if k not in unwanted}
    configuration["project"] = {"render": [source.as_posix() for source in sources]}
    if not own:  # With no engine, name a scratch folder for `filters/html.lua` here.
        configuration["shoal-scratch"] = [".scratch"]
        (work / ".scratch").mkdir(parents=True)
    files = {"_quarto.yml": project.as_yaml(configuration)}
    for source, (spec, prebuilt) in zip(sources, levels, strict=True):
        text = template.text if own else weave(template.text, Report(prebuilt, spec)).markdown
        given = {"spec": project.spec_block(spec), "prebuilt": os.fsdecode(prebuilt)}
        files[source.as_posix()] = text.encode()
        files[f".{source.stem}.json"] = json.dumps(given).encode()
    project.write_new(work, template.files | files)
    outer = ("QUARTO_PROJECT_", "QUARTO_EXECUTE_")
    environment = {k: v for k, v in quarto.environment.items() if not k.startswith(outer)}
    quarto = replace(quarto, environment=environment | {LEVELS: str(work)})
    made: list[list[Path]] = [[] for _ in levels]
    for name in names:
        with Job(quarto, name, work) as running:
            for source, documents in zip(sources, made, strict=True):
                (folder := work / f".{source.stem}").mkdir(exist_ok=True)
                documents.append(running.document(source).rename(folder / f"report.{name}"))
    return made

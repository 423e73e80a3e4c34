"""The settings of a document in a Quarto project, from each source that Quarto merges.

Quarto's own merged metadata will not do: it turns a column named `008` into 8, and the scripts
that run before and after a render are not given it.
"""

import argparse
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from shoal.errors import ShoalError
from shoal.process import running_quarto
from shoal.spec.base import listed
from shoal.spec.load import Keys, overlay, parse_yaml, read_text, shoal_block, validated
from shoal.spec.settings import Spec

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\S.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_NOT_BLANK = re.compile(r"^[ \t]*(?!---)[^#\s]", re.MULTILINE)


class Source(NamedTuple):
    """Metadata, and the file that its paths are relative to."""

    keys: Keys
    path: Path


@dataclass(frozen=True)
class Metadata:
    """A document's sources of metadata. Each overrides those before it."""

    document: Path
    inherited: list[Source]
    """The project, its profiles and local settings, then each folder down to the document."""
    own: list[Source]
    """The front matter, and the files that it names."""
    command: list[Source]

    @property
    def sources(self) -> list[Source]:
        """All of them, in order."""
        return [*self.inherited, *self.own, *self.command]

    def get(self, *place: str) -> Any:
        """The value that wins at a place such as `project`, `type`; None if there is none."""
        found = [_at(source.keys, *place) for source in self.sources]
        return next((value for value in reversed(found) if value is not None), None)

    @property
    def spec(self) -> Spec:
        """The `shoal:` blocks as one. Front matter that names the data or a fit inherits none."""
        alone = {"data", "audit", "monitor"} & set(self._merged(self.own))
        keys = self._merged([*self.own, *self.command] if alone else self.sources)
        if not keys:
            name = self.document.name
            raise ShoalError(f"Neither {name} nor _quarto.yml has a `shoal:` block. Add one.")
        return validated(keys)

    @property
    def files(self) -> list[Path]:
        """The files that the settings are read from."""
        blocks = ((source.path.parent, source.keys.get("shoal")) for source in self.sources)
        named = [folder / block for folder, block in blocks if isinstance(block, str)]
        return [*(source.path for source in self.sources), *named]

    @property
    def outputs(self) -> set[str]:
        """The names that the document may be rendered to, with or without their suffixes."""
        blocks = [block for s in self.sources for block in (s.keys, *_formats(s))]
        names = {block["output-file"] for block in blocks if "output-file" in block}
        return {Path(name).name for name in names} | {self.document.stem}

    def _merged(self, sources: list[Source]) -> Keys:
        keys: Keys = {}
        for source in sources:
            if any("shoal" in block for block in _formats(source)):
                raise ShoalError(
                    f"{source.path.name} has `shoal:` under `format:`, but every format shows the "
                    "one analysis. Move it to the top level, or into a profile."
                )
            keys = overlay(keys, shoal_block(*source))
        return keys


def document_spec(document: Path | None = None) -> Spec:
    """The spec of a `.qmd`, by default the one that Quarto is executing."""
    return metadata(document or executing()).spec


def metadata(document: Path) -> Metadata:
    """The sources of a `.qmd`, under the active profiles."""
    document = document.absolute()
    front = _FRONT_MATTER.match(read_text(document)) if document.is_file() else None
    own = [_source("\n" + front[1], document)] if front else []
    inherited, command = list(_inherited(document)), _command_line(document)
    return Metadata(document, inherited, _with_included(own), command)


def project_file(folder: Path) -> Path | None:
    """The file that makes a folder a Quarto project."""
    return next((source for source in _spellings(folder, "_quarto.{}") if source.is_file()), None)


def executing() -> Path:
    """The document that Quarto is executing."""
    if info := os.environ.get("QUARTO_EXECUTE_INFO"):
        return Path(json.loads(Path(info).read_text(encoding="utf-8"))["document-path"])
    return Path("report.qmd")


def _inherited(document: Path) -> Iterator[Source]:
    root = next(filter(project_file, document.parents), None)
    if root is None:
        return
    yield from _with_included(_read(root, "_quarto.{}"))
    # Quarto sets this variable for default profiles too. Where two disagree it takes the first.
    profiles = reversed(re.findall(r"[^ ,]+", os.environ.get("QUARTO_PROFILE", "")))
    names = [*(f"_quarto-{name}.{{}}" for name in profiles), "_quarto.{}.local"]
    yield from _with_included([source for name in names for source in _read(root, name)])
    below = [folder for folder in reversed(document.parents) if root in folder.parents] or [root]
    yield from _with_included([s for folder in below for s in _read(folder, "_metadata.{}")])


def _spellings(folder: Path, name: str) -> list[Path]:
    return [folder / name.replace("{}", suffix) for suffix in ("yml", "yaml")]


def _read(folder: Path, name: str) -> list[Source]:
    """The file with `yml` in its name, or else the one with `yaml`, or none."""
    return [_file(path) for path in _spellings(folder, name) if path.is_file()][:1]


def _with_included(sources: list[Source]) -> list[Source]:
    """The sources, followed by the files that they name under `metadata-files`."""
    included = [
        source.path.parent / name
        for source in sources
        for key in ("metadata-file", "metadata-files")
        for name in listed(source.keys.get(key, ()))
    ]
    return sources + [_file(path) for path in included if path.is_file()]


@cache
def _options() -> tuple[argparse.Namespace, list[str], Path]:
    """Those of the running Quarto's options that matter here, its other words, and its folder."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--metadata-file", action="append", default=[])
    parser.add_argument("-M", "--metadata", action="append", default=[])
    parser.add_argument("-o", "--output")
    quarto = running_quarto()
    words, folder = (quarto.arguments, quarto.folder) if quarto else ([], Path())
    return *parser.parse_known_args(words), folder


def _command_line(document: Path) -> list[Source]:
    """The sources given by the running Quarto's `--metadata-file`, `-M` and `--output`."""
    options, others, folder = _options()
    renamed = options.output and document.resolve() in [(folder / w).resolve() for w in others]
    files = [folder / name for name in options.metadata_file]
    pairs = [re.split("[:=]", pair, maxsplit=1) for pair in options.metadata]
    given = [f"{p[0]}: {p[1]}" for p in pairs if len(p) == 2 and p[0].startswith("shoal")]
    place = folder / "the command line"
    return [
        *(_file(path) for path in files if path.is_file()),
        *(_source(text, place) for text in given),
        *([Source({"output-file": options.output}, place)] if renamed else []),
    ]


def _file(path: Path) -> Source:
    return _source(read_text(path), path)


def _source(text: str, path: Path) -> Source:
    return Source(parse_yaml(text, path.name) if _NOT_BLANK.search(text) else {}, path)


def _formats(source: Source) -> list[Keys]:
    formats = source.keys.get("format")
    blocks = formats.values() if isinstance(formats, dict) else ()
    return [block for block in blocks if isinstance(block, dict)]


def _at(keys: Any, *place: str) -> Any:
    for step in place:
        keys = keys.get(step) if isinstance(keys, dict) else None
    return keys

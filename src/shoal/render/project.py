"""The files of a Quarto project, made from those that Shoal ships."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from shoal.document import templates
from shoal.spec import Spec
from shoal.spec.settings import CLAIM_COUNT, PATH_KEYS
from shoal.spec.stored import with_inherited

PACKAGE = Path(__file__).parents[1]
SUPPORT = "_shoal"
_SUPPORT_SOURCES = ("document/assets", "render/hooks")


def template(name: str) -> str:
    """A file from the top of the checkout, with its paths pointing into `_shoal/`."""
    return _relocated(templates.top_file(name))


def document(name: str) -> str:
    """One of Shoal's documents with its sections included, and paths pointing into `_shoal/`."""
    return _relocated(templates.document(name))


def _relocated(text: str) -> str:
    for source in _SUPPORT_SOURCES:
        text = text.replace(f"src/shoal/{source}", SUPPORT)
    return text


def support_files() -> dict[str, bytes]:
    """What every project needs besides its documents and `_quarto.yml`."""
    files = {"_quarto-docx.yml": template("_quarto-docx.yml").encode()}
    for folder in (PACKAGE / source for source in _SUPPORT_SOURCES):
        for file in folder.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                files[f"{SUPPORT}/{file.relative_to(folder).as_posix()}"] = file.read_bytes()
    return files


def configuration() -> dict[str, Any]:
    """The contents of `_quarto.yml`, without a spec."""
    return {k: v for k, v in yaml.safe_load(template("_quarto.yml")).items() if k != "shoal"}


def spec_block(spec: Spec) -> dict[str, Any]:
    """The keys that were given, with the data and the columns first."""
    given = spec.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if spec.claims and spec.count == CLAIM_COUNT:
        del given["count"]
    if spec.monitor:
        # Keys inherited from the stored model are left out, so the project follows a refit of it.
        stored = with_inherited({"claims": True}, spec.monitor)
        own = ["count"] if "key" in stored and not spec.claims else []
        given = {k: v for k, v in given.items() if k in own or v != stored.get(k)}
    first = (*PATH_KEYS, "key", "group", *spec.roles)
    return {key: given[key] for key in first if key in given} | given


def as_yaml(keys: dict[str, Any]) -> bytes:
    """Keys as YAML, in their own order."""
    # PyYAML writes U+0085 in a form that it reads back as a space, unless it escapes it.
    readable = "\\x85" not in repr(keys)
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=readable, encoding="utf-8")


def write_new(folder: Path, files: dict[str, bytes]) -> None:
    """Write those of the files that are not there already: all of them, or none."""
    with ExitStack() as undo:
        for name, contents in files.items():
            if not (path := folder / name).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    undo.callback(path.unlink)
                    file.write(contents)
        undo.pop_all()

"""`shoal init`: a project of the user's own, which can hold several reports."""

import os
import re
from pathlib import Path

from shoal.analysis.cache import cached_analysis, data_digest
from shoal.analysis.provenance import place_digests
from shoal.document.templates import job
from shoal.errors import ShoalError, cannot_write
from shoal.render import project
from shoal.results.folder import check_folders
from shoal.spec import Spec
from shoal.spec.quarto import project_file
from shoal.spec.settings import PATH_KEYS

_IGNORED = b"/.quarto/\n/_output/\n/_site/\n**/*.quarto_ipynb\n"
_SITE = b"""\
# `quarto render --profile site` builds every report into one site in _site/.
project:
  type: website
  output-dir: _site
  render: [index.md]
website:
  title: Reports
  search: false
# A site is public. Other result files can hold single rows, and are published only if listed here.
shoal-publish: [groups.csv]
"""
_INDEX = b"""\
---
title: Reports
listing:
  contents: "*.qmd"
  type: table
  # A report's title is known only once it is rendered, so the list gives the files' names.
  fields: [filename, file-modified]
  field-links: [filename]
  field-display-names: {filename: Report}
  sort: filename
---
"""


def init_project(folder: Path, spec: Spec, name: str = "report") -> Path:
    """Make a project in `folder`, or add a report to the one there. No file is overwritten."""
    if not re.fullmatch(r"[^\W_][\w-]*", name) or name == "index":
        raise ShoalError(f"'{name}' cannot name a report. Use a word such as frequency.")
    check_folders(spec.model_copy(update={"previous": None}) if spec.many else spec, folder)
    document, settings = folder / f"{name}.qmd", folder / f"{name}.yml"
    adding = project_file(folder) is not None
    for path in (document, settings) if adding else (document,):
        if os.path.lexists(path):
            raise ShoalError(f"{path} exists already. To add a report, name it with --name.")
    if adding and not (folder / project.SUPPORT).is_dir():
        raise ShoalError(f"{folder} holds a Quarto project that is not Shoal's. Choose another.")
    _check_input(spec)

    block = project.spec_block(spec)
    for key in block.keys() & PATH_KEYS:
        block[key] = _path_from(folder, getattr(spec, key))
    text = project.document(job(spec))
    if adding:
        files = {settings.name: project.as_yaml(block)}
        text = text.replace("---\n", f"---\nshoal: {settings.name}\n", 1)
    else:
        configuration = project.configuration()
        configuration["project"]["render"] = ["*.qmd"]
        files = {"_quarto.yml": project.as_yaml(configuration | {"shoal": block})}
        files |= {"_quarto-site.yml": _SITE, "index.md": _INDEX, ".gitignore": _IGNORED}
        if spec.many and name == "report":  # The index of its levels is the site's front page.
            del files["index.md"]
            files["_quarto-site.yml"] = _SITE.replace(b"  render: [index.md]\n", b"")
    try:
        project.write_new(folder, project.support_files() | files | {document.name: text.encode()})
    except OSError as error:
        raise cannot_write(folder, error) from error
    return document


def _check_input(spec: Spec) -> None:
    """Read every file now, so that bad input is refused before any project is made."""
    from shoal.analysis.observations import headline_observations
    from shoal.analysis.places import places_of
    from shoal.data.levels import find_levels
    from shoal.data.load import load

    data_digest(spec)
    place_digests(spec)
    if spec.audit or spec.monitor:
        cached_analysis(spec)
    elif spec.many:
        find_levels(spec)
    else:
        dataset = load(spec)
        if spec.place_files or spec.coordinates:
            places_of(spec, dataset, headline_observations(spec, dataset))


def _path_from(folder: Path, path: Path) -> str:
    """A relative path, unless the two are on different drives of Windows."""
    folder, path = folder.resolve(), path.parent.resolve() / path.name
    same_drive = path.drive.lower() == folder.drive.lower()
    return (path.relative_to(folder, walk_up=True) if same_drive else path).as_posix()

"""Small analyses, and their documents as plain text."""

import io
import re
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from shoal.analysis.run import run
from shoal.data.load import load
from shoal.document import Report, floats, prebuilt, templates
from shoal.document.brand import read_brand
from shoal.document.catalogue import Catalogue
from shoal.document.weave import weave
from shoal.spec import Spec


def catalogue(table, **settings) -> Catalogue:
    """An unchecked analysis of a frame, or of CSV text."""
    frame = pd.read_csv(io.StringIO(table)) if isinstance(table, str) else table
    spec = Spec(**{"validation": "none"} | settings)
    return Catalogue(run(spec, load(spec, frame)))


@cache
def undrawn(made: Catalogue) -> Report:
    """A report with every value and caption, and no picture."""
    with (
        tempfile.TemporaryDirectory() as name,
        patch.object(prebuilt, "Catalogue", lambda *_: made),
        patch.object(prebuilt, "cores", lambda: 1),
        patch.object(floats, "_figure_record", lambda *_: {}),
        patch.object(floats, "table_record", lambda _: {}),
    ):
        every = " ".join(f'"{item}"' for item in made.entries)
        prebuilt.write_prebuilt(made.analysis, read_brand(Path(name)), Path(name), every)
        return Report(Path(name), made.analysis.spec, made.analysis)


def woven(made: Catalogue, job: str = "article") -> str:
    """One of the documents, as the Markdown that Pandoc is given."""
    return weave(templates.document(job), undrawn(made)).markdown.partition("\n---\n")[2]


def plain(markdown: str) -> str:
    """The words, on one line. A reference stays as it is written."""
    text = re.sub(r"(?m)^:::.*|\[…\]\{.*|\{#.*\}$|^#+ |^- |\*\*", "", markdown)
    text = re.sub(r"(?<!\\)\[|(?<!\\)\]\{[^}]*\}|(?<!\\)\$", "", text)
    return " ".join(re.sub(r"\\([^\w\s])", r"\1", text).split())


def said(made: Catalogue, name: str) -> str:
    """The words of a section of the article; none if it dropped out."""
    assert f"sec-{name}" in templates.section_names()
    found = re.search(rf"(?ms)^(#+) [^\n]*\{{#sec-{name}[ }}].*?\n(.*)", woven(made))
    return plain(re.split(rf"(?m)^#{{1,{len(found[1])}}} ", found[2])[0]) if found else ""


def audited(result) -> str:
    """The words of an audit's whole document."""
    return plain(woven(Catalogue(result.analysis), "audit"))


def numbers(text: str) -> list[float]:
    found = re.findall(r"−?\d[\d,]*(?:\.\d+)?", text)
    return [float(number.replace(",", "").replace("−", "-")) for number in found]

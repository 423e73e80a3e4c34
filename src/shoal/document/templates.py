"""The documents that Shoal ships: one for each job, made from shared sections."""

import re
from pathlib import Path

from shoal.spec import Spec

PACKAGE = Path(__file__).parents[1]
SECTIONS = PACKAGE / "document" / "sections"
_INCLUDE = re.compile(r"^\{\{< include (\S+?)(?:#([\w-]+))? >\}\}\n", re.MULTILINE)


def top_file(name: str) -> str:
    """A file from the top of the checkout, or the wheel's copy of it."""
    shipped = PACKAGE / "render" / "template"
    return ((shipped if shipped.is_dir() else PACKAGE.parents[1]) / name).read_text("utf-8")


def job(spec: Spec) -> str:
    """The name of the document that suits what is estimated, unless the settings name one."""
    if spec.audit or spec.monitor:
        return spec.result_kind
    if spec.document or spec.catastrophe:
        return spec.document or "catastrophe"
    if spec.bounded:
        return "losses"
    priced = spec.kind in ("severity", "pure-premium") or spec.exposure or spec.expected
    crossed = len(spec.group) > 1 and not spec.nested
    return "rating" if priced or crossed or spec.base or spec.cap else "article"


def document(name: str) -> str:
    """A document's full source: the article, or its opening and then a file of `sections/`."""
    article = top_file("report.qmd")
    if name == "article":
        return _flattened(article)
    opening = article[: article.index("\n# ") + 1]
    return _flattened(opening + (SECTIONS / f"{name}.qmd").read_text("utf-8"))


def section_names() -> set[str]:
    """The id of every section of any of the documents."""
    texts = [top_file("report.qmd"), *(f.read_text("utf-8") for f in SECTIONS.glob("*.qmd"))]
    return set(re.findall(r"\{#(sec-[\w-]+)", "".join(texts)))


def _flattened(text: str) -> str:
    """The text with its includes expanded. `file#id` includes only the section with that id."""

    def included(found: re.Match[str]) -> str:
        name, id_ = Path(found[1]).name, found[2]
        text = top_file(name) if name == "report.qmd" else (SECTIONS / name).read_text("utf-8")
        if id_:
            heading = re.search(rf"^(#+) .*\{{#{id_}[ }}].*\n", text, re.MULTILINE)
            assert heading, id_
            text = re.split(rf"(?m)^#{{1,{len(heading[1])}}} ", text[heading.end() :])[0]
        return _flattened(text.strip() + "\n")

    return _INCLUDE.sub(included, text)

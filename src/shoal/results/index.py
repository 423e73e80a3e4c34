"""`index.html` and `index.json`: every level's verdict and headline figures, worst first."""

import os
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from types import SimpleNamespace
from typing import Any, cast

from pydantic import BaseModel

from shoal import words
from shoal.content.context import Context
from shoal.content.style import Style
from shoal.results.levels import FAILED, WORST_FIRST, Entry, public, worst_first
from shoal.results.publish import drafting, free_name
from shoal.spec import Spec
from shoal.store import file_digest
from shoal.topics.league.helpers import reference_name

PAGE, LIST = "index.html", "index.json"
_TEMPLATE = Path(__file__).with_name("index.html")
_MARK = b'<meta name="generator" content="Shoal">'
"""Tells an index page that Shoal wrote from a file of the user's."""
_DOCUMENTS = {"report.html": "Web page", "report.pdf": "PDF", "report.docx": "Word"}
_VERDICTS = {"fail": "failed", "review": "to review", "pass": "passed"}


class Index(BaseModel, frozen=True):
    """The contents of `index.json`."""

    format_version: int = 1
    by: str
    unlabelled: int | None
    """The rows that have no level. Not given under `suppress`."""
    levels: list[Entry]


def read_index(out: Path) -> Index | None:
    """The index of an earlier run, if there is one."""
    with suppress(OSError, ValueError):
        return Index.model_validate_json((out / LIST).read_bytes())
    return None


def unedited(entry: Entry, out: Path) -> dict[str, str]:
    """Those of a level's files that have not changed since Shoal wrote them."""
    folder = out / entry.folder
    present = {n: sha for n, sha in entry.files.items() if (folder / n).is_file()}
    linked = folder.is_symlink()
    return {n: sha for n, sha in present.items() if not linked and file_digest(folder / n) == sha}


def withdraw(entry: Entry, out: Path) -> None:
    """Remove the files of a level that no longer has a report, and nothing of the user's."""
    for name in unedited(entry, out):
        (out / entry.folder / name).unlink()
    with suppress(OSError):
        (out / entry.folder).rmdir()


def write_index(index: Index, spec: Spec, out: Path, style: Style, page: bool = True) -> list[str]:
    """Write the files, and say what became of any of the user's that were in the way."""
    levels = [public(entry, spec) for entry in worst_first(index.levels)]
    listed = index.model_copy(update={"levels": levels}).model_dump_json(indent=2) + "\n"
    files = {LIST: listed} | ({PAGE: index_page(index, spec, style)} if page else {})
    kept = []
    for name, text in files.items():
        path = out / name
        ours = path.is_file() and (read_index(out) if name == LIST else _MARK in path.read_bytes())
        if os.path.lexists(path) and not ours:
            kept.append(f"Kept your {name} as {path.rename(out / free_name(out, name)).name}")
        with drafting(out, ".shoal-index-") as draft:
            (draft / name).write_text(text, "utf-8")
            (draft / name).replace(path)
    return kept


def tally(index: Index) -> str:
    """`12 levels of Region: 1 not fitted, 2 to review and 9 passed.`"""
    verdicts = [entry.verdict for entry in index.levels]
    counts = [f"{n:,} {_VERDICTS.get(v, v)}" for v in WORST_FIRST if (n := verdicts.count(v))]
    said = f"{words.capital(words.count(len(verdicts), 'level'))} of {index.by}: "
    said += f"{words.listing(counts)}."
    if rows := index.unlabelled:
        have = words.agree(rows, "has no label, and is", "have no label, and are")
        said += f" {words.capital(words.count(rows, 'row'))} {have} in no report."
    return said


def wording(spec: Spec) -> Context:
    """A `Context` with only the settings, which is enough to name the quantity and its units."""
    return Context(cast(Any, SimpleNamespace(spec=spec)), rates=True)


def headline(entry: Entry, spec: Spec) -> str:
    """`0.082 (0.075 to 0.090)`, per `per` units."""
    if entry.estimate is None or entry.lower is None or entry.upper is None:
        return "withheld" if entry.verdict in _VERDICTS and spec.suppress else ""
    per = wording(spec).per
    lower, upper = entry.lower * per, entry.upper * per
    centre = words.number(entry.estimate * per, words.interval_error(lower, upper))
    return f"{centre} ({words.interval(lower, upper)})"


def index_page(index: Index, spec: Spec, style: Style, prefix: str = "") -> str:
    """The HTML of the index. `prefix` is the path from the page to the levels' folders."""
    c = wording(spec)
    headings = [words.capital(c.nouns.rows), words.capital(c.nouns.groups), c.axis(), "Above"]
    figures = "".join(f'<th class="n" scope="col">{escape(h)}</th>' for h in [*headings, "Below"])
    whose = "its own" if spec.benchmark is None else "the"
    notes = (
        f"Each figure is for the level as a whole, with its 95% interval. “Above” and “Below” "
        f"count those that the report can tell from {whose} "
        f"{reference_name(c)}. A verdict is on the model, and not on the level’s performance. Each "
        "level is fitted alone, so the figures are not pooled across levels or put at a common mix."
    )
    notes += " Only convergence was checked." * (spec.validation == "none")
    if spec.suppress:
        notes += f" Whatever rests on fewer than {spec.suppress:,} people or events is withheld."
    texts = {
        "title": spec.title or f"{words.capital(c.quantity)}: a report for each {index.by}",
        "tally": tally(index),
        "by": index.by,
        "notes": notes,
    }
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        {name: value for name, value in vars(style).items() if str(value).startswith("#")},
        **{name: escape(text) for name, text in texts.items()},
        figures=figures,
        rows="\n".join(_row(public(e, spec), spec, prefix) for e in worst_first(index.levels)),
    )


def _row(entry: Entry, spec: Spec, prefix: str) -> str:
    def link(name: str, text: str) -> str:
        return f'<a href="{escape(prefix)}{entry.folder}/{name}">{escape(text)}</a>'

    label, tone = escape(entry.level), "fail" if entry.verdict == FAILED else entry.verdict
    verdict = f'<td class="verdict {tone}">{words.capital(entry.verdict)}</td>'
    if entry.verdict not in _VERDICTS:
        reason = f'<td class="reason" colspan="7">{escape(entry.reason)}</td>'
        return f'<tr><th scope="row">{label}</th>{verdict}{reason}</tr>'
    names = _DOCUMENTS | {"groups.csv": "CSV", "results.xlsx": "Excel"}
    files = [name for name in names if name in entry.files]
    label = link(files[0], entry.level) if files else label
    counts = [words.integer(n) for n in (entry.rows, entry.groups, entry.above, entry.below)]
    cells = [*counts[:2], headline(entry, spec), *counts[2:]]
    return (
        f'<tr><th scope="row">{label}</th>{verdict}<td>{escape(", ".join(entry.doubts))}</td>'
        + "".join(f'<td class="n">{cell}</td>' for cell in cells)
        + f"<td>{' · '.join(link(name, names[name]) for name in files[1:])}</td></tr>"
    )


def index_lines(index: Index, spec: Spec) -> list[str]:
    """The index for a terminal, with every reason in full."""
    from shoal.results.text import aligned

    entries = worst_first(index.levels)
    columns = [
        (index.by, [words.shorten(entry.level, 40) for entry in entries]),
        ("Verdict", [entry.verdict for entry in entries]),
        (wording(spec).axis(), [headline(entry, spec) for entry in entries]),
    ]
    reasons = [f"{entry.level}: {entry.reason}" for entry in entries if entry.reason]
    return [*aligned(columns), "", tally(index), *"\n".join(reasons).splitlines()]

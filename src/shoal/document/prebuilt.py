"""Work out a document's values, and draw its figures and tables, on every core, into one folder."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Imported here, once for all the workers.
import great_tables  # noqa: F401
import matplotlib.pyplot  # noqa: F401
import numpy as np

from shoal.content import Context
from shoal.content.markup import to_plain
from shoal.content.registry import topics
from shoal.content.topics import Topic
from shoal.document import templates
from shoal.document.brand import Brand
from shoal.document.catalogue import Catalogue
from shoal.document.floats import dumps, store_item
from shoal.document.fonts import users_words
from shoal.document.passages import inline, passage_markdown
from shoal.document.values import Stored
from shoal.explore.rows import rows_of
from shoal.topics.title import subtitle, title
from shoal.workers import cores, workers

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

_APOSTROPHE = re.compile(r"(?<=[a-z])\\\\'(?=s\b)|(?<=s)\\\\'(?= )")
"""An escaped possessive apostrophe in JSON. It is curled unless a user's label has one."""


def write_prebuilt(
    analysis: "Analysis", brand: Brand, folder: Path, source: str | None = None
) -> None:
    """Fill `folder` with `prebuilt.json`, and the files of the figures and tables in `source`.

    By default that is the job's own document. Any other that a cell asks for is drawn then.
    """
    catalogue = Catalogue(analysis, brand.style)
    c, typefaces = catalogue.context, catalogue.typefaces
    if source is None:
        source = templates.document(templates.job(c.spec))
        sections = re.split(r"(?m)^(?=# )", source)
        source = "".join(
            s for s in sections if not c.spec.brief or ".brief" in s.partition("\n")[0]
        )
    items: dict[str, list[str]] = {}
    for id_, (name, _) in catalogue.slots.items():
        items.setdefault(name, []).append(id_)
    named = set(re.findall(r'"((?:fig|tbl)-[\w-]+)"', source))
    named |= {f"fig-{name}" for name in re.findall(r'figure\("([\w-]+)', source)}
    named |= {f"tbl-{name}" for name in re.findall(r'table\("([\w-]+)', source)}
    floats = sorted(id_ for name in named - set(c.spec.omit) for id_ in items.get(name, ()))
    # Several figures and the workbook want the sorted rows, so sort them before the workers fork.
    for part in (part for part in analysis.parts if part.fits and not c.spec.suppress):
        _ = rows_of(part.requested).strata
    with workers(catalogue, cores() if cores() > 1 else 0) as submit:
        jobs = {name: submit(_make, folder, name) for name in [*floats, *topics()]}
        made = {name: job.result() for name, job in jobs.items()}
    prebuilt = dumps(
        {
            "items": items,
            "parts": len(analysis.parts),
            "floats": {id_: made[id_] for id_ in floats},
            "topics": {name: made[name] for name in topics()},
            "notice": typefaces.notice,
        }
    )
    if not any("'" in text for text in users_words(c)):
        prebuilt = _APOSTROPHE.sub("’", prebuilt)
    if brand.logo:
        shutil.copy(brand.logo, folder / f"logo{brand.logo.suffix}")
    front = {
        "title": title(c),
        "subtitle": subtitle(c),
        "author": c.spec.author or "",
        "brief": c.spec.brief,
        "style": {k: v for k, v in vars(brand.style).items() if isinstance(v, str)}
        | {"printed": typefaces.filed},
        "logo": f"logo{brand.logo.suffix}" if brand.logo else "",
        "missing": typefaces.missing,
        "notice": typefaces.notice,
    }
    (folder / "prebuilt.json").write_text(prebuilt, "utf-8")
    (folder / "front.json").write_text(dumps(front), "utf-8")


def _make(catalogue: Catalogue, folder: Path, name: str) -> Any:
    if name in topics():
        return _topic(topics()[name], catalogue.context)
    return store_item(catalogue, name, folder)


def _topic(topic: type[Topic], c: Context) -> dict[str, Any]:
    """A topic's values for the whole analysis, and for each part where it has two."""

    def stored(index: int | None) -> dict[str, Stored] | None:
        values = topic(replace(c, index=index, rates=topic.rates)).worked_out()
        return None if values is None else {name: _stored(v) for name, v in values.items()}

    split = topic.per_part and len(c.analysis.parts) > 1
    return {
        "names": list(topic.methods()),
        "whole": stored(None) if topic.whole or not split else None,
        "parts": [stored(0), stored(1)] if split else [],
    }


def _stored(value: Any) -> Stored:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        return {"text": to_plain(value), "markdown": inline(value)} if value.strip() else None
    text = " ".join(passage_markdown(value, to_plain))
    return {"text": text, "blocks": passage_markdown(value, inline)} if text else None

"""Make everything that a document can show, on every core, into one folder."""

import gc
import inspect
import json
import multiprocessing
import os
import re
import shutil
import sys
import textwrap
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Imported here so that it loads while the analysis is still running, and once for all workers.
import great_tables  # noqa: F401
import matplotlib.pyplot as plt
from plotnine import ggplot

from shoal.content import Figure, Table
from shoal.content.context import PARTS
from shoal.content.items import LONG, WIDTH
from shoal.content.markup import to_markdown, to_plain
from shoal.document.brand import Brand
from shoal.document.catalogue import Catalogue
from shoal.document.drawing import DPI, draw, grid, indexed
from shoal.document.fonts import users_words
from shoal.document.passages import passage_markdown
from shoal.document.tabulation import table_record
from shoal.prose.title import subtitle, title

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

_WORKERS = 6
_APOSTROPHE = re.compile(r"(?<=[a-z])\\'(?=s\b)|(?<=s)\\'(?= )")
"""Curled to match the report's own prose, unless it could be part of a label."""
_job: "partial[list[str]]"


def write_edition(analysis: "Analysis", brand: Brand, folder: Path) -> None:
    """Fill `folder` with pictures, tables and `edition.json`, which holds the Markdown."""
    catalogue = Catalogue(analysis, brand.style)
    c, typefaces = catalogue.context, catalogue.typefaces
    wanted = [id_ for id_, (name, _) in catalogue.slots.items() if name not in c.spec.omit]
    written = _in_parallel(partial(_write, catalogue, folder), sorted(wanted))
    if not any("'" in text for text in users_words(c)):
        written = {id_: [_APOSTROPHE.sub("’", b) for b in own] for id_, own in written.items()}
    items: dict[str, list[list[str]]] = {}
    for id_, (name, _) in catalogue.slots.items():
        items.setdefault(name, []).append(written.get(id_, []))
    if brand.logo:
        shutil.copy(brand.logo, folder / f"logo{brand.logo.suffix}")
    everything = "\n".join(block for blocks in written.values() for block in blocks)
    nouns = vars(c.nouns) | {"quantity": c.quantity}
    edition = {
        "items": items,
        "notice": typefaces.notice,
        "parts": [part.capitalize() for part in PARTS],
        "nouns": {key: to_markdown(noun) for key, noun in nouns.items()},
    }
    front = {
        "title": title(c),
        "subtitle": subtitle(c),
        "author": c.spec.author or "",
        "omit": c.spec.omit,
        "names": list(items),
        "cited": sorted(set(re.findall(r"(?<!\\)@(sec-[a-z0-9-]+)", everything))),
        "style": {k: v for k, v in vars(brand.style).items() if isinstance(v, str)}
        | {"printed": typefaces.filed},
        "logo": f"logo{brand.logo.suffix}" if brand.logo else "",
        "missing": typefaces.missing,
        "notice": typefaces.notice,
    }
    _save(folder / "edition.json", edition)
    _save(folder / "front.json", front)


def _in_parallel(job: "partial[list[str]]", ids: list[str]) -> dict[str, list[str]]:
    """Forked workers inherit the analysis and the libraries; only Linux forks safely."""
    global _job
    workers = min(len(os.sched_getaffinity(0)), _WORKERS) if sys.platform == "linux" else 1
    if workers == 1:
        return {id_: job(id_) for id_ in ids}
    _job = job
    fork = multiprocessing.get_context("fork")
    with warnings.catch_warnings(), ProcessPoolExecutor(workers, fork, _start) as pool:
        warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
        return dict(zip(ids, pool.map(_run, ids), strict=True))


def _start() -> None:
    """A worker draws off screen, and ends with its parent, however that ends."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        assert parent is not None
        parent.join()
        os._exit(1)

    plt.switch_backend("agg")
    # The libraries' own objects need not be searched for garbage.
    gc.freeze()
    threading.Thread(target=watch, daemon=True).start()


def _run(id_: str) -> list[str]:
    return _job(id_)


def _write(catalogue: Catalogue, folder: Path, id_: str) -> list[str]:
    """One item's Markdown, once any files that it needs are in the folder."""
    name, context = catalogue.slots[id_]

    def resolve(target: str) -> str:
        own = f"{target}-{context.kind}"
        return own if context.index is not None and own in catalogue.slots else target

    inline = partial(to_markdown, resolve=resolve)
    item = catalogue.item(id_)
    if isinstance(item, Table):
        record = table_record(item)
        if record["export"]:
            # As text, which the filter passes on unread; a label cannot then end its script.
            record["export"] = _dumps(record["export"]).replace("<", "\\u003c")
    elif isinstance(item, Figure):
        record = _figure_record(item, folder, id_)
        record["source"] = textwrap.dedent(inspect.getsource(catalogue.entries[name].build))
    else:
        return passage_markdown(item, inline)
    _save(folder / f"{id_}.json", record)
    caption = inline(catalogue.caption(id_, item))
    numbered = f"::: {{#{id_}}}\n[…]{{.shoal-slot name={id_}}}\n\n{caption}\n:::"
    if record.get("landscape"):
        numbered = f"::: shoal-wide\n{numbered}\n:::"
    if record.get("rows", 0) > LONG:
        numbered = f"::: {{.shoal-long data-table={id_}}}\n{numbered}\n:::"
    return [numbered]


def _figure_record(figure: Figure, folder: Path, id_: str) -> dict[str, Any]:
    tabs, width = [], figure.width
    if isinstance(figure.plot, ggplot):
        sheet = draw(figure.plot, width, figure.height)
    else:
        # A tab is shown larger than its place in the grid.
        pictures = [draw(plot, width, figure.height, DPI * 5 // 4) for plot in figure.plot.values()]
        for position, (label, picture) in enumerate(zip(figure.plot, pictures, strict=True)):
            tabs.append({"label": label, "file": f"{id_}-{position}.png"})
            indexed(picture).save(folder / tabs[-1]["file"])
        across = min(len(pictures), max(1, round(WIDTH / width)))
        sheet, width = grid(pictures, across), min(WIDTH, width * across)
    indexed(sheet).save(folder / f"{id_}.png")
    tallest = 8.4 * sheet.width / sheet.height
    return {"alt": to_plain(figure.alt), "width": min(width, tallest, WIDTH), "tabs": tabs}


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _save(path: Path, value: Any) -> None:
    path.write_text(_dumps(value), encoding="utf-8")

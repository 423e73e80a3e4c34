"""Render each example with its job's document, and write a page with its spec beside it."""

import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import yaml

from shoal import store
from shoal.analysis.cache import data_digest, edition_key
from shoal.results.publish import publish
from shoal.results.record import run_record
from shoal.spec.load import load_spec

FIRST = (
    "fish",
    "hachemeister",
    "uk_motor",
    "swedish_motor",
    "simulated_motor",
    "batting",
    "north_carolina",
    "hurricanes",
)
"""The gallery's order. Other examples follow by name."""
COVERS = ("exceedance", "map-pooled", "relativities", "summary")
"""The first of these figures that a report has stands for it."""
DOWNLOADS = {
    "report.pdf": "PDF",
    "report.docx": "Word",
    "results.xlsx": "Workbook",
    "groups.csv": "Estimates",
    "results.json": "JSON",
    "posterior.nc": "Posterior",
}
_FISH = "A published model, reproduced exactly, caught out and put right."
_BACK = '<p><a href="../../gallery.html" target="_top">← Gallery</a></p>'
_PAGE = """---
{front}---

:::: {{.grid}}
::: {{.g-col-12 .g-col-lg-4 .spec}}
[Open the report](../reports/{name}/report.html){{.btn .btn-primary}}

{downloads}

```bash
shoal report {path} --out {name}
```

```{{.yaml filename="{path}"}}
{text}
```
:::
::: {{.g-col-12 .g-col-lg-8}}
<iframe class="report" src="../reports/{name}/report.html" title="The report"></iframe>
:::
::::
"""


@dataclass(frozen=True)
class Example:
    """A spec file in the project at `root`. Its opening comment describes it."""

    root: Path
    name: str
    path: Path

    @cached_property
    def spec(self):
        return load_spec(self.path)

    @property
    def out(self):
        return self.root / "site" / "reports" / self.name


def examples(root):
    """The project's own report, and every spec in examples/."""
    found = {"fish": root / "_quarto.yml"} | {p.stem: p for p in root.glob("examples/*.yml")}
    names = [name for name in FIRST if name in found] + sorted(found.keys() - FIRST)
    return [Example(root, name, found[name]) for name in names]


def render(example):
    """Render the report, unless its data, settings, code and template are as they were."""
    sources = [example.root / "report.qmd", Path(__file__)]
    key = store.digest(edition_key(example.spec), list(map(store.file_digest, sources)))
    stamp = example.out / ".key"
    whole = all((example.out / name).exists() for name in ("report.html", "cover.png", *DOWNLOADS))
    if whole and stamp.exists() and stamp.read_text() == key:
        return
    print(f"Rendering the {example.name} report", file=sys.stderr, flush=True)
    from shoal.api import Result
    from shoal.document.drawing import draw, indexed
    from shoal.render.report import write_report

    with tempfile.TemporaryDirectory() as scratch:
        made, spec = Path(scratch), example.spec
        result = Result(write_report(spec, made, "html,pdf,docx", lambda _: None)[0])
        cover = result.figure(next(name for name in COVERS if name in result.figures))
        indexed(draw(cover, 6.5, 3.4)).save(made / "cover.png")
        page = made / "report.html"
        page.write_text(linked_back(page.read_text("utf-8")), "utf-8")
        (made / stamp.name).write_text(key)
        files = [made / name for name in ("report.html", "cover.png", stamp.name, *DOWNLOADS)]
        publish(files, run_record(spec, data_digest(spec), example.out), example.out)


def linked_back(page):
    """A report's page, with a link to the gallery above its title."""
    page, found = re.subn(r'(?=<header id="title-block-header")', _BACK, page, count=1)
    assert found, "The report has no title block to put the link above."
    return page


def write_page(example, order):
    """The page that shows the spec beside its report."""
    lines = example.path.read_text().splitlines()
    comment = [line[2:] for line in takewhile(lambda line: line.startswith("# "), lines)]
    front = {
        "title": example.spec.title,
        "description": _FISH if example.name == "fish" else " ".join(comment),
        "image": f"../reports/{example.name}/cover.png",
        "image-alt": "A figure from the report",
        "order": order,
        "page-layout": "full",
        "toc": False,
    }
    links = [f"[{text}](../reports/{example.name}/{name})" for name, text in DOWNLOADS.items()]
    spec = example.spec
    for text, path in {"Data": spec.data, "Claims": spec.claims, "Map": spec.map}.items():
        if path:
            links.append(f"[{text}](../../{path.resolve().relative_to(example.root).as_posix()})")
    page = _PAGE.format(
        front=yaml.safe_dump(front, allow_unicode=True),
        name=example.name,
        downloads=" · ".join(links),
        path=example.path.relative_to(example.root).as_posix(),
        text="\n".join(lines[lines.index("shoal:") if "shoal:" in lines else len(comment) :]),
    )
    write_changed(example.root / "site" / "gallery" / f"{example.name}.qmd", page)


def write_changed(path, text):
    """Leave an unchanged page alone, or `quarto preview` would render it for ever."""
    path.parent.mkdir(exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)

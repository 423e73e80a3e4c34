"""Render each example with its job's document, and write a page with its spec beside it."""

import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import yaml

from shoal import store
from shoal.analysis.cache import data_digest, prebuilt_key
from shoal.results.publish import publish
from shoal.results.record import run_record
from shoal.spec.load import load_spec, spec_keys
from shoal.spec.stored import MODEL

JOBS = {
    "fish": "A published model",
    "hachemeister": "Credibility",
    "uk_motor": "Rating review",
    "simulated_motor": "Tariff",
    "monitoring": "Monitoring",
    "hurricanes-catastrophe": "Catastrophe study",
    "liability": "Limits and deductibles",
    "hospitals": "League table",
    "north_carolina": "Map",
    "regions": "One report for each region",
    "audit": "Audit",
    "batting": "Proportions",
    "swedish_motor": "Claim severity",
    "hurricanes": "Heavy tails",
}
"""What each example shows, in the gallery's order. Other examples follow by name."""
OWN_COVERS = {
    "simulated_motor": "lift",
    "monitoring": "monitor-segments",
    "liability": "survival",
    "hospitals": "league-funnel",
    "audit": "audit-predictive",
}
COVERS = ("exceedance", "map-pooled", "relativities", "summary")
"""The first of these figures that a report has stands for it, unless it has its own."""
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
[Open the report](../reports/{name}/{page}){{.btn .btn-primary}}

{downloads}

```bash
shoal report {path} --out {name}
```

```{{.yaml filename="{path}"}}
{text}
```
:::
::: {{.g-col-12 .g-col-lg-8}}
<iframe class="report" src="../reports/{name}/{page}" title="The report"></iframe>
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
    def keys(self):
        """The settings as written, which can be read before any report exists."""
        return spec_keys(self.path)

    @cached_property
    def spec(self):
        """A model that is monitored is that of another example."""
        model = self.keys.get("monitor")
        return load_spec(self.path, monitor=model and self.out.with_name(model.name))

    @property
    def page(self):
        return "index.html" if "by" in self.keys else "report.html"

    @property
    def downloads(self):
        """An audit and monitoring have no estimates, and the index of `by` has its own links."""
        absent = ("groups.csv", "posterior.nc") if self.keys.keys() & {"audit", "monitor"} else ()
        return {k: v for k, v in DOWNLOADS.items() if k not in absent and "by" not in self.keys}

    @property
    def out(self):
        return self.root / "site" / "reports" / self.name


def examples(root):
    """The project's own report, and every spec in examples/."""
    found = {"fish": root / "_quarto.yml"} | {p.stem: p for p in root.glob("examples/*.yml")}
    names = [name for name in JOBS if name in found] + sorted(found.keys() - JOBS)
    return [Example(root, name, found[name]) for name in names]


def render(example):
    """Render the report, unless its data, settings, code and template are as they were."""
    sources = [example.root / "report.qmd", Path(__file__)]
    key = store.digest(prebuilt_key(example.spec), list(map(store.file_digest, sources)))
    stamp = example.out / ".key"
    names = (example.page, "cover.png", *example.downloads)
    whole = all((example.out / name).exists() for name in names)
    if whole and stamp.exists() and stamp.read_text() == key:
        return
    print(f"Rendering the {example.name} report", file=sys.stderr, flush=True)
    if example.spec.many:
        render_levels(example)
        stamp.write_text(key)
        return
    from shoal.api import Result
    from shoal.document.drawing import draw, indexed
    from shoal.render.report import write_report

    with tempfile.TemporaryDirectory() as scratch:
        made, spec = Path(scratch), example.spec
        result = Result(write_report(spec, made, "html,pdf,docx", lambda _: None)[0])
        covers = (name for name in COVERS if name in result.figures)
        cover = result.figure(OWN_COVERS.get(example.name) or next(covers))
        indexed(draw(cover, 6.5, 3.4)).save(made / "cover.png")
        page = made / "report.html"
        page.write_text(linked_back(page.read_text("utf-8")), "utf-8")
        (made / stamp.name).write_text(key)
        files = [*(made / name for name in (*names, stamp.name)), *made.glob(MODEL)]
        publish(files, run_record(spec, data_digest(spec), example.out), example.out)


def render_levels(example):
    """Every level's report. The cover shows the figures of their index."""
    import pandas as pd
    import plotnine as p9

    from shoal.content.style import Style
    from shoal.document.drawing import draw, house_theme, indexed
    from shoal.render.many import Plan, write_levels
    from shoal.results.index import wording

    shutil.rmtree(example.out, ignore_errors=True)
    plan = Plan(example.spec, example.out, ("html",), published=("groups.csv",))
    levels = pd.DataFrame(map(dict, write_levels(plan, lambda _: None)[0].levels))
    for page in example.out.glob("*/report.html"):
        back = linked_back(page.read_text("utf-8"), _BACK.replace("../", "../../", 1))
        page.write_text(back, "utf-8")
    index = example.out / example.page
    index.write_text(index.read_text("utf-8").replace("<main>", f"<main>{_BACK}"), "utf-8")
    c, style = wording(example.spec), Style()
    levels[["estimate", "lower", "upper"]] *= c.per
    levels["level"] += ": " + levels["verdict"]
    cover = (
        p9.ggplot(levels, p9.aes("level", "estimate", ymin="lower", ymax="upper"))
        + p9.geom_pointrange(color=style.primary, size=1)
        + p9.coord_flip()
        + p9.labs(x="", y=c.axis())
        + house_theme(style, ["DejaVu Sans"])
    )
    indexed(draw(cover, 6.5, 3.4)).save(example.out / "cover.png")


def linked_back(page, link=_BACK):
    """A report's page, with a link to the gallery above its title."""
    page, found = re.subn(r'(?=<header id="title-block-header")', link, page, count=1)
    assert found, "The report has no title block to put the link above."
    return page


def write_page(example, order):
    """The page that shows the spec beside its report."""
    lines = example.path.read_text().splitlines()
    comment = [line[2:] for line in takewhile(lambda line: line.startswith("# "), lines)]
    front = {
        "title": JOBS.get(example.name, example.keys["title"]),
        "subtitle": example.keys["title"] * (example.name in JOBS),
        "description": _FISH if example.name == "fish" else " ".join(comment),
        "image": f"../reports/{example.name}/cover.png",
        "image-alt": "A figure from the report",
        "order": order,
        "page-layout": "full",
        "toc": False,
    }
    links = [
        f"[{text}](../reports/{example.name}/{name})" for name, text in example.downloads.items()
    ]
    for key in ("data", "claims", "map"):
        text, path = key.capitalize(), example.keys.get(key)
        if path and path.resolve().is_relative_to(example.root / "data"):
            links.append(f"[{text}](../../{path.resolve().relative_to(example.root).as_posix()})")
    page = _PAGE.format(
        front=yaml.safe_dump(front, allow_unicode=True),
        name=example.name,
        page=example.page,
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

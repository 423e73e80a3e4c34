"""A document of awkward labels and tables, rendered with the report's own front matter."""

import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
from plotnine import aes, geom_point, ggplot, scale_x_log10

from shoal import words
from shoal.content import Bullets, Callout, Code, Equation, Figure, Table, code, math, ref, strong
from shoal.content.registry import entries, item
from shoal.content.topics import TOPICS, Topic
from shoal.data.dataset import Account
from shoal.document import Report
from shoal.document.brand import read_brand
from shoal.document.prebuilt import write_prebuilt
from shoal.document.weave import weave
from shoal.spec import Spec

ROOT = Path(__file__).parents[1]
LABELS = [
    *("[18-25)", "<25", "#3", "@home", "a_b_", "5*", "A|B", "1. Motor", "A--B", "x//y"),
    *("<b>Fleet</b>", "P&C", "$1k-$5k", "{{< env HOME >}}", "back\\slash", "back`tick", "=1+1"),
    *("Łódź", "Αθήνα", "Zürich", "A B", "A-B", "01", "O'Brien", '"q"', "~x...", "- a", "&amp;"),
    "</script>",
]
LONG_LABEL = "Commercial_property_and_business_interruption_excess_of_loss_treaty_northern_zone"
TITLE = "P&C <b>$1k-$5k</b> {{< env HOME >}} #3 A--B"
SPEC = Spec(group="Region", value="Paid", title=TITLE, author="@home", omit=("secret",))
ACCOUNT = Account("specimen.csv", read=100, used=100, columns={})
BODY = """
# First {#sec-first .unnumbered}

Inline ; `{python} nouns.labels` ; end.
Own ; `{python} str(nouns.labels[:])` ; end.

`{python} nouns.passage`

```{python}
report.show("tbl-labels", "fig-labels", "fig-tabs", "fig-marks")
```

# Empty {#sec-empty}

Static words of an empty section.

```{python}
report.figure("absent")
```

# Secret {#sec-secret}

Static words of an omitted section.

# Parts {#sec-parts}

Static (see @sec-empty) words on @tbl-part.

::: each-part
Said once.

See @tbl-part.

```{python}
report.table("part")
```
:::

# Last {#sec-last .appendix}

```{python}
report.show("tbl-wide", "tbl-long")
```
"""


def points(labels, colour="black"):
    frame = pd.DataFrame({"label": labels, "x": range(len(labels))})
    return ggplot(frame, aes("x", "label")) + geom_point(color=colour)


def declare():
    said = " ; ".join(LABELS)

    class Nouns(Topic):
        def labels(self):
            return said

        def passage(self):
            return [
                f"Prose ; {said} ; end ({ref('fig-absent')}). Gone is {ref('sec-secret')}. Kept is "
                f"{ref('tbl-labels')}, {ref('fig-labels')} and {ref('sec-last')}.",
                *LABELS,
                Callout("Boxed", [strong("Bold"), Bullets([code("a--b"), math(r"\mu_j")])], "fail"),
                Equation(r"\bar y_j \sim \mathcal N(\mu_j, \sigma^2 / n_j)"),
                Code("x = 1", "The source"),
            ]

    values = [(-1) ** i * 10.0 ** (i % 5) / 3 for i in range(len(LABELS))]
    frame = pd.DataFrame({"Label": LABELS, "Value": values, math(r"\mu"): "Pass"})
    tones = {math(r"\mu"): ["pass"] * len(LABELS)}
    item("tbl-labels")(lambda c: Table(frame, f"Caption ; {said} ; end", tones=tones, note=said))
    wide = pd.DataFrame(np.full((150, 10), 123456789012) + np.arange(150)[:, None]).add_prefix("A")
    wide.insert(0, "Segment", [LONG_LABEL, *(f"Segment {i}" for i in range(2, 150)), "Total"])
    item("tbl-wide")(lambda c: Table(wide, "Wide", footer=1))
    long = pd.DataFrame({"Cell": [f"C{i}" for i in range(700)], "Share": np.arange(700) / 7000})
    item("tbl-long")(lambda c: Table(long, "Long", {"Share": words.percent}))
    item("fig-labels")(
        lambda c: Figure(points(LABELS, c.style.primary), "Labels", f"Alt ; {said}", height=5)
    )
    dots = pd.DataFrame({"label": ["C650", "</script>"], "x": [10, 1000], "y": [1, 5]})
    marked = ggplot(dots, aes("x", "y")) + geom_point(color="red", size=5) + scale_x_log10()
    marks = dots.assign(text=["low", "<b>high</b>"])
    item("fig-marks")(lambda c: Figure(marked, "Marks", "Two dots", marks=marks))
    item("fig-tabs")(
        lambda c: Figure({k: points([k]) for k in ("A B", "A-B", "<25")}, "Tabs", "Dots", 2, 3.2)
    )
    item("fig-absent")(lambda c: None)
    item("tbl-part", per_part=True)(lambda c: Table(pd.DataFrame({"Kind": [c.kind]}), "Part"))


def prebuilt(project: Path) -> Report:
    levels = pd.DataFrame({"Region": LABELS})
    analysis = SimpleNamespace(
        spec=SPEC,
        rows={"used": 100},
        disclosure=None,
        audit=None,
        monitoring=None,
        parts=(SimpleNamespace(fits={}),) * 2,
        account=ACCOUNT,
        observations=SimpleNamespace(combinations=None),
        estimates=SimpleNamespace(groups=levels, levels=levels),
    )
    folder = project / "prebuilt"
    folder.mkdir()
    with patch.dict(entries(), clear=True), patch.dict(TOPICS, clear=True):
        declare()
        write_prebuilt(analysis, read_brand(project), folder, BODY)
    return Report(folder, SPEC)


def write(project: Path, body: str = BODY) -> Report:
    """Write the project. Its document is woven already, so no engine need start."""
    for assets in ("src/shoal/document/assets", "src/shoal/render/hooks"):
        shutil.copytree(ROOT / assets, project / assets)
    shutil.copy(ROOT / "_quarto-docx.yml", project)
    (project / "_quarto.yml").write_text("project: {type: default}\n")
    report = prebuilt(project)
    front = re.match(r"---\n.*?\n---\n", (ROOT / "report.qmd").read_text("utf-8"), re.DOTALL)[0]
    (project / "report.qmd").write_text(weave(front + body, report).markdown, "utf-8")
    return report


def render(project: Path, to: str) -> subprocess.CompletedProcess:
    command = ["quarto", "render", "report.qmd", "--to", to, "--profile", "docx"]
    return subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)

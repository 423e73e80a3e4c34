"""An author's edits, through Quarto."""

import re

import pytest
from claims import OPTIONS, results_in, write_claims

OPENING = "```{python}\nfrom shoal.document import open_report\nreport = open_report()\n```\n"


@pytest.fixture
def project(tmp_path, shoal):
    assert shoal("init", tmp_path / "p", write_claims(tmp_path), *OPTIONS).status == 0
    return tmp_path / "p"


def write(project, name, body):
    front = (project / "report.qmd").read_text().partition("\n---\n")
    (project / name).write_text(f"{front[0]}{front[1]}\n{OPENING}{body}")


OWN = """
# Mine

There are `{python} len(report.frame("estimates")) - 1` `{python} report.nouns.groups`.
See @fig-caterpillar, @tbl-estimates and @fig-own.

```{python}
#| fig-cap: "A caption about `{python} report.nouns.groups`."
report.figure("caterpillar") + labs(title="Mine")
```

```{python}
report.table("estimates").tab_source_note("A note of my own.")
```

```{python}
#| label: fig-own
#| fig-cap: Drawn by hand.
import matplotlib.pyplot as plt
plt.plot([1, 2], [3, 4])
```

```{python}
print("Printed", 6 * 7)
```
"""


@pytest.mark.slow
def test_an_author_changes_figures_and_tables_and_adds_cells(project, quarto):
    write(project, "report.qmd", OWN)
    done = quarto(project, "render", "--to", "html")
    assert done.returncode == 0 and "kernel" not in done.stdout, done.stdout
    page = re.search("<main.*</main>", (project / "_output" / "report.html").read_text(), re.S)[0]
    groups = len(results_in(project / "_output")["groups"])
    for words in (f"There are {groups} regions.", "A caption about regions.", "A note of my own."):
        assert words in page
    assert "Printed 42" in page and "Drawn by hand." in page
    assert page.count("<img") == 2 and page.count("<table") == 1


@pytest.mark.slow
@pytest.mark.parametrize("embedded", ["true", "false"])
def test_a_page_holds_its_pictures_and_data_whether_or_not_it_embeds(project, quarto, embedded):
    write(project, "report.qmd", OWN)
    done = quarto(project, "render", "--to", "html", "-M", f"embed-resources:{embedded}")
    assert done.returncode == 0, done.stdout
    page = (project / "_output" / "report.html").read_text()
    assert ".quarto/" not in page and '<script type="application/json">{"headings"' in page
    assert re.search(r'class="shoal-picture"[^>]*><img [^>]*src="data:image/png', page)


@pytest.mark.slow
def test_a_misspelt_value_stops_the_render_with_the_nearest(project, quarto):
    write(project, "report.qmd", "# Mine\n\nUp to `{python} report.estimates.higest`.\n")
    done = quarto(project, "render", "--to", "html")
    assert done.returncode != 0 and "Did you mean 'highest'" in done.stdout
    assert "Traceback" not in done.stdout

"""Plain reports run without Jupyter, and look the same either way."""

import json
import re

import pytest
from claims import OPTIONS, write_claims

OPENING = "```{python}\nfrom shoal.document import open_report\nreport = open_report()\n```\n"
SHOWN = '\n# Mine\n\nSee @tbl-estimates.\n\n```{python}\nreport.show(\n  "tbl-estimates",\n)\n```\n'


@pytest.fixture
def project(tmp_path, shoal):
    assert shoal("init", tmp_path / "p", write_claims(tmp_path), *OPTIONS).status == 0
    return tmp_path / "p"


def write(project, name, body):
    front = (project / "report.qmd").read_text().partition("\n---\n")
    (project / name).write_text(f"{front[0]}{front[1]}\n{OPENING}{body}")


def test_any_code_of_the_users_own_goes_to_jupyter(project, quarto):
    own = {
        "cell": "```{python}\nprint(1)\n```",
        "option": '```{python}\n#| echo: true\nreport.show("txt-data")\n```',
        "after": '```{python}\nreport.show("txt-data")\nprint(1)\n```',
        "inline": "`{python} report.nouns.groups`",
        "spaced": "``` {python}\nprint(1)\n```",
        "included": "{{< include _more.qmd >}}",
    }
    (project / "_more.qmd").write_text("More.\n")
    for name, text in own.items():
        write(project, f"{name}.qmd", f"{SHOWN}\n{text}\n")
    write(project, "plain.qmd", SHOWN)
    engines = {}
    for name in ("report", "plain", *own):
        engines[name] = json.loads(quarto(project, "inspect", f"{name}.qmd").stdout)["engines"]
    assert engines.pop("report") == engines.pop("plain") == ["shoal-cells"]
    assert engines == {name: ["jupyter"] for name in own}


def test_both_engines_give_the_same_page(project, quarto):
    write(project, "plain.qmd", SHOWN)
    write(project, "own.qmd", SHOWN + "\n```{python}\nunseen = 1\n```\n")
    (project / "report.qmd").unlink()
    done = quarto(project, "render", "--to", "html")
    assert done.returncode == 0 and done.stdout.count("Starting python3 kernel") == 1, done.stdout
    plain, own = (
        re.search("<main.*</main>", (project / "_output" / name).read_text(), re.S)[0]
        for name in ("plain.html", "own.html")
    )
    assert "<table" in plain and plain.split() == own.split()
